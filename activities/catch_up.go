package activities

import "context"

// CaughtUp counts the deliveries that waited in their workflows.
type CaughtUp struct {
	Applied int `json:"applied"`
	Left    int `json:"left,omitempty"` // the mirror will not take them yet
}

// ApplyWaiting applies the deliveries whose workflows are open. Those then
// report what it has recorded. Safe to run twice.
func (a *Drain) ApplyWaiting(ctx context.Context) (done CaughtUp, _ error) {
	defer keepAlive(ctx)()
	for batch, err := range a.starter.Waiting(ctx) {
		if err != nil {
			return done, err
		}
		receipts, err := a.deliveries.apply(ctx, batch)
		if err != nil {
			return done, err
		}
		for _, r := range receipts {
			if r.Busy {
				done.Left++
			} else if !r.Repeat {
				done.Applied++
			}
		}
	}
	return done, nil
}
