// Package runs keeps the record of reconciliations. An account has one open at a time.
package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"joorsync/internal/reconcile"
	"joorsync/internal/store"
)

// Store is joor.reconcile_runs.
type Store struct{ DB *store.DB }

// ErrEnded says that a run was written to after its end.
var ErrEnded = errors.New("the reconciliation has ended")

// Conditions on runs.
const (
	isReal     = `ended_at IS NOT NULL AND NOT dry_run`
	isFull     = isReal + ` AND product_ids IS NULL`
	isComplete = isFull + ` AND ending = 'complete' AND failure = ''`
	andNoFile  = ` AND file_id = ''`
	// HasFindings is a real run that compared JOOR's whole export with the mirror.
	HasFindings = `product_ids IS NULL AND NOT dry_run AND findings IS NOT NULL` + andNoFile
	// NotLastComplete leaves out each account's last complete run from JOOR's API, and its last from a file.
	NotLastComplete = `id NOT IN (SELECT max(id) FROM joor.reconcile_runs WHERE ` + isComplete + ` GROUP BY account, file_id = '')`
)

// Begin opens a run unless the account has one open. It returns the open run,
// which may be another's, or nil if that one has just ended.
func (s *Store) Begin(ctx context.Context, r reconcile.Run) (*reconcile.Run, error) {
	_, err := s.DB.Exec(ctx, `
		WITH begun AS (
			INSERT INTO joor.reconcile_runs (account, workflow_id, execution_id, product_ids, file_id, dry_run, began_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING RETURNING execution_id, file_id)
		INSERT INTO joor.exports (id) SELECT execution_id FROM begun WHERE file_id = ''`,
		r.Account, r.WorkflowID, r.ExecutionID, r.ProductIDs, r.FileID, r.DryRun, r.BeganAt)
	if err != nil {
		return nil, fmt.Errorf("begin a reconciliation: %w", err)
	}
	return s.Open(ctx, r.Account)
}

// NoteProgress records that an open run is alive and what it is doing, and returns the run.
func (s *Store) NoteProgress(ctx context.Context, id int64, progress reconcile.Progress) (*reconcile.Run, error) {
	return s.update(ctx, id, `progress = $2`, progress)
}

// SaveFindings stores a full run's findings and its export's fields.
func (s *Store) SaveFindings(ctx context.Context, run *reconcile.Run, findings reconcile.Findings) error {
	_, err := s.update(ctx, run.ID, `findings = $2, fields = (SELECT fields FROM joor.exports WHERE id = $3)`, findings, run.ExportID())
	return err
}

func (s *Store) update(ctx context.Context, id int64, assignments string, values ...any) (*reconcile.Run, error) {
	run, err := store.Optional[reconcile.Run](s.DB.Query(ctx, `
		UPDATE joor.reconcile_runs SET alive_at = now(), `+assignments+` WHERE id = $1 AND ended_at IS NULL RETURNING `+columns,
		append([]any{id}, values...)...))
	if run == nil && err == nil {
		return nil, ErrEnded
	}
	return run, store.Wrap(err, "save the reconciliation's progress")
}

// End records how a run ended and drops its staged rows, so that the next can begin. Safe to call twice.
func (s *Store) End(ctx context.Context, id int64, end reconcile.RunEnd) error {
	end.Tally.BadRows, end.Tally.Examples = nil, nil // status reads this row often
	_, err := s.DB.Exec(ctx, `
		WITH ended AS (
			UPDATE joor.reconcile_runs SET ended_at = now(), ending = $2, failure = $3, tally = $4, pages = $5, rows_read = $6
			WHERE id = $1 AND ended_at IS NULL RETURNING file_id, execution_id)
		DELETE FROM joor.exports USING ended WHERE id IN (file_id, execution_id)`,
		id, string(cmp.Or(end.Ending, reconcile.Unfinished)), strings.ReplaceAll(end.Failure, "\x00", ""), end.Tally, end.Pages, end.Read)
	return store.Wrap(err, "end the reconciliation")
}

const columns = `id, account, workflow_id, execution_id, product_ids, file_id, dry_run, began_at,
	progress, coalesce(findings, '{}'), ended_at, ending, failure, tally, pages, rows_read`

// latest returns an account's latest run that meets a condition, or nil. The condition's arguments begin at $2.
func (s *Store) latest(ctx context.Context, account, condition string, args ...any) (*reconcile.Run, error) {
	run, err := store.Optional[reconcile.Run](s.DB.Query(ctx, `
		SELECT `+columns+` FROM joor.reconcile_runs WHERE account = $1 AND `+condition+` ORDER BY id DESC LIMIT 1`,
		append([]any{account}, args...)...))
	return run, store.Wrap(err, "read joor.reconcile_runs")
}

// Open returns an account's open run, or nil. Its workflow may have been stopped.
func (s *Store) Open(ctx context.Context, account string) (*reconcile.Run, error) {
	return s.latest(ctx, account, `ended_at IS NULL`)
}

// Find returns the run that set a part, given the part's source and arrival, or nil. A run on
// a file is found by its unique workflow ID alone, since its rows arrive before it begins.
func (s *Store) Find(ctx context.Context, account, workflowID string, arrivedAt time.Time) (*reconcile.Run, error) {
	return s.latest(ctx, account, `workflow_id = $2 AND (began_at = $3 OR file_id <> '')`, workflowID, arrivedAt)
}

// Source says whether a run on a file counts as a full run.
type Source string

// The sources.
const (
	WithFiles    Source = ``
	WithoutFiles Source = andNoFile
)

// Last looks up an account's latest runs.
func (s *Store) Last(ctx context.Context, account string, source Source) (last reconcile.LastRuns, err error) {
	for _, kind := range []struct {
		run       **reconcile.Run
		condition string
	}{
		// Running comes first, so that a run which ends meanwhile is not missed.
		{&last.Running, `ended_at IS NULL AND alive_at > now() - interval '6 minutes'`},
		{&last.Full, isFull + string(source)},
		{&last.Complete, isComplete + string(source)},
		{&last.Rewalk, isReal + andNoFile + ` AND product_ids IS NOT NULL`},
	} {
		if *kind.run, err = s.latest(ctx, account, kind.condition); err != nil {
			break
		}
	}
	return last, err
}

// LastFindings returns the findings of the account's last full run.
func (s *Store) LastFindings(ctx context.Context, account string) (reconcile.Findings, error) {
	run, err := s.latest(ctx, account, HasFindings)
	return cmp.Or(run, &reconcile.Run{}).Findings, err
}

// LastFullBegan tells when the last real run on JOOR's whole export began, whether
// or not it has ended. It is zero if there is none.
func LastFullBegan(ctx context.Context, db store.Querier, account string) (time.Time, error) {
	began, err := store.Value[time.Time](db.Query(ctx, `
		SELECT began_at FROM joor.reconcile_runs
		WHERE account = $1 AND product_ids IS NULL AND NOT dry_run`+andNoFile+` ORDER BY id DESC LIMIT 1`, account))
	if errors.Is(err, store.ErrNotFound) {
		err = nil
	}
	return began, err
}
