package activities

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.temporal.io/sdk/activity"

	"joorsync/internal/catalog"
	"joorsync/internal/joor"
	"joorsync/internal/store"
)

const (
	maxBatchBytes = 4 << 20
	maxBadRows    = 100 // listed in a result
)

// Progress is how far a run has read. The Temporal UI shows it as the heartbeat.
type Progress struct {
	Read int  `json:"read"`
	Done bool `json:"done,omitempty"`
}

// walk is one step's hold on a run. It takes rows, and judges them in batches.
type walk struct {
	store  *store.Store
	run    *store.Run
	at     checkpoint
	wanted map[string]bool // nil for every product
	page   int             // that the rows come from
	read   atomic.Int64    // at.Read, for the heartbeat

	batch      []store.ExportRow
	batchIDs   map[string]bool
	batchBytes int
}

// step loads a run and lets work go on with it, heartbeating meanwhile.
func (a *Exports) step(ctx context.Context, runID int64, work func(*walk) error) error {
	w := &walk{store: a.Store, batchIDs: map[string]bool{}}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		for pause(ctx, time.Second) {
			activity.RecordHeartbeat(ctx, Progress{Read: int(w.read.Load())})
			quick, cancel := context.WithTimeout(ctx, time.Second)
			err := a.Store.TouchRun(quick, runID, int(w.read.Load())) // the work meets any other fault too, and reports it
			cancel()
			if errors.Is(err, store.ErrRunEnded) { // Temporal tells of a cancellation only seconds later
				stop()
			}
		}
	}()

	err := w.load(ctx, runID)
	if err == nil {
		err = work(w)
	}
	if errors.Is(err, store.ErrRunEnded) || errors.Is(err, store.ErrNotFound) {
		err = Final(err)
	}
	return Classify(err)
}

// load goes back to the run's last checkpoint.
func (w *walk) load(ctx context.Context, runID int64) (err error) {
	if w.run, err = w.store.Run(ctx, runID); err != nil {
		return err
	}
	if w.run.EndedAt != nil {
		return store.ErrRunEnded
	}
	w.want(w.run.ProductIDs)
	w.dropBatch()
	w.at, err = checkpointOf(w.run)
	w.read.Store(int64(w.at.Read))
	return err
}

// save makes a checkpoint after the rows taken so far.
func (w *walk) save(ctx context.Context) (err error) {
	if err := w.flush(ctx); err != nil {
		return err
	}
	if w.run.Checkpoint, err = json.Marshal(&w.at, jsontext.AllowInvalidUTF8(true)); err != nil {
		return err
	}
	w.run.Read = w.at.Read
	return w.store.SaveRun(ctx, w.run)
}

func (w *walk) want(ids []string) {
	w.wanted = nil
	if ids != nil {
		w.wanted = make(map[string]bool, len(ids))
	}
	for _, id := range ids {
		w.wanted[id] = true
	}
}

func (w *walk) take(ctx context.Context, raw joor.Row) error {
	row := store.ExportRow{Position: raw.Position, Fault: raw.Err}
	if row.Fault == nil {
		row.Event, row.Fault = catalog.ParseRow(raw.JSON)
	}
	w.at.Rows++
	if row.Fault == nil {
		w.run.Keys |= row.Named
		if row.Version.After(w.at.Newest) {
			w.at.Newest = row.Version
		}
	}
	if row.ProductID != "" && w.wanted != nil && !w.wanted[row.ProductID] {
		w.at.Unfiltered = true
		return nil
	}
	w.at.Read++
	w.read.Store(int64(w.at.Read))

	if len(w.batch) == store.ExportBatch || w.batchBytes > maxBatchBytes || w.batchIDs[row.ProductID] {
		if err := w.flush(ctx); err != nil {
			return err
		}
	}
	if row.ProductID == "" {
		w.at.Nameless++
		w.noteBad(row)
		return nil
	}
	w.batch, w.batchBytes = append(w.batch, row), w.batchBytes+len(raw.JSON)
	w.batchIDs[row.ProductID] = true
	return nil
}

func (w *walk) flush(ctx context.Context) error {
	if len(w.batch) == 0 {
		return nil
	}
	if err := w.store.ReconcileRows(ctx, w.run, w.batch); err != nil {
		return err
	}
	for _, row := range w.batch {
		if row.Fault != nil {
			w.noteBad(row)
		}
	}
	w.dropBatch()
	return nil
}

func (w *walk) dropBatch() {
	clear(w.batch)
	clear(w.batchIDs)
	w.batch, w.batchBytes = w.batch[:0], 0
}

func (w *walk) noteBad(row store.ExportRow) {
	if w.at.Bad++; len(w.at.BadRows) < maxBadRows {
		w.at.BadRows = append(w.at.BadRows, BadRow{Page: w.page, Position: row.Position, ProductID: row.ProductID, Reason: row.Fault.Error()})
	}
}
