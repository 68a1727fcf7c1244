package purge

import (
	"context"
	"errors"
	"fmt"
	"time"

	"joorsync/internal/store/destinations"
)

const destinationPause = 500 * time.Millisecond

// awaitDestinations waits until each destination has taken the account's deletes.
// A delete carries the product's last content, from the history that is about to be erased.
func (p *Purge) awaitDestinations(ctx context.Context) error {
	if err := p.Mirror.Destinations.LookForRestore(ctx); err != nil {
		return err
	}
	all, err := p.Mirror.Destinations.All(ctx)
	for i := 0; err == nil && i < len(all); i++ {
		if err = p.awaitDestination(ctx, all[i].Name); errors.Is(err, destinations.ErrNoSuch) {
			err = nil // it has been removed meanwhile
		}
	}
	return err
}

func (p *Purge) awaitDestination(ctx context.Context, name string) error {
	least, leastAt := 0, time.Time{}
	for {
		d, left, err := p.untaken(ctx, name)
		switch {
		case err != nil || left == 0:
			return err
		case d.Paused():
			return notTaken(d, left, "is paused", "run joorsync destination resume "+name)
		case leastAt.IsZero() || left < least:
			least, leastAt = left, time.Now()
		case time.Since(leastAt) > p.Patience && d.Reason != "":
			return notTaken(d, left, "is failing ("+d.Reason+")", "mend what joorsync destination show "+name+" reports")
		case time.Since(leastAt) > p.Patience:
			return notTaken(d, left, "is not being sent them", "start a worker, or wait until its rate allows them")
		}
		step := "Deletes that destination " + name + " has yet to take"
		if d.Failing() {
			step += " (it is failing: " + d.Reason + ")"
		}
		p.Progress(step, left, 0)
		if err := errors.Join(sleep(ctx, destinationPause), p.checkRemoved(ctx)); err != nil {
			return err
		}
	}
}

// untaken first queues the destination's changes, as that shows which of them it needs, even if no worker runs.
func (p *Purge) untaken(ctx context.Context, name string) (d destinations.Destination, left int, err error) {
	store := p.Mirror.Destinations
	d, err = store.Get(ctx, name)
	for began := time.Now(); err == nil && d.Behind && time.Since(began) < 30*time.Second; { // other accounts may never let it catch up
		d, err = store.QueueChanges(ctx, d)
	}
	if err == nil {
		left, err = store.Untaken(ctx, d, p.Account)
	}
	return d, left, err
}

func notTaken(d destinations.Destination, left int, state, remedy string) error {
	return fmt.Errorf("destination %s has yet to take the deletes (products: %d), and %s: %s; or, to leave the products there, joorsync destination remove %[1]s",
		d.Name, left, state, remedy)
}
