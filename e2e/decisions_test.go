package e2e

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"joorsync/internal/joorsim"
)

func TestDecisions(t *testing.T) {
	t.Parallel()
	r := newReconcileRig(t)
	r.sim.Clear("100001", joorsim.Images)
	r.sim.Delete("100002")
	r.reconcile(0)
	both := []string{"100001 emptied", "100002 missing"}

	t.Run("a dismissal can be listed and undone", func(t *testing.T) {
		r.t = t
		require.Regexp(t, `100001 +emptied +images +(removed .*images.example.*\s+)+Dry run.* dismiss 1`, r.MustRun("discrepancies", "dismiss", "--kind", "emptied", "--dry-run"))
		require.Equal(t, both, r.discrepancies())
		r.MustRun("discrepancies", "dismiss", "--product", "100001", "--by", "merchandising")
		r.reconcile(0)
		require.Equal(t, both[1:], r.discrepancies())
		require.Regexp(t, `100001 +emptied +images +\S+ by merchandising`, r.MustRun("discrepancies", "list", "--dismissed"))
		require.Regexp(t, `(?s)Dismissed discrepancies.*by merchandising +images +emptied.*dismissed by merchandising`, r.MustRun("explain", "100001"))

		require.Contains(t, r.MustRun("discrepancies", "reopen", "--all"), "Reopened 1.")
		require.Equal(t, both, r.discrepancies())
		require.Equal(t, "No dismissed discrepancy matches.\n", r.MustRun("discrepancies", "reopen", "--all"))
	})

	t.Run("each is a workflow that shows both values", func(t *testing.T) {
		r.t = t
		for _, c := range [][2]string{{"DismissDiscrepancies", "dismissed"}, {"ReopenDiscrepancies", "reopened"}, {"AcceptDiscrepancies", "accepted"}} {
			var result map[string]json.RawMessage
			require.NoError(t, r.startAny(c[0], "by hand "+c[1], `{"all": true, "by": "buying"}`).Get(t.Context(), &result))
			require.Equal(t, "2", string(result[c[1]]))
			require.Regexp(t, `"product_id":"100001".*"differences":\["removed .*"ours":"\[.*images.example.*"theirs":"\[\]"`, string(result["discrepancies"]))
		}
		r.requireEqual()
	})

	t.Run("explain calls a decision a decision", func(t *testing.T) {
		r.t = t
		require.Regexp(t, `(?s)images .* decision by hand accepted.*accepted by buying.*by decision by hand accepted`, r.MustRun("explain", "100001"))
		require.Regexp(t, `deleted \S+ by decision by hand accepted`, r.MustRun("explain", "100002"))
	})

	t.Run("each fails on an unknown account", func(t *testing.T) {
		r.t = t
		for _, run := range []client.WorkflowRun{
			r.startAny("AcceptDiscrepancies", "accept", `{"account": "nobody", "all": true}`),
			r.startAny("DismissDiscrepancies", "dismiss", `{"account": "nobody", "all": true}`),
			r.startAny("ReopenDiscrepancies", "reopen", `{"account": "nobody", "all": true}`),
		} {
			require.ErrorContains(t, run.Get(t.Context(), nil), `no account "nobody"`)
		}
	})
}
