package store

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// Process is what one process knows, and no back end does.
type Process struct {
	ID       string               `json:"id"`
	At       time.Time            `json:"at"`
	Accepted map[string]time.Time `json:"accepted,omitempty"` // by account, when it last answered 200
	Refusals []Refusals           `json:"refusals,omitempty"`
	Disk     *Disk                `json:"disk,omitempty"`
	Duties   *Duties              `json:"duties,omitempty"` // nil unless it is a worker
}

// Refusals is the requests that a process has refused for one reason, since it
// last accepted one for the account.
type Refusals struct {
	Account  string    `json:"account"` // empty if their URL named none that exists
	Reason   string    `json:"reason"`
	Requests int       `json:"requests"`
	FirstAt  time.Time `json:"first_at"`
	LastAt   time.Time `json:"last_at"`
}

// Disk is the room on the file system of a directory, in bytes.
type Disk struct {
	Dir   string `json:"dir"`
	Free  uint64 `json:"free"`
	Total uint64 `json:"total"`
}

// Duties is what a worker's settings have it do.
type Duties struct {
	Monitored       []string      `json:"monitored"`  // accounts
	Reconciled      []string      `json:"reconciled"` // accounts
	MonitorInterval time.Duration `json:"monitor_interval"`
	ExportLag       time.Duration `json:"export_lag"`
}

// SaveProcess replaces a process's row.
func (in *Inbox) SaveProcess(ctx context.Context, p Process) error {
	_, err := in.pool.Exec(ctx, `
		INSERT INTO joor.processes (id, facts) VALUES ($1, $2)
		ON CONFLICT (id) DO UPDATE SET facts = excluded.facts, saved_at = now()`, p.ID, p)
	if err != nil {
		return fmt.Errorf("save what this process knows: %w", err)
	}
	return nil
}

// Processes returns what the latest processes have saved, running or not. The
// limit is for one that restarts over and over.
func (in *Inbox) Processes(ctx context.Context) ([]Process, error) {
	rows, _ := in.pool.Query(ctx, `SELECT facts FROM joor.processes ORDER BY saved_at DESC LIMIT 200`)
	processes, err := pgx.CollectRows(rows, pgx.RowTo[Process])
	if err != nil && !hasCode(err, undefinedTable) { // without the table, none has saved anything
		return nil, fmt.Errorf("read joor.processes: %w", err)
	}
	return processes, nil
}

// PruneProcesses forgets the processes that have been gone for a week.
func (in *Inbox) PruneProcesses(ctx context.Context) error {
	_, err := in.prune(ctx, "joor.processes", `DELETE FROM joor.processes WHERE saved_at < now() - interval '7 days'`)
	return err
}
