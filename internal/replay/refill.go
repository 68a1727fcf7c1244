package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"joorsync/activities"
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

	mu sync.Mutex
}

// Since refills a mirror that was restored from a backup taken at since. It
// applies every delivery that Temporal or the inbox has handled from then on,
// and tells the feed's readers to start again.
func (r *Replayer) Since(ctx context.Context, since time.Time) (*Refilled, error) {
	report := &Refilled{Lost: []Replayed{}}
	var err error
	if report.Gaps, err = r.gaps(ctx, since); err != nil {
		return nil, err
	}
	if err := r.Mirror.DeclareRestored(ctx); err != nil {
		return nil, err
	}
	// By workflow ID. A delivery may be in both sources, and have several runs.
	seen := map[string]bool{}
	for batch, err := range r.Inbox.AppliedSince(ctx, since) {
		for _, d := range batch {
			seen[workflows.DeliveryWorkflowID(d.Account, d.ID)] = true
		}
		if err == nil {
			err = r.apply(ctx, batch, report)
		}
		if err != nil {
			return nil, err
		}
	}

	// A delivery from before the backup may have been applied after it.
	condition := fmt.Sprintf(`CloseTime >= '%s' OR ExecutionStatus = 'Running'`, since.UTC().Format(time.RFC3339Nano))
	lanes, laneCtx := errgroup.WithContext(ctx)
	lanes.SetLimit(8)
	for run, err := range r.runs(laneCtx, condition) {
		if err != nil {
			return nil, cmp.Or(lanes.Wait(), err) // a lane that fails ends the listing too
		}
		if seen[run.GetWorkflowId()] {
			continue
		}
		seen[run.GetWorkflowId()] = true
		lanes.Go(func() error {
			in, err := r.input(laneCtx, run.GetWorkflowId(), run.GetRunId())
			if err != nil || in.Check() != nil {
				return err
			}
			return r.refill(laneCtx, in, report)
		})
	}
	return report, lanes.Wait()
}

func (r *Replayer) refill(ctx context.Context, in activities.Delivery, report *Refilled) error {
	d, inline := in.Unpack()
	if inline {
		return r.apply(ctx, []catalog.Delivery{d}, report)
	}
	entry, err := r.Mirror.LedgerEntry(ctx, d.Account, d.ID)
	if err != nil {
		return err
	}
	if entry != nil {
		report.add(d, store.Receipt{Result: entry.Result, Repeat: true})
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

func (f *Refilled) add(d catalog.Delivery, receipt store.Receipt) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if receipt.Busy {
		receipt.Outcome, receipt.Reason = catalog.OutcomeFailed, receipt.Reason+"; run this again"
	}
	switch {
	case receipt.Outcome == catalog.OutcomeFailed:
		f.Lost = append(f.Lost, Replayed{Account: d.Account, DeliveryID: d.ID, Result: receipt.Result})
	case receipt.Repeat:
		f.Present++
	default:
		f.Restored++
	}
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
