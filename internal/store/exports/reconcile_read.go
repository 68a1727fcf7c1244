// Package exports holds the rows of an export while a reconciliation works on them.
// It has a file for each step: read, check, compare and apply.
package exports

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/klauspost/compress/s2"
	"golang.org/x/sync/errgroup"

	"joorsync/internal/catalog"
	"joorsync/internal/reconcile"
	"joorsync/internal/store"
	"joorsync/internal/store/products"
	"joorsync/internal/store/runs"
)

// Store is the staged exports in the mirror.
type Store struct {
	DB       *store.DB
	Products *products.Store
}

// The limits of a batch, which is what a reconciliation writes in one transaction.
const (
	stagedProducts = 500
	stagedBytes    = 4 << 20
)

// Stager saves an export's rows, so that any worker can compare them. It stores
// one batch while its caller reads the next.
type Stager struct {
	db       *store.DB
	exportID string
	next     newBatch
	storing  errgroup.Group
}

// newBatch is the rows that a Stager has not stored yet, and their Survey.
type newBatch struct {
	rows     []reconcile.Row
	bytes    int
	survey   reconcile.Survey
	newest   time.Time
	surveyed bool
}

// Stager returns a Stager for more rows of an open run.
func (s *Store) Stager(run *reconcile.Run) *Stager {
	return &Stager{db: s.DB, exportID: run.ExportID()}
}

// Survey records a row's fields and version. Call it for unwanted rows too.
func (st *Stager) Survey(row *reconcile.Row) {
	st.next.survey.Add(row.Event)
	st.next.surveyed = true
	if !catalog.IsFarAhead(row.Version, time.Now()) {
		st.next.newest = catalog.Latest(st.next.newest, row.Version)
	}
}

// Add stages a row. It may not be stored until Flush.
func (st *Stager) Add(ctx context.Context, row reconcile.Row) error {
	b := &st.next
	b.rows, b.bytes = append(b.rows, row), b.bytes+row.Bytes()
	if len(b.rows) < stagedProducts && b.bytes < stagedBytes {
		return nil
	}
	return st.storeInBackground(ctx)
}

// Flush returns once all the rows added so far are stored.
func (st *Stager) Flush(ctx context.Context) error {
	if err := st.storeInBackground(ctx); err != nil {
		return err
	}
	return st.storing.Wait()
}

func (st *Stager) storeInBackground(ctx context.Context) error {
	if err := st.storing.Wait(); err != nil {
		return err
	}
	full := st.next
	st.next = newBatch{}
	if len(full.rows) > 0 || full.surveyed {
		st.storing.Go(func() error { return wrapStep(st.storeBatch(ctx, &full), "stage the export's rows") })
	}
	return nil
}

func (st *Stager) storeBatch(ctx context.Context, b *newBatch) error {
	return pgx.BeginFunc(ctx, st.db, func(tx pgx.Tx) error {
		var earlier reconcile.Field
		if err := tx.QueryRow(ctx, `SELECT fields FROM joor.exports WHERE id = $1 FOR UPDATE`, st.exportID).Scan(&earlier); err != nil {
			return err
		}
		b.survey.Merge(&earlier)
		var writes pgx.Batch
		writes.Queue(`UPDATE joor.exports SET fields = $2, newest = greatest(newest, $3) WHERE id = $1`, st.exportID, b.survey.Root, store.OrNull(b.newest))
		if len(b.rows) > 0 {
			writes.Queue(`INSERT INTO joor.export_batches (export_id, product_ids, rows) VALUES ($1, $2, $3)`, st.exportID, idsOf(b.rows), packRows(b.rows))
		}
		return tx.SendBatch(ctx, &writes).Close()
	})
}

// wrapStep is store.Wrap for a step of an open run. A staged export that is gone means that the run has ended.
func wrapStep(err error, doing string) error {
	if errors.Is(err, pgx.ErrNoRows) || errors.Is(err, store.ErrNotFound) || store.HasCode(err, store.NoSuchParent) {
		return runs.ErrEnded
	}
	return store.Wrap(err, "%s", doing)
}

