package e2e

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"joorsync/internal/joorsim"
	"joorsync/workflows"
)

// The test's own worker leaves a history as version 0.1.0 did, with ReadExport pending.
// Its record is as the migration leaves it.
func TestAReconciliationThatTheReleasedVersionLeftOpenStartsAgain(t *testing.T) {
	t.Parallel()
	r := newReconcileRig(t)
	r.serve.Kill()
	r.sim.Edit("100001", joorsim.SKUs)

	released := worker.New(r.Temporal, workflows.TaskQueue, worker.Options{})
	released.RegisterWorkflowWithOptions(func(ctx workflow.Context, _ json.RawMessage) error {
		ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: 2 * time.Second})
		if err := workflow.ExecuteActivity(ctx, "TakeTurn").Get(ctx, nil); err != nil {
			return err
		}
		return workflow.ExecuteActivity(ctx, "ReadExport").Get(ctx, nil)
	}, workflow.RegisterOptions{Name: "Reconcile"})
	released.RegisterActivityWithOptions(func(context.Context) (int, error) { return 9, nil }, activity.RegisterOptions{Name: "TakeTurn"})
	require.NoError(t, released.Start())
	run := r.start("left open", `{"account": "default"}`)
	r.awaitRetry(run.GetID(), "ReadExport")
	released.Stop()
	_, err := r.DB.Exec(t.Context(), `
		INSERT INTO joor.reconcile_runs (account, workflow_id, execution_id, file_id, dry_run, began_at, ended_at, failure)
		VALUES ('default', $1, $2, '', false, now(), now(), 'it was ended by an upgrade')`, run.GetID(), run.GetRunID())
	require.NoError(t, err)

	r.serve.Start()
	require.Equal(t, []string{"100001"}, r.finish(run).RepairedIDs)
}
