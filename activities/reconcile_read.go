package activities

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"joorsync/internal/joor"
)

// Reading names the run to go on with.
type Reading struct {
	RunID       int64 `json:"run"`
	ExpectCount int   `json:"expect_count,omitempty"`
}

// ReadExport judges rows from the run's last checkpoint on. It returns at the
// end of the export, at a checkpoint if the worker stops, or between two pages
// after five minutes. Rows that a second call judges again change nothing more.
func (a *Exports) ReadExport(ctx context.Context, in Reading) (progress Progress, err error) {
	err = a.step(ctx, in.RunID, func(w *walk) (err error) {
		switch {
		case w.run.Ending != "":
		case w.run.FileID != "":
			err = w.readFile(ctx)
		default:
			err = a.readPages(ctx, w)
		}
		progress = Progress{Read: w.at.Read, Done: err == nil && w.run.Ending != ""}
		switch {
		case !progress.Done:
			return err
		case w.run.ProductIDs == nil && 2*w.at.Bad > w.at.Read: // or it would pass for a backfill, and cover lost deliveries
			return Final(fmt.Errorf("%d of the export's %d rows are not products in the webhook's shape: %s", w.at.Bad, w.at.Read, w.at.BadRows[0].Reason))
		case in.ExpectCount > 0:
			return w.checkCount(ctx, in.ExpectCount)
		}
		return nil
	})
	return progress, err
}

// checkCount lets a count that a person vouches for decide whether the export is complete.
func (w *walk) checkCount(ctx context.Context, expected int) error {
	if w.at.Read == expected {
		w.run.Ending = string(joor.EndComplete)
		return w.save(ctx)
	}
	w.run.Ending = string(endWrongCount)
	return cmp.Or(w.save(ctx), Final(fmt.Errorf("the export has %d rows, and %d were expected", w.at.Read, expected)))
}

func (a *Exports) readPages(ctx context.Context, w *walk) error {
	client, err := a.JOOR.Client(w.run.Account)
	if err != nil {
		return err
	}
	advanced := false
	for began := time.Now(); w.run.Ending == "" && time.Since(began) < 5*time.Minute && !stopping(ctx); {
		err := w.readPage(ctx, client)
		// Attempts are for a page that keeps failing. A long export may have any number that fail once.
		if err != nil && (!advanced || !pause(ctx, time.Second) || w.load(ctx, w.run.ID) != nil) {
			return err
		}
		advanced = err == nil
	}
	return nil
}

// readPage reads the next page of the whole export, or of the next few products.
func (w *walk) readPage(ctx context.Context, client *joor.Client) error {
	ids := w.run.ProductIDs[w.at.Asked:]
	ids = ids[:min(len(ids), joor.MaxIDs)]
	w.page = w.run.Pages + 1
	next, err := w.takePage(ctx, client, w.at.Cursor, ids)
	if err != nil {
		return err
	}
	w.run.Pages += next.Pages - w.at.Cursor.Pages
	w.at.Cursor = next
	if next.End != "" {
		w.at.Cursor = joor.ExportCursor{}
		w.at.Asked += len(ids)
		switch {
		case next.End == joor.EndMaybeCutShort:
			w.run.Ending = string(next.End)
		case w.at.Asked == len(w.run.ProductIDs):
			w.run.Ending = w.wholeEnding()
		case w.at.Unfiltered: // each further request might bring the whole export, so ask for that once
			w.at = checkpoint{Asked: len(w.run.ProductIDs)}
		}
	}
	return w.save(ctx)
}

func (w *walk) takePage(ctx context.Context, client *joor.Client, at joor.ExportCursor, ids []string) (joor.ExportCursor, error) {
	return client.ExportPage(ctx, at, ids, func(row joor.Row) error { return w.take(ctx, row) })
}

func (w *walk) wholeEnding() string {
	if w.at.Rows == 0 {
		return string(joor.EndEmpty)
	}
	return string(joor.EndComplete)
}

// readFile steps over the rows that the checkpoint covers, and judges the rest.
func (w *walk) readFile(ctx context.Context) error {
	const rowsPerCheckpoint = 5000
	file, err := w.store.OpenFile(ctx, w.run.FileID)
	if err != nil {
		return err
	}
	skip := w.at.Rows
	for row, err := range joor.ReadRows(file) {
		if err != nil {
			return cmp.Or(file.Err, w.save(ctx), Final(fmt.Errorf("read the file, after %d rows: %w", w.at.Rows, err)))
		}
		if skip > 0 {
			skip--
			continue
		}
		if err := w.take(ctx, row); err != nil {
			return err
		}
		if w.at.Rows%rowsPerCheckpoint == 0 {
			if err := w.save(ctx); err != nil || stopping(ctx) {
				return err
			}
		}
	}
	w.run.Ending = w.wholeEnding()
	return w.save(ctx)
}
