package manage

import (
	"context"
	"fmt"
	"iter"
	"time"

	"joorsync/internal/destination"
	"joorsync/internal/store/destinations"
	"joorsync/internal/store/mirror"
)

// A filter may match few products, so a trial looks at many. It stops at whichever of these comes first.
const (
	mostTried     = 10_000
	longestTrial  = time.Second
	enoughFailing = 20
)

// Trial is what a definition made of some real changes of one type.
type Trial struct {
	Tried   int       `json:"tried"`
	LeftOut Some      `json:"left_out"` // by the filter
	Unsent  Some      `json:"unsent"`   // no part that it wants has changed, or the mapping gives no request
	Failed  []Failure `json:"failed,omitempty"`

	changes []destination.Change // those for which there are requests
}

// Failure is a product on which the filter or the mapping fails.
type Failure struct {
	Product
	Reason string `json:"reason"`
}

// runTrial puts samples through the steps that a worker takes before it sends, until it has enough.
func runTrial(ctx context.Context, definition *destination.Definition, scope destination.Scope,
	samples iter.Seq2[destination.Waiting, error], enough func(Trial) bool,
) (t Trial, _ error) {
	var began time.Time
	for sample, err := range samples {
		if err != nil {
			return t, err
		} else if t.Tried == 0 {
			began = time.Now()
		}
		if t.add(ctx, definition, definition.Due(ctx, sample, scope)); enough(t) || len(t.Failed) >= enoughFailing || time.Since(began) > longestTrial {
			break
		}
	}
	return t, ctx.Err()
}

func (t *Trial) add(ctx context.Context, definition *destination.Definition, turn *destination.Turn) {
	t.Tried++
	name := Product{turn.Account, turn.ID}
	switch {
	case turn.Result.Kind == destination.Refused:
		t.Failed = append(t.Failed, Failure{name, turn.Result.Reason})
	case turn.Change == nil && !turn.Wanted:
		t.LeftOut.add(turn.Product)
	case turn.Change == nil:
		t.Unsent.add(turn.Product)
	default:
		if requests, err := definition.Requests(ctx, []destination.Change{*turn.Change}); err != nil {
			t.Failed = append(t.Failed, Failure{name, err.Error()})
		} else if len(requests) == 0 {
			t.Unsent.add(turn.Product)
		} else {
			t.changes = append(t.changes, *turn.Change)
		}
	}
}

// try returns a warning if a definition works for none of the live products that it is tried on.
func try(ctx context.Context, mirror *mirror.Store, definition *destination.Definition, settings destinations.Settings) (warning string, _ error) {
	worked := func(t Trial) bool { return len(t.changes)+t.Unsent.Count > 0 }
	samples := mirror.Destinations.Samples(ctx, destinations.SampleQuery{Type: destination.Created, Accounts: settings.Accounts, Limit: mostTried})
	t, err := runTrial(ctx, definition, destination.Scope{Covers: settings.Covers}, samples, worked)
	switch {
	case err != nil || t.Tried == 0 || worked(t):
		return "", err
	case t.Failed != nil:
		return fmt.Sprintf("it works for none of the products that were tried (%d), and fails on %s: %s", t.Tried, t.Failed[0].Product, t.Failed[0].Reason), nil
	}
	return fmt.Sprintf("its filter matches none of the products that were tried (%d)", t.Tried), nil
}
