package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/reconcile"
)

// Run is the record of one reconciliation. Its workflow's history tells the rest.
type Run struct {
	ID          int64
	Account     string
	WorkflowID  string
	ExecutionID string   // Temporal's ID of the workflow run in which it began
	ProductIDs  []string // nil for the whole catalog
	FileID      string   // empty for JOOR's API
	DryRun      bool
	BeganAt     time.Time

	Progress Progress
	Findings Findings
	EndedAt  *time.Time // nil while it is open
	RunEnd
}

// Progress is what an open run is doing, for the command that waits for it.
type Progress struct {
	Step    string `json:"step"`
	Done    int    `json:"done"`
	Total   int    `json:"total,omitempty"`   // 0 if it is not known
	Waiting string `json:"waiting,omitempty"` // why the step's last try failed
}

// Findings is what a full run learnt about the export. Later runs go by it.
type Findings struct {
	Untrusted  []string `json:"untrusted,omitempty"`   // names of parts
	NotCarried []string `json:"not_carried,omitempty"` // fields
	FromOne    bool     `json:"from_one,omitempty"`    // page 0 has no rows of its own
}

// RunEnd is how a run fared.
type RunEnd struct {
	Ending  reconcile.Ending
	Failure string // why the run failed, if it did
	Tally   reconcile.Tally
	Pages   int
	Read    int
}

// exportID names the run's row in joor.exports.
func (r *Run) exportID() string { return cmp.Or(r.FileID, r.ExecutionID) }

// ErrRunEnded says that a run was written to after its end.
var ErrRunEnded = errors.New("the reconciliation has ended")

// findRun returns the latest run that meets a condition, or nil.
func (s *Store) findRun(ctx context.Context, condition string, args ...any) (*Run, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT id, account, workflow_id, execution_id, product_ids, file_id, dry_run, began_at,
		       progress, coalesce(findings, '{}'), ended_at, ending, failure, tally, pages, rows_read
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
	Running *Run // open, and heard from in the last six minutes: it may wait five for credits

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
		{&last.Running, `ended_at IS NULL AND alive_at > now() - interval '6 minutes'`},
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
		WITH begun AS (
			INSERT INTO joor.reconcile_runs (account, workflow_id, execution_id, product_ids, file_id, dry_run, began_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING RETURNING execution_id, file_id)
		INSERT INTO joor.exports (id) SELECT execution_id FROM begun WHERE file_id = ''`,
		r.Account, r.WorkflowID, r.ExecutionID, r.ProductIDs, r.FileID, r.DryRun, r.BeganAt)
	if err != nil {
		return nil, fmt.Errorf("begin a reconciliation: %w", err)
	}
	return s.OpenRun(ctx, r.Account)
}

// NoteProgress says that an open run is alive, and what it is doing.
func (s *Store) NoteProgress(ctx context.Context, id int64, progress Progress) error {
	return s.updateRun(ctx, id, `progress = $2`, progress)
}

// SaveFindings keeps what a full run has learnt, with the fields of its export.
func (s *Store) SaveFindings(ctx context.Context, run *Run, findings Findings) error {
	return s.updateRun(ctx, run.ID, `findings = $2, fields = (SELECT fields FROM joor.exports WHERE id = $3)`, findings, run.exportID())
}

// judgedExport is a real run that compared JOOR's whole export with the mirror.
const judgedExport = `product_ids IS NULL AND NOT dry_run AND findings IS NOT NULL` + atJOOR

// LastFindings is what the account's last full run learnt about JOOR's export.
func (s *Store) LastFindings(ctx context.Context, account string) (Findings, error) {
	run, err := s.findRun(ctx, `account = $1 AND `+judgedExport, account)
	if run == nil {
		return Findings{}, err
	}
	return run.Findings, nil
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

// EndRun records how a run fared, drops its staged rows and gives up its turn.
// A run that has ended stays as it is.
func (s *Store) EndRun(ctx context.Context, id int64, end RunEnd) error {
	end.Tally.BadRows, end.Tally.Examples = nil, nil // status reads this row often
	_, err := s.pool.Exec(ctx, `
		WITH ended AS (
			UPDATE joor.reconcile_runs SET ended_at = now(), ending = $2, failure = $3, tally = $4, pages = $5, rows_read = $6
			WHERE id = $1 AND ended_at IS NULL RETURNING file_id, execution_id)
		DELETE FROM joor.exports USING ended WHERE id IN (file_id, execution_id)`,
		id, string(cmp.Or(end.Ending, reconcile.Unfinished)), strings.ReplaceAll(end.Failure, "\x00", ""), end.Tally, end.Pages, end.Read)
	if err != nil {
		return fmt.Errorf("end the reconciliation: %w", err)
	}
	return nil
}

// PruneReconciliations removes old runs, repairs and decisions, and files that no run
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
	decisions, decisionsErr := s.prune(ctx, "joor.decisions", `
		DELETE FROM joor.decisions WHERE id = ANY (ARRAY(
			SELECT id FROM joor.decisions WHERE decided_at < $1 ORDER BY decided_at LIMIT $2))`, now.Add(-LedgerRetention), limit)
	files, filesErr := s.prune(ctx, "joor.exports", `
		DELETE FROM joor.exports WHERE id IN (SELECT id FROM joor.exports WHERE staged_at < $1 LIMIT 1)`, now.Add(-fileRetention))
	return runs + repairs + decisions + files, errors.Join(runsErr, repairsErr, decisionsErr, filesErr)
}
