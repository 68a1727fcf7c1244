package e2e

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"

	"joorsync/internal/joorsim"
	"joorsync/internal/testenv"
)

// TestTemporalUI does what docs/temporal-ui.md tells an operator to do.
func TestTemporalUI(t *testing.T) {
	t.Parallel()
	program := findBrowser(t)
	sim := joorsim.New(joorsim.Options{Seed: 1, Products: 12})
	t.Cleanup(sim.Close)
	stack := testenv.NewStack(t, testenv.Options{TemporalUI: true, Env: sim.Env()})
	s := inspection{stack, stack.Serve()}
	awaitWorkflows := func(t *testing.T, query string, want int64) {
		testenv.Eventually(t, func() error {
			found, err := s.Temporal.CountWorkflow(t.Context(), &workflowservice.CountWorkflowExecutionsRequest{Query: query})
			if err == nil && found.GetCount() < want {
				err = fmt.Errorf("%d workflows match %s", found.GetCount(), query)
			}
			return err
		})
	}
	awaitWorkflows(t, `WorkflowType="Reconcile" AND ExecutionStatus="Completed"`, 1) // the first backfill

	late, newer := sim.Edit("100001", joorsim.Core, joorsim.SKUs), sim.Edit("100001", joorsim.SKUs)
	images, other := sim.Edit("100001", joorsim.Images, joorsim.Collections), sim.Edit("100002", joorsim.Core)
	for _, d := range []joorsim.Delivery{newer, late, images, other} {
		s.send(t, d.ID, string(d.Body))
	}
	s.send(t, "odd/1", inspectEvent("created", "*a*_[b](x)<i>", 1, `"core"`, `"name":"Belt"`))
	awaitWorkflows(t, `WorkflowType="ApplyDelivery" AND ExecutionStatus="Completed"`, 5)

	explain := func(productID string) inspectedLinks {
		cmd := s.Command("explain", productID, "--json")
		cmd.Env = append(cmd.Env, "JOORSYNC_TEMPORAL_UI_URL="+s.Namespace.UIURL)
		return inspectLinks(t, testenv.Finish(t, cmd).Stdout)
	}
	const (
		rows   = `[data-testid=workflows-summary-configurable-table-row]`
		result = `[data-testid=input-and-result]`
	)
	list := s.Namespace.UIURL + "/namespaces/" + s.Namespace.Name + "/workflows"
	b := startBrowser(t, program)
	summary := func(t *testing.T, want string) {
		b.do(t, chromedp.Click(`//a[normalize-space()="User Metadata"]`))
		b.await(t, `#user-metadata-summary`, want)
		b.screenshot(t, "summary")
	}

	t.Run("find a delivery by its ID", func(t *testing.T) {
		b.do(t, chromedp.Navigate(list))
		b.await(t, rows, late.ID, other.ID)
		b.screenshot(t, "list")
		b.do(t, chromedp.Click(chromedp.CSS(`[data-testid=toggle-manual-query]`)),
			chromedp.SendKeys(chromedp.CSS(`#query`), `WorkflowId="`+late.ID+`"`+kb.Enter))
		b.await(t, "main", "1 Workflow")
		require.NotContains(t, b.await(t, rows, late.ID), other.ID)
		b.do(t, chromedp.Click(`//a[normalize-space()="`+late.ID+`"]`))
		b.await(t, result, `"outcome": "applied"`, `"part": "prices"`, "is older than")
		b.screenshot(t, "delivery")
		summary(t, "product.updated 100001 (core, skus)")
	})

	t.Run("find a product's history", func(t *testing.T) {
		b.do(t, chromedp.Navigate(explain("100001").HistoryURL))
		require.NotContains(t, b.await(t, rows, late.ID, newer.ID, images.ID), other.ID)
		b.screenshot(t, "history")
	})

	t.Run("follow explain's link to an export", func(t *testing.T) {
		b.do(t, chromedp.Navigate(explain("100003").Parts[0].SetBy.URL))
		b.await(t, result, `"created": 12`)
		summary(t, "Reconcile default")
	})

	t.Run("a summary shows JOOR's text as text", func(t *testing.T) {
		b.do(t, chromedp.Navigate(explain("*a*_[b](x)<i>").Parts[0].SetBy.URL))
		b.await(t, result, `"delivery_id": "odd/1"`)
		summary(t, "product.created *a*_[b](x)<i> (core)")
	})

	t.Run("start Reconcile by hand and read its result", func(t *testing.T) {
		sim.Edit("100004", joorsim.SKUs) // never delivered
		b.do(t, chromedp.Navigate(list), chromedp.Click(`//a[normalize-space()="Start Workflow"]`),
			chromedp.SendKeys(chromedp.CSS(`#workflowId`), "by-hand"),
			chromedp.SendKeys(chromedp.CSS(`#taskQueue`), "joorsync"),
			chromedp.SendKeys(chromedp.CSS(`#workflowType`), "Reconcile"),
			chromedp.SendKeys(chromedp.CSS(`.cm-content`), `{"account": "default"}`),
			chromedp.Blur(chromedp.CSS(`.cm-content`)))
		b.await(t, "main", "Task Queue is Active", `{ "account": "default" }`) // both move the button
		b.screenshot(t, "start")
		b.do(t, chromedp.Click(chromedp.CSS(`[data-testid=start-workflow-button]`)))
		awaitWorkflows(t, `WorkflowId="by-hand" AND ExecutionStatus="Completed"`, 1)
		b.do(t, chromedp.Navigate(list+"/by-hand"))
		b.await(t, result, `{ "account": "default" }`, `"read": 12`, `"repaired": 1`)
		b.screenshot(t, "reconcile")
		audit, err := sim.Audit(t.Context(), s.DB, "default")
		require.NoError(t, err)
		require.Equal(t, 12, audit.Equal)
	})
}
