package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"joorsync/internal/joorsim"
	"joorsync/internal/testenv"
)

var discardLogger = slog.New(slog.DiscardHandler)

// rig is a new, durable PostgreSQL and Temporal server, as joorsync-standalone runs them.
type rig struct {
	*testenv.Backends
	dir       string
	binary    string // the path of joorsync
	db, inbox *pgxpool.Pool
	temporal  client.Client
	processes []*process
}

// withRig runs a measurement on new back ends, so that no earlier work affects it.
func withRig(ctx context.Context, measure func(*rig) error) (err error) {
	r := &rig{}
	if r.binary, err = testenv.Build("joorsync"); err != nil {
		return err
	}
	if r.dir, err = os.MkdirTemp("", "joorsync-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(r.dir)
	if r.Backends, err = testenv.StartBackends(r.dir); err != nil {
		return err
	}
	defer func() {
		for _, p := range r.processes {
			_ = p.Stop(os.Kill) // its unfinished work does not matter
		}
		err = errors.Join(err, r.Stop())
	}()
	if r.db, err = pgxpool.New(ctx, r.DatabaseURL); err != nil {
		return err
	}
	defer r.db.Close()
	if r.inbox, err = pgxpool.New(ctx, r.InboxDatabaseURL); err != nil {
		return err
	}
	defer r.inbox.Close()
	r.temporal, err = client.Dial(client.Options{HostPort: r.TemporalAddress, Namespace: r.TemporalNamespace, Logger: discardLogger})
	if err != nil {
		return err
	}
	defer r.temporal.Close()
	if _, err := r.run(ctx, "migrate"); err != nil {
		return err
	}
	return measure(r)
}

// awaitMirror waits until the ledger has a whole workload.
func (r *rig) awaitMirror(ctx context.Context, w workload) error {
	var n int
	return pollUntil(ctx, func() (bool, error) {
		if n < w.distinct*9/10 && w.distinct > 10_000 {
			time.Sleep(250 * time.Millisecond) // counting is not free
		}
		err := r.db.QueryRow(ctx, `SELECT count(*) FROM joor.deliveries`).Scan(&n)
		return n == w.distinct, err
	})
}

func (r *rig) awaitSearchIndex(ctx context.Context) error {
	return pollUntil(ctx, func() (done bool, err error) {
		err = r.db.QueryRow(ctx, `SELECT through >= (SELECT max(seq) FROM joor.revisions) FROM joor.search_progress`).Scan(&done)
		return done, err
	})
}

// check waits for a workload, and fails unless the mirror then equals its catalog.
func (r *rig) check(ctx context.Context, w workload) error {
	if err := r.awaitMirror(ctx, w); err != nil {
		return err
	}
	return r.checkEquals(ctx, w.catalog)
}

func (r *rig) checkEquals(ctx context.Context, want *joorsim.Catalog) error {
	wrong, err := want.Differences(ctx, r.db, "default")
	if len(wrong) > 0 {
		return fmt.Errorf("the mirror has %d products wrong, such as %s", len(wrong), wrong[0])
	}
	return err
}

// completed counts the deliveries' workflows that have completed, except those for copies.
func (r *rig) completed(ctx context.Context) (int, error) {
	count, err := r.temporal.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{
		Query: `WorkflowType = 'ApplyDelivery' AND ExecutionStatus = 'Completed' AND WorkflowId NOT STARTS_WITH 'joorsync:'`,
	})
	return int(count.GetCount()), err
}

// pollUntil polls for a condition, for a quarter of an hour at most.
func pollUntil(ctx context.Context, met func() (bool, error)) error {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Minute)
	defer cancel()
	for {
		if done, err := met(); done || err != nil {
			return err
		}
		select {
		case <-time.After(50 * time.Millisecond):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
