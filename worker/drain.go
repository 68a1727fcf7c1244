package worker

import (
	"context"
	"time"
)

// drainIfPending runs DrainInbox to its end, if the inbox has work.
func (d Deps) drainIfPending(ctx context.Context) error {
	quick, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if pending, err := d.Inbox.Pending(quick); err != nil || !pending {
		return err
	}
	run, err := d.Temporal.StartDrain(quick)
	if err != nil {
		return err
	}
	return run.Get(ctx, nil)
}
