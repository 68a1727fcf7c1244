package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"joorsync/internal/catalog"
	"joorsync/internal/starter"
	"joorsync/internal/store"
	"joorsync/internal/store/deliveries"
)

// Refilled is the result of a refill.
type Refilled struct {
	Restored int        `json:"restored"`    // the mirror lacked these
	Present  int        `json:"present"`     // the mirror had these already
	Lost     []Replayed `json:"unrecovered"` // known to have arrived, but not applied
	Gaps     []string   `json:"gaps"`        // why there may be lost deliveries that are not listed

	outcomes map[store.Key]catalog.Result // a delivery may be in both sources, and have several runs
}

// Since refills a mirror that was restored from a backup taken at since. It
// applies every delivery that Temporal or the inbox has handled from then on,
// and tells the feed's readers to start again.
func (r *Replayer) Since(ctx context.Context, since time.Time) (*Refilled, error) {
	report := &Refilled{Lost: []Replayed{}, outcomes: map[store.Key]catalog.Result{}}
	var err error
	if report.Gaps, err = r.gaps(ctx, since); err != nil {
		return nil, err
	}
	if err := r.Mirror.Feed.DeclareRestored(ctx); err != nil {
		return nil, err
	}
	inInbox := map[string]bool{} // by workflow ID
	err = r.Inbox.EachAppliedSince(ctx, since, func(batch []catalog.Delivery) error {
		for _, d := range batch {
			inInbox[starter.DeliveryWorkflowID(d.Account, d.ID)] = true
		}
		return r.apply(ctx, batch, report)
	})
	if err != nil {
		return nil, err
	}
	// This goes by when a run ended, since a delivery from before the backup may have been applied after it.
	err = r.Temporal.EachRun(ctx, starter.ClosedSince(since)+` OR `+starter.Open, func(runs []starter.Run) error {
		return r.refill(ctx, slices.DeleteFunc(runs, func(run starter.Run) bool {
			return starter.IsFromDrain(run) && inInbox[run.GetExecution().GetWorkflowId()]
		}), report)
	})
	report.count()
	return report, err
}

// refill applies the deliveries that some runs were started with.
func (r *Replayer) refill(ctx context.Context, runs []starter.Run, report *Refilled) error {
	inputs, err := r.Temporal.InputsOf(ctx, runs)
	var batch []catalog.Delivery
	for _, in := range inputs {
		if d, inline := in.Unpack(); inline {
			batch = append(batch, d)
		} else if d.ID != "" && err == nil {
			err = r.refillStored(ctx, d, report)
		}
	}
	if err != nil {
		return err
	}
	return r.apply(ctx, batch, report)
}

// refillStored is for a delivery whose body is not in its history.
func (r *Replayer) refillStored(ctx context.Context, d catalog.Delivery, report *Refilled) error {
	entry, err := r.Mirror.Deliveries.Entry(ctx, d.Account, d.ID)
	if err != nil {
		return err
	}
	if entry != nil {
		report.add(d, deliveries.Receipt{Result: entry.Repeated(entry.AppliedAt)})
		return nil
	}
	stored, err := r.Inbox.Get(ctx, d.Account, d.ID)
	if errors.Is(err, store.ErrNotFound) {
		report.add(d, deliveries.Receipt{Result: failure("its body was in the inbox, which no longer has it")})
		return nil
	} else if err != nil {
		return err
	}
	return r.apply(ctx, []catalog.Delivery{stored}, report)
}

func (r *Replayer) apply(ctx context.Context, batch []catalog.Delivery, report *Refilled) error {
	receipts, err := r.Mirror.Deliveries.Apply(ctx, batch)
	for i, receipt := range receipts {
		report.add(batch[i], receipt)
	}
	return err
}

// add keeps the result of a delivery's first copy, or of a later one if the first failed.
func (f *Refilled) add(d catalog.Delivery, receipt deliveries.Receipt) {
	result := receipt.Result
	if receipt.Postponed {
		result.Outcome, result.Reason = catalog.OutcomeFailed, result.Reason+"; run this again"
	}
	if result.Outcome != catalog.OutcomeFailed { // only failures are listed, and there may be millions of the others
		result = catalog.Result{Outcome: result.Outcome, Repeat: result.Repeat}
	}
	if first, seen := f.outcomes[store.KeyOf(d)]; result.Outcome != catalog.OutcomeDropped && (!seen || first.Outcome == catalog.OutcomeFailed) {
		f.outcomes[store.KeyOf(d)] = result
	}
}

func (f *Refilled) count() {
	for d, result := range f.outcomes {
		switch {
		case result.Outcome == catalog.OutcomeFailed:
			f.Lost = append(f.Lost, Replayed{Account: d.Account, DeliveryID: d.ID, Result: result})
		case result.Repeat:
			f.Present++
		default:
			f.Restored++
		}
	}
	slices.SortFunc(f.Lost, func(a, b Replayed) int {
		return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.DeliveryID, b.DeliveryID))
	})
}

// gaps names the sources that do not reach back to since.
func (r *Replayer) gaps(ctx context.Context, since time.Time) ([]string, error) {
	retention, err := r.Temporal.Retention(ctx)
	if err != nil {
		return nil, err
	}
	gaps := []string{}
	for _, source := range []struct {
		name  string
		keeps time.Duration
	}{{"Temporal", retention}, {"the inbox", store.BodyRetention}} {
		if horizon := time.Now().Add(-source.keeps); since.Before(horizon) {
			gaps = append(gaps, fmt.Sprintf("%s keeps nothing from before %s", source.name, horizon.UTC().Format(time.RFC3339)))
		}
	}
	return gaps, nil
}
