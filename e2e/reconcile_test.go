package e2e

import (
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"joorsync/activities"
	"joorsync/internal/joorsim"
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
	sim := joorsim.New(joorsim.Options{Seed: 1, Products: reconcileProducts, PageSize: 10, Credits: 10_000})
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
func (r *reconcileRig) reconcile(code int, flags ...string) activities.ReconcileResult {
	r.t.Helper()
	return reconcileResult(r.t, r.Run(append([]string{"reconcile", "--json"}, flags...)...), code)
}

func reconcileResult(t *testing.T, out testenv.Result, code int) (result activities.ReconcileResult) {
	t.Helper()
	require.Equal(t, code, out.Code, "%s%s", out.Stdout, out.Stderr)
	require.NoError(t, json.Unmarshal([]byte(out.Stdout), &result), out.Stderr)
	return result
}

// start starts Reconcile as the Temporal UI does, from a name and some JSON.
func (r *reconcileRig) start(id, input string) client.WorkflowRun {
	r.t.Helper()
	options := client.StartWorkflowOptions{ID: id, TaskQueue: workflows.TaskQueue, WorkflowExecutionTimeout: testenv.Patience}
	run, err := r.Temporal.ExecuteWorkflow(r.t.Context(), options, "Reconcile", json.RawMessage(input))
	require.NoError(r.t, err)
	return run
}

func (r *reconcileRig) finish(run client.WorkflowRun) (result activities.ReconcileResult) {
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
	r.sim.Intercept(func(w http.ResponseWriter, req *http.Request) bool {
		if !req.URL.Query().Has("page") {
			return false
		}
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

func TestReconcileRepairs(t *testing.T) {
	t.Parallel()
	r := newReconcileRig(t)
	step := r.steps(t)

	step("a dry run counts what a real run then does", func(t *testing.T) {
		r.sim.Edit("100001", joorsim.SKUs)
		created := r.sim.Create().ProductID
		dry := r.reconcile(0, "--dry-run")
		require.Len(t, r.differences(), 2)
		wet := r.reconcile(0)
		require.Equal(t, dry.Tally, wet.Tally)
		require.Equal(t, []string{"100001"}, wet.RepairedIDs)
		require.Equal(t, []string{created}, wet.CreatedIDs)
		require.Equal(t, reconcileProducts-1, wet.Unchanged)
	})

	step("a misspelt field is refused", func(t *testing.T) {
		r.sim.Edit("100002", joorsim.Core)
		require.ErrorContains(t, r.start("misspelt", `{"account": "default", "dryrun": true}`).Get(t.Context(), nil), "dryrun")
		require.Len(t, r.differences(), 1)
		require.Equal(t, 1, r.finish(r.start("well spelt", `{"product_ids": ["100002"]}`)).Read)
	})

	step("a webhook that lands during the export wins", func(t *testing.T) {
		r.sim.Edit("100015", joorsim.SKUs)
		run, release := r.startStalled("overtaken", 2)
		r.deliver(r.sim.Edit("100015", joorsim.SKUs))
		release()
		require.Equal(t, 1, r.finish(run).Outdated)
	})

	step("a product that shifting pages skip is not missing", func(t *testing.T) {
		r.sim.Edit("100021", joorsim.Images)
		run, release := r.startStalled("shifted", 2)
		r.deliver(r.sim.Delete("100003"))
		release()
		require.Equal(t, []string{"100021"}, r.finish(run).RepairedIDs)
	})

	step("the live API undoes a delete that arrived after the return", func(t *testing.T) {
		late := r.sim.Delete("100004")
		r.deliver(r.sim.Publish("100004"))
		r.deliver(late)
		require.Equal(t, []string{"100004"}, r.reconcile(0, "--product", "100004").CreatedIDs)
		require.NotContains(t, r.column(`SELECT product_id FROM joor.product_state WHERE doubt_at IS NOT NULL`), "100004")
	})

	step("a stray row does not end a re-walk of several requests", func(t *testing.T) {
		r.sim.Edit("100030", joorsim.Core)
		stray, _ := r.sim.Product("100001")
		r.sim.Intercept(func(w http.ResponseWriter, req *http.Request) bool {
			return strings.HasPrefix(req.URL.Query().Get("product_ids"), "0") && json.NewEncoder(w).Encode(stray) == nil
		})
		defer r.sim.Intercept(nil)
		ids := "100030"
		for unknown := range 100 {
			ids += ",0" + strconv.Itoa(unknown)
		}
		require.Equal(t, []string{"100030"}, r.reconcile(0, "--product", ids).RepairedIDs)
	})

	step("runs take turns, and a terminated one loses its turn", func(t *testing.T) {
		first, release := r.startStalled("first", 1)
		second := r.start("second", `{"account": "default"}`)
		testenv.Eventually(t, func() error {
			waiting, err := r.Temporal.DescribeWorkflowExecution(t.Context(), second.GetID(), "")
			for _, pending := range waiting.GetPendingActivities() {
				if strings.Contains(pending.GetLastFailure().GetMessage(), "waiting for first") {
					return nil
				}
			}
			return errors.Join(err, errors.New("the second run is not waiting"))
		})
		require.NoError(t, r.Temporal.TerminateWorkflow(t.Context(), first.GetID(), "", "test"))
		release()
		require.True(t, r.finish(second).AbsenceChecked)
	})
}

func TestReconcileLeavesLossesToAPerson(t *testing.T) {
	t.Parallel()
	r := newReconcileRig(t)
	step := r.steps(t)

	step("an expired delete is a discrepancy until it is accepted", func(t *testing.T) {
		r.sim.Lose(r.sim.Delete("100005"))
		require.Equal(t, 1, r.reconcile(0).Discrepancies)
		require.Regexp(t, `100005 +missing +product`, r.MustRun("discrepancies", "list"))
		require.Len(t, r.differences(), 1)
		require.Equal(t, 2, r.Run("discrepancies", "accept", "--kind", "missing", "--product", "").Code)
		require.Equal(t, "Accepted 1.\n", r.MustRun("discrepancies", "accept", "--product", "100005"))
	})

	step("an empty re-walk proves absence only if the export has other products", func(t *testing.T) {
		r.sim.Delete("100006")
		r.answerExport(http.StatusOK, `{"data":[]}`)
		require.Zero(t, r.reconcile(0, "--product", "100006").Discrepancies)
		r.sim.Intercept(nil)
		require.Equal(t, 1, r.reconcile(0, "--product", "100006").Discrepancies)
		r.MustRun("discrepancies", "accept", "--all")
	})

	step("a dismissed discrepancy stays away until its values change", func(t *testing.T) {
		r.sim.Clear("100007", joorsim.Images)
		r.reconcile(0)
		require.Equal(t, "Dismissed 1.\n", r.MustRun("discrepancies", "dismiss", "--kind", "emptied"))
		require.Equal(t, 1, r.reconcile(0).Dismissed)
		require.JSONEq(t, `[]`, r.MustRun("discrepancies", "list", "--json"))

		r.deliver(r.sim.Edit("100007", joorsim.Images))
		cleared := r.sim.Clear("100007", joorsim.Images)
		r.reconcile(0)
		require.Equal(t, []string{"100007 emptied"}, r.discrepancies())
		r.deliver(cleared)
	})

	step("deleting over a tenth needs the right count and force", func(t *testing.T) {
		for _, id := range r.sim.IDs()[:8] {
			r.sim.Delete(id)
		}
		short := r.reconcile(1, "--expect-count", "38")
		require.Equal(t, "the export has 30 rows, and 38 were expected", short.Error)
		require.Empty(t, r.discrepancies())
		require.Equal(t, 8, r.reconcile(0, "--expect-count", "30").Discrepancies)

		refused := r.Run("discrepancies", "accept", "--all")
		require.Equal(t, 1, refused.Code)
		require.Contains(t, refused.Stderr, "delete 8 of 38 products")
		require.Len(t, r.differences(), 8)
		require.JSONEq(t, `{"accepted": 8, "skipped": 0}`, r.MustRun("discrepancies", "accept", "--all", "--force", "--json"))
	})
}

func TestEmptyOrBrokenExportProvesNoAbsence(t *testing.T) {
	t.Parallel()
	r := newReconcileRig(t)

	r.answerExport(http.StatusOK, `{"data":[],"errors":[]}`)
	empty := r.reconcile(0)
	require.EqualValues(t, "empty", empty.Ending)
	require.Equal(t, []string{"No product is reported missing, because the export is empty."}, empty.Notes)

	r.answerExport(http.StatusBadRequest, `{"errors":[{"status":"400","message":"exports are off"}]}`)
	require.Contains(t, r.reconcile(1).Error, "exports are off")
	r.sim.Intercept(nil)

	r.sim.Edit("100001", joorsim.Core)
	r.sim.BreakExport(3)
	broken := r.reconcile(1)
	require.EqualValues(t, "unfinished", broken.Ending)
	require.Contains(t, broken.Error, "page 3")
	require.Equal(t, 1, broken.Repaired)

	r.requireEqual()
	require.Empty(t, r.discrepancies())
}

func TestReconcileGoesOnFromItsLastPageAfterACrash(t *testing.T) {
	t.Parallel()
	r := newReconcileRig(t)
	r.sim.Edit("100001", joorsim.SKUs)
	r.sim.Edit("100035", joorsim.SKUs)
	r.sim.Delete("100040")

	run, release := r.startStalled("killed", 3)
	r.serve.Kill()
	release()
	var rereads atomic.Int32
	r.sim.Intercept(func(_ http.ResponseWriter, req *http.Request) bool {
		if query := req.URL.Query(); !query.Has("product_ids") && (query.Get("page") == "1" || query.Get("page") == "2") {
			rereads.Add(1)
		}
		return false
	})
	r.serve.Start()

	result := r.finish(run)
	require.Equal(t, "39 read, 37 unchanged, 2 repaired, 0 created, 1 with discrepancies, 0 bad; export complete", result.Headline())
	require.Equal(t, []string{"100040 missing"}, r.discrepancies())
	require.Zero(t, rereads.Load())
}
