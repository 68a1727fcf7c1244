package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"joorsync/internal/reconcile"
	"joorsync/workflows"
)

func TestHandTypedInputsNameTheirMistakes(t *testing.T) {
	t.Parallel()
	r := newReconcileRig(t)
	for _, id := range r.sim.IDs()[:8] {
		r.sim.Delete(id)
	}
	r.reconcile(0, "--expect-count", fmt.Sprint(reconcileProducts-8))

	type mistake struct{ workflow, input, says string }
	mistakes := []mistake{
		{"Reconcile", `{"dry_run": "true"}`, `"dry_run" must be true or false, not a string`},
		{"Reconcile", `{"product_ids": "100001"}`, `"product_ids" must be a list, not a string`},
		{"Reconcile", `{"product_ids": [100001]}`, `each entry of "product_ids" must be a string in double quotes, not a number`},
		{"Reconcile", `{"expect_count": 1.5}`, `"expect_count" must be a whole number`},
		{"Reconcile", `{"expect_count": -1}`, `"expect_count" cannot be negative`},
		{"AcceptDiscrepancies", `{"all": true, "--force": true}`, `the input has no field "--force"`},
		{"AcceptDiscrepancies", `{"all": true}`, `add "force": true`},
		{"DismissDiscrepancies", `{"all": true, "by": "a\nb"}`, `"by" must be one line`},
		{"Prune", `{"dry_run": true}`, `takes no input`},
		{"DrainInbox", `{"dry_run": true}`, `takes no input`},
		{"ApplyDelivery", `{"delivery_id": "a", "received_at": "2026-03-01T00:00:00Z"}`, `the input has no usable "account"`},
		{"ApplyDelivery", `{"account": "default", "delivery_id": "a", "received_at": "2026-03-01T00:00:00Z", "bdy": "{}"}`, `the input has no field "bdy"`},
		{"ApplyDelivery", `{"account": "default", "delivery_id": "a", "body": {"event": "ping"}}`, `"body" must be a string`},
	}
	for workflow, rest := range map[string]string{
		"MonitorSubscription": "", "RecoverSubscription": "", "Reconcile": "",
		"AcceptDiscrepancies": `, "all": true`, "DismissDiscrepancies": `, "all": true`, "ReopenDiscrepancies": `, "all": true`,
	} {
		for input, says := range map[string]string{
			`{"acount": "outlet"` + rest + `}`:            `the input has no field "acount": it takes account`,
			`{"Account": "outlet"` + rest + `}`:           `the input has no field "Account"`,
			`{"account": "Outlet"` + rest + `}`:           `account name "Outlet": use 1 to 40 lower-case`,
			`{"account": ["outlet"]` + rest + `}`:         `"account" must be a string in double quotes, not a list`,
			`{"account": "a", "account": ""` + rest + `}`: `the input has "account" twice`,
			`"outlet"`: `the input must be an object, not a string`,
			`null`:     `the input must be an object, not null`,
		} {
			mistakes = append(mistakes, mistake{workflow, input, says})
		}
	}
	mistakes = append(mistakes, mistake{"RecoverSubscription", `{"account": "nobody"}`, `no account "nobody" (see joorsync account list) (type: FinalFailure`})

	runs := make([]client.WorkflowRun, len(mistakes))
	for i, m := range mistakes {
		runs[i] = r.startAny(m.workflow, fmt.Sprint("typed ", i), m.input)
	}
	for i, m := range mistakes {
		t.Run(m.workflow+" "+m.input, func(t *testing.T) {
			err := runs[i].Get(t.Context(), nil)
			require.ErrorContains(t, err, m.says)
			require.NotContains(t, err.Error(), " --")
		})
	}

	t.Run("the command speaks of its flags", func(t *testing.T) {
		refusal := r.Run("discrepancies", "accept", "--all").Stderr
		require.Contains(t, refusal, "add --force")
		require.NotContains(t, refusal, `"force"`)
		require.Contains(t, r.Run("discrepancies", "dismiss", "--all", "--by", "a\nb").Stderr, "--by must be one line")
	})

	t.Run("no input at all means the default account, and decides nothing", func(t *testing.T) {
		without := func(workflow string, result any) error {
			run, err := r.Temporal.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{TaskQueue: workflows.TaskQueue}, workflow)
			require.NoError(t, err)
			return run.Get(t.Context(), result)
		}
		var result reconcile.Result
		require.NoError(t, without("Reconcile", &result))
		require.Equal(t, "default", result.Account)
		require.NoError(t, without("Prune", nil))
		require.ErrorContains(t, without("AcceptDiscrepancies", nil), `or else "all": true`)
	})
}
