package activities

import (
	"context"
	"maps"
	"slices"

	"joorsync/internal/joor"
	"joorsync/internal/store"
)

const (
	// maxSecondLooks bounds the credits that AskAgainForAbsent spends.
	maxSecondLooks = 10 * joor.MaxIDs

	// maxRecalled is how many products a complete export may have skipped.
	maxRecalled = 100
)

// AskAgainForAbsent tests the claim that live products are not in the export.
// A second call asks again for those that are still absent.
func (a *Exports) AskAgainForAbsent(ctx context.Context, runID int64) error {
	return a.step(ctx, runID, func(w *walk) error {
		full, ending := w.run.ProductIDs == nil, joor.Ending(w.run.Ending)
		look := w.lookForWitness
		switch {
		case full && ending == joor.EndComplete:
			look = w.lookAgain
		case full || ending != joor.EndEmpty:
			return nil
		}
		absent, err := a.Store.Unseen(ctx, w.run)
		if err != nil || len(absent) == 0 {
			return err
		}
		client, err := a.JOOR.Client(w.run.Account)
		if err != nil {
			return err
		}
		return look(ctx, client, absent)
	})
}

// lookAgain asks for products by ID. Pages shift when a product is deleted
// between two of them, which makes an export skip another. One that has skipped
// many ended early, and lacks products that we know nothing of too.
func (w *walk) lookAgain(ctx context.Context, client *joor.Client, absent []string) error {
	w.want(absent)
	for ids := range slices.Chunk(absent[:min(len(absent), maxSecondLooks)], joor.MaxIDs) {
		for at := (joor.ExportCursor{}); at.End == "" && !w.at.Unfiltered; {
			before := w.at.Read - w.at.Nameless
			var err error
			if at, err = w.takePage(ctx, client, at, ids); err != nil {
				return err
			}
			if w.at.Recalled += w.at.Read - w.at.Nameless - before; w.at.Recalled > maxRecalled {
				w.run.Ending = string(joor.EndMaybeCutShort)
			}
			if err := w.save(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// lookForWitness is for a re-walk that came back empty, which a broken export
// would too. If the export has other products, the empty answer was a true one.
func (w *walk) lookForWitness(ctx context.Context, client *joor.Client, absent []string) error {
	witnesses, err := w.store.Witnesses(ctx, w.run)
	if err != nil || len(witnesses) == 0 {
		return err
	}
	ids := slices.Concat(witnesses, absent[:min(len(absent), joor.MaxIDs-len(witnesses))])
	if _, err := w.takePage(ctx, client, joor.ExportCursor{}, ids); err != nil {
		return err
	}
	w.run.Ending = w.wholeEnding()
	return w.save(ctx)
}

// ConfirmReturns brings back the deleted products that the export has and
// JOOR's live API lists too. A second call finds them live, and leaves them.
func (a *Exports) ConfirmReturns(ctx context.Context, runID int64) error {
	return a.step(ctx, runID, func(w *walk) error {
		buried, err := a.Store.Buried(ctx, w.run)
		if err != nil || len(buried) == 0 {
			return err
		}
		client, err := a.JOOR.Client(w.run.Account)
		if err != nil {
			return err
		}
		listed, err := client.Listed(ctx, buried)
		if err != nil {
			return err
		}
		return a.Store.Revive(ctx, w.run, slices.Sorted(maps.Keys(listed)))
	})
}

// RecordGaps opens discrepancies for the products and keys that the export
// lacked. A second call records the same ones.
func (a *Exports) RecordGaps(ctx context.Context, runID int64) error {
	return a.step(ctx, runID, func(w *walk) error {
		gaps := store.Gaps{Absence: whyAbsenceIsUnproved(joor.Ending(w.run.Ending), w.at) == "", Newest: w.at.Newest, Keys: w.run.Keys}
		if w.run.ProductIDs != nil && w.run.FileID == "" { // a few rows say little about the others
			last, err := a.Store.LastRuns(ctx, w.run.Account)
			if err != nil {
				return err
			}
			if last.Complete != nil {
				gaps.Keys |= last.Complete.Keys
			}
		}
		return a.Store.ReconcileGaps(ctx, w.run, gaps)
	})
}
