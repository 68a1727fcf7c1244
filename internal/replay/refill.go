package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"joorsync/internal/catalog"
	"joorsync/internal/store"
	"joorsync/workflows"
)

// Refilled is the account of a refill.
type Refilled struct {
	Restored int        `json:"restored"`    // the mirror lacked these
	Present  int        `json:"present"`     // the mirror had these already
	Lost     []Replayed `json:"unrecovered"` // known to have arrived, but not applied
	Gaps     []string   `json:"gaps"`        // why there may be others that nothing remembers

	outcomes map[delivery]catalog.Result // a delivery may be in both sources, and have several runs
}

type delivery struct{ account, id string }

// Since refills a mirror that was restored from a backup taken at since. It
// applies every delivery that Temporal or the inbox has handled from then on,
// and tells the feed's readers to start again.
func (r *Replayer) Since(ctx context.Context, since time.Time) (*Refilled, error) {
	report := &Refilled{Lost: []Replayed{}, outcomes: map[delivery]catalog.Result{}}
	var err error
	if report.Gaps, err = r.gaps(ctx, since); err != nil {
		return nil, err
	}
	if err := r.Mirror.DeclareRestored(ctx); err != nil {
		return nil, err
	}
	inInbox := map[string]bool{} // by workflow ID
	for batch, err := range r.Inbox.AppliedSince(ctx, since) {
		for _, d := range batch {
			inInbox[workflows.DeliveryWorkflowID(d.Account, d.ID)] = true
		}
		if err == nil {
			err = r.apply(ctx, batch, report)
		}
		if err != nil {
			return nil, err
		}
	}

	// A delivery from before the backup may have been applied after it.
	for runs, err := range workflows.ListRuns(ctx, r.Client, closedSince(since)+` OR `+workflows.Open) {
		if err == nil {
			err = r.refill(ctx, slices.DeleteFunc(runs, func(run workflows.Run) bool {
				return workflows.IsFromDrain(run) && inInbox[run.GetExecution().GetWorkflowId()]
			}), report)
		}
		if err != nil {
			return nil, err
		}
	}
	report.count()
	return report, nil
}

// refill applies the deliveries that some runs were started with.
func (r *Replayer) refill(ctx context.Context, runs []workflows.Run, report *Refilled) error {
	inputs, err := workflows.InputsOf(ctx, r.Client, runs)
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
	entry, err := r.Mirror.LedgerEntry(ctx, d.Account, d.ID)
	if err != nil {
		return err
	}
	if entry != nil {
		report.add(d, store.Receipt{Result: entry.Repeated(entry.AppliedAt)})
		return nil
	}
	stored, err := r.Inbox.Get(ctx, d.Account, d.ID)
	if errors.Is(err, store.ErrNotFound) {
		report.add(d, store.Receipt{Result: catalog.Result{Outcome: catalog.OutcomeFailed, Reason: "its body was in the inbox, which no longer has it"}})
		return nil
	} else if err != nil {
		return err
	}
	return r.apply(ctx, []catalog.Delivery{stored}, report)
}

func (r *Replayer) apply(ctx context.Context, batch []catalog.Delivery, report *Refilled) error {
	receipts, err := r.Mirror.Apply(ctx, batch)
	for i, receipt := range receipts {
		report.add(batch[i], receipt)
	}
	return err
}

// add keeps what became of a delivery's first copy, or of a later one that did better.
func (f *Refilled) add(d catalog.Delivery, receipt store.Receipt) {
	result := catalog.Result{Outcome: receipt.Outcome, Repeat: receipt.Repeat}
	if receipt.Busy {
		receipt.Outcome, receipt.Reason = catalog.OutcomeFailed, receipt.Reason+"; run this again"
	}
	if receipt.Outcome == catalog.OutcomeFailed {
		result = receipt.Result
	}
	k := delivery{d.Account, d.ID}
	if first, seen := f.outcomes[k]; result.Outcome != catalog.OutcomeDropped && (!seen || first.Outcome == catalog.OutcomeFailed) {
		f.outcomes[k] = result
	}
}

func (f *Refilled) count() {
	for d, result := range f.outcomes {
		switch {
		case result.Outcome == catalog.OutcomeFailed:
			f.Lost = append(f.Lost, Replayed{Account: d.account, DeliveryID: d.id, Result: result})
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
	retention, err := r.Starter.Retention(ctx)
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
