package app

import (
	"context"
	"time"
)

// watchForRestores checks the feed every second until ctx ends, so that its
// readers hear of a restore even while nothing changes.
func (p *process) watchForRestores(ctx context.Context) {
	var reported time.Time
	check := func() error {
		ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		if err := p.reads.CheckFeed(ctx); err != nil {
			return err
		}
		restore, err := p.reads.UnreplayedRestore(ctx)
		if restore != nil && !restore.NoticedAt.Equal(reported) {
			reported = restore.NoticedAt
			p.Log.Warn("the mirror was restored or has failed over, and may lack deliveries: "+restore.Remedy(),
				"sign", restore.Sign, "noticed_at", restore.NoticedAt)
		}
		return err
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
		if err := check(); err != nil {
			p.Log.Debug("cannot look for a restore", "cause", err) // others report an outage
		}
	}
}
