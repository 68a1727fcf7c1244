package worker

import (
	"context"
	"time"
)

// keepSearchIndex brings the search index up to date. A burst of deliveries goes first, for a
// minute at most. Meanwhile searches are still right, only slower.
func (d Deps) keepSearchIndex(ctx context.Context) error {
	const burst, patience = 500, time.Minute // changes in a second
	for {
		quick, cancel := context.WithTimeout(ctx, 5*time.Second)
		backlog, err := d.Mirror.SearchIndex.Backlog(quick)
		cancel()
		if err != nil || !backlog.Waiting || (backlog.LastSecond >= burst && backlog.Age < patience) {
			return err
		}
		if more, err := d.Mirror.SearchIndex.Advance(ctx); err != nil || !more {
			return err
		}
	}
}
