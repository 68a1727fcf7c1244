package e2e

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"joorsync/internal/joorsim"
	"joorsync/internal/reconcile"
	"joorsync/internal/testenv"
	"joorsync/workflows"
)

const reconcileProducts = 40 // in four pages

// reconcileRig is a mirror that its first backfill has made equal to the
// simulator's catalog. After that only the test starts reconciliations.
type reconcileRig struct {
	*testenv.Stack
	t     *testing.T
	sim   *joorsim.Sim
	serve *testenv.Process
}

func newReconcileRig(t *testing.T) *reconcileRig {
	return newRigOf(t, joorsim.Options{Products: reconcileProducts, PageSize: 10})
}

func newRigOf(t *testing.T, options joorsim.Options) *reconcileRig {
	options.Seed, options.Credits = 1, 10_000
	sim := joorsim.New(options)
	t.Cleanup(sim.Close)
	env := sim.Env()
	env["JOOR_SUBSCRIPTION_URL"], env["JOORSYNC_MONITOR_INTERVAL"], env["JOORSYNC_CREDIT_BUDGET"] = "", "1h", "300"
	r := &reconcileRig{Stack: testenv.NewStack(t, testenv.Options{Env: env}), t: t, sim: sim}
	r.serve = r.Serve()
	testenv.Eventually(t, func() error {
		return r.Temporal.GetWorkflow(t.Context(), workflows.ReconcileID("default"), "").Get(t.Context(), nil)
	})
	monitor := r.Temporal.ScheduleClient().GetHandle(t.Context(), workflows.MonitorID("default"))
	require.NoError(t, monitor.Pause(t.Context(), client.SchedulePauseOptions{}))
	r.requireEqual()
	return r
}

// reconcile runs the command, which must exit with the given code.
func (r *reconcileRig) reconcile(code int, flags ...string) reconcile.Result {
	r.t.Helper()
	return reconcileResult(r.t, r.Run(append([]string{"reconcile", "--json"}, flags...)...), code)
}

func reconcileResult(t *testing.T, out testenv.Result, code int) (result reconcile.Result) {
	t.Helper()
	require.Equal(t, code, out.Code, "%s%s", out.Stdout, out.Stderr)
	require.NoError(t, json.Unmarshal([]byte(out.Stdout), &result), out.Stderr)
	return result
}

// start starts Reconcile as the Temporal UI does, from a name and some JSON.
func (r *reconcileRig) start(id, input string) client.WorkflowRun {
	r.t.Helper()
	return r.startAny("Reconcile", id, input)
}

func (r *reconcileRig) startAny(workflowType, id, input string) client.WorkflowRun {
	r.t.Helper()
	options := client.StartWorkflowOptions{ID: id, TaskQueue: workflows.TaskQueue, WorkflowExecutionTimeout: testenv.Patience}
	run, err := r.Temporal.ExecuteWorkflow(r.t.Context(), options, workflowType, json.RawMessage(input))
	require.NoError(r.t, err)
	return run
}

func (r *reconcileRig) finish(run client.WorkflowRun) (result reconcile.Result) {
	r.t.Helper()
	require.NoError(r.t, run.Get(r.t.Context(), &result))
	return result
}

// startStalled starts a run, and returns once it waits for a page.
func (r *reconcileRig) startStalled(id string, page int) (run client.WorkflowRun, release func()) {
	r.t.Helper()
	reached, release := r.sim.StallExport(page)
	run = r.start(id, `{"account": "default"}`)
	select {
	case <-reached:
	case <-time.After(testenv.Patience):
		r.t.Fatalf("%s never asked for page %d", id, page)
	}
	return run, release
}

// awaitRetry waits until a step of a workflow has failed in the given words.
func (r *reconcileRig) awaitRetry(workflowID, words string) {
	r.t.Helper()
	testenv.Eventually(r.t, func() error {
		described, err := r.Temporal.DescribeWorkflowExecution(r.t.Context(), workflowID, "")
		for _, pending := range described.GetPendingActivities() {
			if strings.Contains(pending.GetLastFailure().GetMessage(), words) {
				return nil
			}
		}
		return errors.Join(err, errors.New("no step has failed with "+words))
	})
}

func (r *reconcileRig) deliver(d joorsim.Delivery) {
	r.t.Helper()
	require.True(r.t, joorsim.Post(r.t.Context(), r.serve.WebhookURL, d).Accepted())
	require.NoError(r.t, r.Temporal.GetWorkflow(r.t.Context(), d.ID, "").Get(r.t.Context(), nil))
}

func (r *reconcileRig) differences() []joorsim.Difference {
	r.t.Helper()
	differences, err := r.sim.Differences(r.t.Context(), r.DB, "default")
	require.NoError(r.t, err)
	return differences
}

func (r *reconcileRig) requireEqual() {
	r.t.Helper()
	require.Empty(r.t, r.differences())
}

func (r *reconcileRig) column(query string) []string {
	r.t.Helper()
	rows, _ := r.DB.Query(r.t.Context(), query)
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(r.t, err)
	return values
}

func (r *reconcileRig) discrepancies() []string {
	r.t.Helper()
	return r.column(`SELECT product_id || ' ' || kind FROM joor.discrepancies ORDER BY 1`)
}

// answerExport has the export give the same reply to every request.
func (r *reconcileRig) answerExport(status int, body string) {
	r.inventExport(func(w http.ResponseWriter, _ *http.Request, _ int) bool {
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
		return true
	})
}

// steps runs a story whose every step leaves the mirror right.
func (r *reconcileRig) steps(t *testing.T) func(name string, step func(*testing.T)) {
	return func(name string, step func(*testing.T)) {
		if t.Failed() {
			return
		}
		t.Run(name, func(t *testing.T) {
			r.t = t
			step(t)
			r.requireEqual()
			require.Empty(t, r.discrepancies())
		})
	}
}