func idsOf(rows []reconcile.Row) []string {
	ids := make([]string, len(rows))
	for i := range rows {
		ids[i] = rows[i].ProductID
	}
	return ids
}

// packRows encodes row by row, so that it never holds the batch twice.
func packRows(rows []reconcile.Row) []byte {
	var packed bytes.Buffer
	compressor := s2.NewWriter(&packed, s2.WriterConcurrency(1), s2.WriterBlockSize(packedBlock))
	encoder := gob.NewEncoder(compressor)
	for i := range rows {
		_ = encoder.Encode(&rows[i]) // a Row is plain data, and a Buffer does not fail
	}
	_ = compressor.Close()
	return packed.Bytes()
}

const packedBlock = 64 << 10

func unpackRows(packed []byte, count int) ([]reconcile.Row, error) {
	rows := make([]reconcile.Row, count)
	decoder := gob.NewDecoder(s2.NewReader(bytes.NewReader(packed), s2.ReaderMaxBlockSize(packedBlock)))
	for i := range rows {
		if err := decoder.Decode(&rows[i]); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// StagedFile is what the command found in a saved export.
type StagedFile struct {
	reconcile.Reading
	Error string `json:"error,omitempty"` // why its end could not be read
}

// StageFile stages the rows that read adds, or none if read fails. They stay until their run ends.
func (s *Store) StageFile(ctx context.Context, read func(*Stager) (StagedFile, error)) (id string, err error) {
	id = rand.Text()
	if _, err := s.DB.Exec(ctx, `INSERT INTO joor.exports (id) VALUES ($1)`, id); err != nil {
		return "", fmt.Errorf("stage the file: %w", err)
	}
	stager := &Stager{db: s.DB, exportID: id}
	file, err := read(stager)
	if err == nil {
		err = stager.Flush(ctx)
	}
	if err == nil {
		_, err = s.DB.Exec(ctx, `UPDATE joor.exports SET file = $2 WHERE id = $1`, id, file)
	}
	if err != nil {
		ctx, cancel := s.DB.WithTimeout(context.WithoutCancel(ctx), 0)
		defer cancel()
		_, _ = s.DB.Exec(ctx, `DELETE FROM joor.exports WHERE id = $1`, id) // if this fails, pruning removes it
		return "", err
	}
	return id, nil
}

// StagedFile returns what StageFile stored, or store.ErrNotFound.
func (s *Store) StagedFile(ctx context.Context, id string) (file StagedFile, err error) {
	err = s.DB.QueryRow(ctx, `SELECT file FROM joor.exports WHERE id = $1 AND file IS NOT NULL`, id).Scan(&file)
	if errors.Is(err, pgx.ErrNoRows) {
		err = fmt.Errorf("the file was %w in PostgreSQL: run joorsync reconcile --file again", store.ErrNotFound)
	}
	return file, err
}

// SaveLink keeps the link or cursor that a request to the export gave.
func (s *Store) SaveLink(ctx context.Context, run *reconcile.Run, request int, link string) error {
	_, err := s.DB.Exec(ctx, `
		INSERT INTO joor.export_links VALUES ($1, $2, $3) ON CONFLICT (export_id, request) DO UPDATE SET link = $3`,
		run.ExportID(), request, []byte(link))
	return wrapStep(err, "keep the link to the next page")
}

// Link returns what SaveLink kept.
func (s *Store) Link(ctx context.Context, run *reconcile.Run, request int) (string, error) {
	link, err := store.Value[[]byte](s.DB.Query(ctx, `SELECT link FROM joor.export_links WHERE export_id = $1 AND request = $2`, run.ExportID(), request))
	return string(link), wrapStep(err, "read the link to the next page")
}
