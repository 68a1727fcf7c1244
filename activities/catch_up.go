package activities

import (
	"context"

	"joorsync/internal/catalog"
)

// CaughtUp counts the deliveries that waited in their workflows.
type CaughtUp struct {
	Applied int `json:"applied"`
	Left    int `json:"left,omitempty"` // the mirror will not take them yet
}

// ApplyWaiting applies the deliveries whose workflows are open. Those workflows
// then only report the recorded result. Safe to call twice.
func (a *Drain) ApplyWaiting(ctx context.Context) (done CaughtUp, err error) {
	defer keepAlive(ctx)()
	err = a.temporal.EachWaiting(ctx, func(batch []catalog.Delivery) error {
		receipts, err := a.deliveries.apply(ctx, batch)
		for _, r := range receipts {
			if r.Postponed {
				done.Left++
			} else if !r.Repeat {
				done.Applied++
			}
		}
		return err
	})
	return done, err
}
