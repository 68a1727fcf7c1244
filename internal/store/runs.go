package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/catalog"
)

// Run is the record of one reconciliation.
type Run struct {
	ID          int64
	Account     string
	WorkflowID  string
	ExecutionID string   // Temporal's run ID
	ProductIDs  []string // nil for the whole catalog
	FileID      string   // empty for JOOR's API
	DryRun      bool
	BeganAt     time.Time

	EndedAt *time.Time // nil while it is open
	Ending  string     // how the export ended; empty until it has
	Failure string     // why the run failed, if it did
	Tally   catalog.Tally

	Pages      int
	Read       int
	Keys       catalog.Parts // those that some row named
	Checkpoint []byte        // JSON that lets the run go on after a crash
}

// Export is the run as the rules see it.
func (r *Run) Export() catalog.Export {
	return catalog.Export{Source: r.WorkflowID, BeganAt: r.BeganAt.UTC(), File: r.FileID != ""}
}

// ErrRunEnded says that a run was written to after its end.
var ErrRunEnded = errors.New("the reconciliation has ended")

// findRun returns the latest run that meets a condition, or nil.
func (s *Store) findRun(ctx context.Context, condition string, args ...any) (*Run, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT id, account, workflow_id, execution_id, product_ids, file_id, dry_run, began_at,
		       ended_at, ending, failure, tally, pages, rows_read, keys, checkpoint
		FROM joor.reconcile_runs WHERE `+condition+` ORDER BY id DESC LIMIT 1`, args...)
	runs, err := pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[Run])
	if err != nil {
		return nil, fmt.Errorf("read joor.reconcile_runs: %w", err)
	}
	if len(runs) == 0 {
		return nil, nil
	}
	return runs[0], nil
}

// Run returns a run by its ID, or ErrNotFound.
func (s *Store) Run(ctx context.Context, id int64) (*Run, error) {
	run, err := s.findRun(ctx, `id = $1`, id)
	if run == nil && err == nil {
		err = fmt.Errorf("reconciliation %d: %w", id, ErrNotFound)
	}
	return run, err
}

// OpenRun returns the run whose turn it is in an account, or nil. Its workflow may be dead.
func (s *Store) OpenRun(ctx context.Context, account string) (*Run, error) {
	return s.findRun(ctx, `account = $1 AND ended_at IS NULL`, account)
}

// LastRuns holds an account's latest runs. A field is nil if there is no such run.
type LastRuns struct {
	Running *Run // open, and heard from in the last two minutes

	// These have ended, and are not dry runs.
	Full     *Run // of JOOR's whole export, failed or not
	Complete *Run // of JOOR's whole export, which was complete, and did not fail
	Rewalk   *Run // of some products at JOOR, failed or not
}

// LeaveUncovered reports whether deliveries may have been lost since the last complete run began.
func (l LastRuns) LeaveUncovered(s Subscription) bool {
	return s.ResyncWantedAt != nil && (l.Complete == nil || l.Complete.BeganAt.Before(*s.ResyncWantedAt))
}

const (
	realRun     = `ended_at IS NOT NULL AND NOT dry_run`
	fullRun     = realRun + ` AND product_ids IS NULL`
	completeRun = fullRun + ` AND ending = 'complete' AND failure = ''`
	atJOOR      = ` AND file_id = ''`
	anywhere    = ``
)

// LastRuns looks up an account's latest runs.
func (s *Store) LastRuns(ctx context.Context, account string) (LastRuns, error) {
	return s.lastRuns(ctx, account, atJOOR)
}

// LastRunsWithFiles is LastRuns, in which a saved export counts as JOOR's does.
func (s *Store) LastRunsWithFiles(ctx context.Context, account string) (LastRuns, error) {
	return s.lastRuns(ctx, account, anywhere)
}

func (s *Store) lastRuns(ctx context.Context, account, source string) (last LastRuns, err error) {
	for _, kind := range []struct {
		run       **Run
		condition string
	}{
		// Running comes first, so that a run which ends meanwhile is not missed.
		{&last.Running, `ended_at IS NULL AND alive_at > now() - interval '2 minutes'`},
		{&last.Full, fullRun + source},
		{&last.Complete, completeRun + source},
		{&last.Rewalk, realRun + atJOOR + ` AND product_ids IS NOT NULL`},
	} {
		if *kind.run, err = s.findRun(ctx, `account = $1 AND `+kind.condition, account); err != nil {
			return last, err
		}
	}
	return last, nil
}

// lastFullRunBegan is for the last real reading of JOOR's whole export, open or ended. It is zero if there is none.
func lastFullRunBegan(ctx context.Context, db rowSource, account string) (began time.Time, err error) {
	rows, _ := db.Query(ctx, `
		SELECT began_at AT TIME ZONE 'UTC' FROM joor.reconcile_runs
		WHERE account = $1 AND product_ids IS NULL AND NOT dry_run`+atJOOR+` ORDER BY id DESC LIMIT 1`, account)
	_, err = pgx.ForEachRow(rows, []any{&began}, func() error { return nil })
	return began, err
}

// BeginRun opens a run unless the account has one open, and returns whichever
// is open then. That is nil if the other has just ended.
func (s *Store) BeginRun(ctx context.Context, r Run) (*Run, error) {
	_, err := s.pool.Exec(ctx, `
		INSERT INTO joor.reconcile_runs (account, workflow_id, execution_id, product_ids, file_id, dry_run, began_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`,
		r.Account, r.WorkflowID, r.ExecutionID, r.ProductIDs, r.FileID, r.DryRun, r.BeganAt)
	if err != nil {
		return nil, fmt.Errorf("begin a reconciliation: %w", err)
	}
	return s.OpenRun(ctx, r.Account)
}

// SaveRun stores how far an open run has come.
func (s *Store) SaveRun(ctx context.Context, r *Run) error {
	return s.updateRun(ctx, r.ID, `ending = $2, pages = $3, rows_read = $4, keys = $5, checkpoint = $6`,
		r.Ending, r.Pages, r.Read, int16(r.Keys), r.Checkpoint)
}

// TouchRun notes that an open run is alive, and how many rows it has read.
func (s *Store) TouchRun(ctx context.Context, id int64, read int) error {
	return s.updateRun(ctx, id, `rows_read = greatest(rows_read, $2)`, read)
}

func (s *Store) updateRun(ctx context.Context, id int64, assignments string, values ...any) error {
	tag, err := s.pool.Exec(ctx, `UPDATE joor.reconcile_runs SET alive_at = now(), `+assignments+` WHERE id = $1 AND ended_at IS NULL`,
		append([]any{id}, values...)...)
	if err != nil {
		return fmt.Errorf("save the reconciliation's progress: %w", err)
	}
	if tag.RowsAffected() == 0 {
		return ErrRunEnded
	}
	return nil
}

// EndRun counts what a run did, drops its working data and gives up its turn.
// A run that has ended stays as it is.
func (s *Store) EndRun(ctx context.Context, id int64, failure string) (*Run, error) {
	tally, err := s.tally(ctx, id)
	if err == nil {
		_, err = s.pool.Exec(ctx, `
			WITH ended AS (
				UPDATE joor.reconcile_runs SET ended_at = now(), failure = $2, tally = $3
				WHERE id = $1 AND ended_at IS NULL RETURNING file_id),
			marks AS (DELETE FROM joor.reconcile_marks WHERE run_id = $1)
			DELETE FROM joor.export_files WHERE file_id = (SELECT file_id FROM ended)`, id, failure, tally)
	}
	if err != nil {
		return nil, fmt.Errorf("end the reconciliation: %w", err)
	}
	return s.Run(ctx, id)
}

// Doubts describes an account's products in doubt.
type Doubts struct {
	Count  int
	Oldest time.Time // zero if there are none
	IDs    []string  // longest in doubt first
}

// ProductsInDoubt counts the products that await a re-walk, and names up to limit of them.
func (s *Store) ProductsInDoubt(ctx context.Context, account string, limit int) (Doubts, error) {
	var (
		doubts Doubts
		oldest *time.Time
	)
	err := s.pool.QueryRow(ctx, `
		WITH doubts AS (SELECT product_id, doubt_at FROM joor.product_state WHERE account = $1 AND doubt_at IS NOT NULL)
		SELECT count(*), min(doubt_at), ARRAY(SELECT product_id FROM doubts ORDER BY doubt_at LIMIT $2) FROM doubts`,
		account, limit).Scan(&doubts.Count, &oldest, &doubts.IDs)
	if err != nil {
		return doubts, fmt.Errorf("find the products in doubt: %w", err)
	}
	if oldest != nil {
		doubts.Oldest = *oldest
	}
	return doubts, nil
}

// PruneReconciliations removes old runs and repairs, and files that no run
// took. Each account keeps its last complete run at JOOR, and its last from a file.
func (s *Store) PruneReconciliations(ctx context.Context, now time.Time, limit int) (int, error) {
	const fileRetention = 48 * time.Hour // longer than a run can wait and work
	runs, runsErr := s.prune(ctx, "joor.reconcile_runs", `
		DELETE FROM joor.reconcile_runs WHERE id = ANY (ARRAY(
			SELECT id FROM joor.reconcile_runs WHERE alive_at < $1
			AND id NOT IN (SELECT max(id) FROM joor.reconcile_runs WHERE `+completeRun+` GROUP BY account, file_id = '')
			ORDER BY id LIMIT $2))`, now.Add(-BodyRetention), limit)
	repairs, repairsErr := s.prune(ctx, "joor.repairs", `
		DELETE FROM joor.repairs WHERE id = ANY (ARRAY(
			SELECT id FROM joor.repairs WHERE repaired_at < $1 ORDER BY repaired_at LIMIT $2))`, now.Add(-LedgerRetention), limit)
	pieces, piecesErr := s.prune(ctx, "joor.export_files", `
		DELETE FROM joor.export_files WHERE file_id IN (
			SELECT file_id FROM joor.export_files WHERE piece = 0 AND staged_at < $1 LIMIT $2)`, now.Add(-fileRetention), limit)
	return runs + repairs + pieces, errors.Join(runsErr, repairsErr, piecesErr)
}
