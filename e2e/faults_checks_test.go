package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"

	"joorsync/internal/joorsim"
	"joorsync/internal/testenv"
)

// awaitNoneLeft waits for a count to reach zero, however long that takes, as
// long as it makes a new low within each span of patience.
func awaitNoneLeft(t *testing.T, what string, patience time.Duration, left func() ([]string, error)) {
	t.Helper()
	for lowest, progressed := math.MaxInt, time.Now(); ; {
		began := time.Now()
		items, err := left()
		if err == nil && len(items) == 0 {
			return
		}
		if err == nil && len(items) < lowest { // a busy server may fail to list, which is no progress
			lowest, progressed = len(items), time.Now()
		}
		if time.Since(progressed) > patience {
			require.FailNow(t, fmt.Sprintf("%d %s", len(items), what), "such as %q; last error: %v", items[:min(10, len(items))], err)
		}
		time.Sleep(min(max(250*time.Millisecond, 10*time.Since(began)), patience/4)) // leaves the machine to joorsync
	}
}

// acknowledged returns the IDs that got a 200, and requires that no answer was anything but that or 503.
func (r *faultRun) acknowledged() []string {
	ids := map[string]bool{}
	for _, a := range r.sim.Attempts() {
		require.Contains(r.t, []int{0, http.StatusOK, http.StatusServiceUnavailable}, a.Status, a.Text)
		if a.Accepted() {
			ids[a.ID] = true
		}
	}
	require.Greater(r.t, len(ids), *faultDeliveries/2, "too few deliveries got through for the run to prove anything")
	return slices.Sorted(maps.Keys(ids))
}

func (r *faultRun) awaitLedger(acknowledged []string) {
	awaitNoneLeft(r.t, "acknowledged deliveries are missing", testenv.Patience, func() ([]string, error) {
		rows, _ := r.DB.Query(r.t.Context(), `
			SELECT unnest($1::text[]) EXCEPT SELECT delivery_id FROM joor.deliveries WHERE outcome <> 'failed'`, acknowledged)
		return pgx.CollectRows(rows, pgx.RowTo[string])
	})
}

// awaitWorkflows waits until each acknowledged delivery has exactly one
// workflow, and until all work is over, on unacknowledged deliveries too.
func (r *faultRun) awaitWorkflows(acknowledged []string) {
	awaitNoneLeft(r.t, "inbox rows are pending", testenv.Patience, func() ([]string, error) {
		rows, _ := r.InboxDB.Query(r.t.Context(), `SELECT delivery_id FROM joor.inbox WHERE NOT started`)
		return pgx.CollectRows(rows, pgx.RowTo[string])
	})
	awaitNoneLeft(r.t, "deliveries lack a completed workflow", testenv.Patience, func() (left []string, _ error) {
		runs := map[string]int{}
		request := &workflowservice.ListWorkflowExecutionsRequest{Query: `WorkflowType = 'ApplyDelivery'`, PageSize: 1000}
		for more := true; more; more = len(request.NextPageToken) > 0 {
			page, err := r.Temporal.ListWorkflow(r.t.Context(), request)
			if err != nil {
				return nil, err
			}
			for _, run := range page.GetExecutions() {
				id := run.GetExecution().GetWorkflowId()
				runs[id]++
				require.Equal(r.t, 1, runs[id], "workflows of %s", id)
				if run.GetStatus() != enums.WORKFLOW_EXECUTION_STATUS_COMPLETED {
					left = append(left, id)
				}
			}
			request.NextPageToken = page.GetNextPageToken()
		}
		return append(left, slices.DeleteFunc(slices.Clone(acknowledged), func(id string) bool { return runs[id] > 0 })...), nil
	})
}

