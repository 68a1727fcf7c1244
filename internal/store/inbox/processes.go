package inbox

import (
	"context"
	"time"

	"joorsync/internal/store"
)

// Process is what a running joorsync saves about itself for the other processes.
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

// Duties is what a worker is configured to do.
type Duties struct {
	Monitored       []string      `json:"monitored"`  // accounts
	Reconciled      []string      `json:"reconciled"` // accounts
	MonitorInterval time.Duration `json:"monitor_interval"`
	ExportLag       time.Duration `json:"export_lag"`
}

// SaveProcess replaces a process's row.
func (s *Store) SaveProcess(ctx context.Context, p Process) error {
	_, err := s.Exec(ctx, `
		INSERT INTO joor.processes (id, facts) VALUES ($1, $2)
		ON CONFLICT (id) DO UPDATE SET facts = excluded.facts, saved_at = now()`, p.ID, p)
	return store.Wrap(err, "save what this process knows")
}

// Processes returns what the latest processes have saved, running or not. It has a
// limit, since a process that keeps restarting adds a row each time.
func (s *Store) Processes(ctx context.Context) ([]Process, error) {
	processes, err := store.Values[Process](s.Query(ctx, `SELECT facts FROM joor.processes ORDER BY saved_at DESC LIMIT 200`))
	if store.HasCode(err, store.UndefinedTable) { // then none has saved anything
		return nil, nil
	}
	return processes, store.Wrap(err, "read joor.processes")
}

// PruneProcesses forgets up to limit processes that have been gone for a week at now.
func (s *Store) PruneProcesses(ctx context.Context, now time.Time, limit int) (int, error) {
	return s.DeleteOld(ctx, "joor.processes", "saved_at", now.Add(-7*24*time.Hour), limit)
}
