package manage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"joorsync/internal/store/mirror"
)

// Done says what a command did to a destination's sending.
type Done struct {
	State
	WasPaused bool `json:"was_paused"`
	Restored  bool `json:"restored"` // it was paused because the mirror has been restored
	Queued    int  `json:"queued"`
}

func begin(ctx context.Context, mirror *mirror.Store, name string) (Done, error) {
	d, state, err := findState(ctx, mirror, name)
	return Done{State: state, WasPaused: d.Paused(), Restored: !d.RestoredAt.IsZero()}, err
}

// Pause stops the sending, and loses no change. Safe to call twice.
func Pause(ctx context.Context, mirror *mirror.Store, name string) (Done, error) {
	done, err := begin(ctx, mirror, name)
	if err != nil {
		return done, err
	}
	done.Paused = true
	return done, mirror.Destinations.Pause(ctx, name)
}

// Resume ends a pause. After a restore it queues the catalog again, except with start: now. Safe to call twice.
func Resume(ctx context.Context, mirror *mirror.Store, name string) (Done, error) {
	done, err := begin(ctx, mirror, name)
	if err == nil && done.WasPaused {
		done.Paused = false
		done.Queued, err = mirror.Destinations.Resume(ctx, name)
	}
	return done, err
}

// Retry ends a wait, and has the products that failed tried at once: all, or those with some IDs.
func Retry(ctx context.Context, mirror *mirror.Store, name string, productIDs []string) (Done, error) {
	done, err := begin(ctx, mirror, name)
	if err == nil {
		done.Queued, err = queueEach(productIDs, "no product that has failed at this destination", func(ids []string) (int, error) {
			return mirror.Destinations.Retry(ctx, name, ids)
		})
	}
	return done, err
}

// ErrStartsNow keeps a whole catalog from a destination that is meant for news, such as a chat channel.
var ErrStartsNow = errors.New("its definition says start: now, and this would send it the whole catalog")

// Resend queues products whatever the destination has acknowledged: all, or those with some IDs. force overrides ErrStartsNow.
func Resend(ctx context.Context, mirror *mirror.Store, name string, productIDs []string, force bool) (Done, error) {
	done, err := begin(ctx, mirror, name)
	if err != nil {
		return done, err
	} else if done.StartNow && len(productIDs) == 0 && !force {
		return done, ErrStartsNow
	}
	done.Queued, err = queueEach(productIDs, "no product of this destination's accounts", func(ids []string) (int, error) {
		return mirror.Destinations.Resend(ctx, name, ids)
	})
	return done, err
}

// queueEach queues all products if there are no IDs. Otherwise it takes one ID at a time, to name those that match nothing.
func queueEach(productIDs []string, noProduct string, queue func(ids []string) (int, error)) (queued int, _ error) {
	if len(productIDs) == 0 {
		return queue(nil)
	}
	var unmatched []string
	for _, id := range slices.Compact(slices.Sorted(slices.Values(productIDs))) {
		n, err := queue([]string{id})
		if err != nil {
			return queued, err
		}
		if queued += n; n == 0 {
			unmatched = append(unmatched, id)
		}
	}
	if unmatched == nil {
		return queued, nil
	}
	err := fmt.Errorf("%s has the ID %s", noProduct, quoteAll(unmatched))
	if queued > 0 {
		err = fmt.Errorf("%w; the others are queued (products: %d)", err, queued)
	}
	return queued, err
}

func quoteAll(ids []string) string {
	quoted := make([]string, len(ids))
	for i, id := range ids {
		quoted[i] = strconv.Quote(id)
	}
	return strings.Join(quoted, " or ")
}