// requireMirrorFollowsRule recomputes the mirror from the bodies that were sent,
// and returns it. The sender knows when each first arrived: after its first
// attempt began, and before its first 200. The ledger only places it in that span.
func (r *faultRun) requireMirrorFollowsRule() joorsim.Snapshot {
	sent, began, accepted := map[string]joorsim.Delivery{}, map[string]time.Time{}, map[string]time.Time{}
	for _, a := range r.sim.Attempts() {
		sent[a.ID] = a.Delivery
		if first, ok := began[a.ID]; !ok || a.Began.Before(first) {
			began[a.ID] = a.Began
		}
		if first, ok := accepted[a.ID]; a.Accepted() && (!ok || a.At.Before(first)) {
			accepted[a.ID] = a.At
		}
	}
	rows, _ := r.DB.Query(r.t.Context(), `SELECT delivery_id, received_at FROM joor.deliveries`)
	arrivals, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (a joorsim.Arrival, err error) {
		err = row.Scan(&a.ID, &a.At)
		require.Equal(r.t, a.ID, sent[a.ID].ID, "a delivery that was never sent")
		require.WithinRange(r.t, a.At, began[a.ID].Truncate(time.Microsecond), cmp.Or(accepted[a.ID], time.Now()), "the arrival of %s", a.ID)
		a.Delivery = sent[a.ID]
		return a, err
	})
	require.NoError(r.t, err)
	mirror, err := joorsim.ReadMirror(r.t.Context(), r.DB, "default")
	require.NoError(r.t, err)
	require.Empty(r.t, joorsim.Compare(joorsim.ByMirrorRule(arrivals), mirror))
	return mirror
}

// countLedgerWrites keeps a trace of every write, since the ledger's primary
// key would hide a second apply that replaced the first one's row.
func (r *faultRun) countLedgerWrites() {
	_, err := r.DB.Exec(r.t.Context(), `
		CREATE TABLE ledger_writes (delivery_id text);
		CREATE FUNCTION trace() RETURNS trigger LANGUAGE plpgsql AS
			'BEGIN INSERT INTO public.ledger_writes VALUES (NEW.delivery_id); RETURN NULL; END';
		CREATE TRIGGER trace AFTER INSERT OR UPDATE OF outcome, applied_at ON joor.ledger FOR EACH ROW EXECUTE FUNCTION trace()`)
	require.NoError(r.t, err)
}

func (r *faultRun) requireNothingAppliedTwice() {
	var deliveries, writes int
	var overChanged []string
	require.NoError(r.t, r.DB.QueryRow(r.t.Context(), `
		SELECT (SELECT count(*) FROM joor.deliveries), (SELECT count(*) FROM ledger_writes), ARRAY(
			SELECT product_id FROM joor.changes
			EXCEPT ALL SELECT product_id FROM joor.deliveries WHERE outcome = 'applied'
			EXCEPT ALL SELECT product_id FROM joor.deliveries WHERE result->>'warnings' LIKE '%settled again%')`,
	).Scan(&deliveries, &writes, &overChanged))
	require.Equal(r.t, deliveries, writes, "writes to the ledger")
	require.Empty(r.t, overChanged, "products with more changes than applied deliveries")
}

func (r *faultRun) report(acknowledged, products int) {
	var viaInbox, settledAgain int
	require.NoError(r.t, r.DB.QueryRow(r.t.Context(), `SELECT count(*) FROM joor.deliveries WHERE result->>'warnings' LIKE '%settled again%'`).Scan(&settledAgain))
	r.t.Logf("%d times a repeat was applied before its first copy, and a product had to be settled again", settledAgain)
	require.NoError(r.t, r.InboxDB.QueryRow(r.t.Context(), `SELECT count(*) FROM joor.inbox`).Scan(&viaInbox))
	require.Positive(r.t, viaInbox, "the faults never drove a delivery into the inbox")
	statuses, slowest := map[int]int{}, time.Duration(0)
	for _, a := range r.sim.Attempts() {
		statuses[a.Status]++
		slowest = max(slowest, a.Took)
	}
	stats := r.sim.Stats()
	r.t.Logf("seed %d, %d faults: %d deliveries, %d acknowledged (%d through the inbox), %d expired, %d live products",
		*faultSeed, *faultCount, stats.Sent, acknowledged, viaInbox, stats.Expired, products)
	r.t.Logf("%d attempts: %d got 200, %d got 503, %d got no answer; the slowest took %s",
		stats.Attempts, statuses[http.StatusOK], statuses[http.StatusServiceUnavailable], statuses[0], slowest.Round(time.Millisecond))
}
