package e2e

import (
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/temporal"

	"joorsync/internal/joorsim"
	"joorsync/internal/starter"
	"joorsync/internal/testenv"
	"joorsync/workflows"
)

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
		stray, _ := r.sim.Product("100020")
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

	step("a cancelled run ends its record", func(t *testing.T) {
		for _, cancel := range []func(){
			func() { require.NoError(t, r.Temporal.CancelWorkflow(t.Context(), "cancelled", "")) },
			func() { require.Equal(t, "Cancelled cancelled\n", r.MustRun("reconcile", "--cancel")) },
		} {
			run, release := r.startStalled("cancelled", 2)
			cancel()
			require.True(t, temporal.IsCanceledError(run.Get(t.Context(), nil)))
			release()
			require.Zero(t, r.count(`joor.reconcile_runs WHERE ended_at IS NULL`)+r.count(`joor.exports`))
		}
		require.Equal(t, "No reconciliation is running.\n", r.MustRun("reconcile", "--cancel"))
	})

	step("a run that waits for a worker can be cancelled", func(t *testing.T) {
		r.serve.Kill()
		run, err := starter.New(r.Temporal, r.Namespace.Name, slog.Default()).StartReconcile(t.Context(), workflows.ReconcileInput{Account: "default"})
		require.NoError(t, err)
		testenv.Eventually(t, func() error {
			if out := r.MustRun("reconcile", "--cancel"); out != "Cancelled "+run.GetID()+"\n" {
				return errors.New(out)
			}
			return nil
		})
		r.serve.Start()
		require.True(t, temporal.IsCanceledError(run.Get(t.Context(), nil)))
	})

	step("runs take turns, and a terminated one loses its turn", func(t *testing.T) {
		first, release := r.startStalled("first", 1)
		second := r.start("second", `{"account": "default"}`)
		r.awaitRetry(second.GetID(), "waiting for first")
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
		require.Regexp(t, `100005 +missing +product +\S+ +removed the whole product\n`, r.MustRun("discrepancies", "list"))
		require.Len(t, r.differences(), 1)
		require.Equal(t, 2, r.Run("discrepancies", "accept", "--kind", "missing", "--product", "").Code)
		require.Regexp(t, `100005 +missing +product.*\n\nAccepted 1.\n$`, r.MustRun("discrepancies", "accept", "--product", "100005"))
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
		require.Regexp(t, `100007 +emptied +images( +removed .*\n)+\nDismissed 1.\n$`, r.MustRun("discrepancies", "dismiss", "--kind", "emptied"))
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
		require.Equal(t, "the export has 30 products, and 38 were expected", short.Error)
		require.Empty(t, r.discrepancies())
		require.Equal(t, 8, r.reconcile(0, "--expect-count", "30").Discrepancies)

		refused := r.Run("discrepancies", "accept", "--all")
		require.Equal(t, 1, refused.Code)
		require.Contains(t, refused.Stderr, "delete 8 of 38 products")
		require.Len(t, r.differences(), 8)
		require.Regexp(t, `"accepted": 8,\s+"skipped": 0,`, r.MustRun("discrepancies", "accept", "--all", "--force", "--json"))
	})
}

func TestEmptyOrBrokenExportProvesNoAbsence(t *testing.T) {
	t.Parallel()
	r := newReconcileRig(t)

	r.answerExport(http.StatusOK, `{"data":[],"errors":[]}`)
	empty := r.reconcile(1)
	require.EqualValues(t, "empty", empty.Ending)
	require.Equal(t, []string{"No product is reported missing, because the export is empty."}, empty.Notes)

	r.answerExport(http.StatusBadRequest, `{"errors":[{"status":"400","message":"exports are off"}]}`)
	require.Contains(t, r.reconcile(1).Error, "exports are off")

	r.answerExport(http.StatusOK, strings.Replace(r.rows(r.sim.IDs()[1:], nil), "[", "[{},", 1)) // a row that could be any product
	require.EqualValues(t, "maybe cut short", r.reconcile(1).Ending)
	require.EqualValues(t, "maybe cut short", r.reconcile(1, "--expect-count", "40").Ending)

	r.sim.Edit("100001", joorsim.Core)
	r.inventExport(func(w http.ResponseWriter, _ *http.Request, page int) bool {
		if page == 3 {
			_, _ = w.Write([]byte(`{"data":[{"id":}]}`))
		}
		return page == 3
	})
	broken := r.reconcile(1)
	require.EqualValues(t, "unfinished", broken.Ending)
	require.Contains(t, broken.Error, "page 3")
	require.Equal(t, 1, broken.Repaired)

	r.requireEqual()
	require.Empty(t, r.discrepancies())
}

func TestAPageThatBreaksOffIsReadAgainAndCountsOnce(t *testing.T) {
	t.Parallel()
	r := newRigOf(t, joorsim.Options{Products: 1200, PageSize: 1200, ProductSize: func(int) int { return 1000 }})
	r.sim.BreakExport(1)
	run := r.start("broken", `{}`)
	r.awaitRetry(run.GetID(), "cut short")
	require.Positive(t, r.count(`joor.export_batches`))
	r.sim.Tie("100001", joorsim.Core)
	r.sim.BreakExport(0)
	require.Equal(t, "1200 read, 1199 unchanged, 1 repaired, 0 created, 0 with discrepancies, 0 bad; export complete", r.finish(run).Headline())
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
