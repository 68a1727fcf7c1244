package e2e

import (
	"flag"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"joorsync/activities"
	"joorsync/internal/catalog"
	"joorsync/internal/testenv"
	"joorsync/workflows"
)

var (
	outageDeliveries = flag.Int("outage.deliveries", 150, "deliveries in TestALongOutageCostsLittle")
	outageWatch      = flag.Duration("outage.watch", 8*time.Second, "how long that test watches them wait")
)

// Temporal Cloud bills each try of an activity, and limits their rate.
func TestALongOutageCostsLittleHoweverManyDeliveriesWait(t *testing.T) {
	t.Parallel()
	stack := testenv.NewStack(t, testenv.Options{Proxies: true})
	serve := stack.Serve()
	r := route{stack, t, serve.WebhookURL}
	r.deliver("before", deleteBody(0))
	stack.MirrorProxy.Cut()
	stack.InboxProxy.Cut() // by default the two are one database

	var senders errgroup.Group
	senders.SetLimit(4)
	for n := range *outageDeliveries {
		senders.Go(func() error {
			r.post(fmt.Sprint(n), eventBody("created", n+1, 1, `"core"`, `"name":"A"`))
			return nil
		})
	}
	require.NoError(t, senders.Wait())
	testenv.Eventually(t, func() error {
		run, err := stack.Temporal.DescribeWorkflowExecution(t.Context(), fmt.Sprint(*outageDeliveries-1), "")
		if err == nil && len(run.GetPendingActivities()) == 0 {
			return fmt.Errorf("the last delivery is not waiting yet: %v", run)
		}
		return err
	})

	before, began := failedTries(t, serve), time.Now()
	time.Sleep(*outageWatch)
	tries, watched := failedTries(t, serve)-before, time.Since(began)
	require.Positive(t, before)
	require.LessOrEqual(t, tries, 10+watched.Seconds()/5)

	stack.MirrorProxy.Restore()
	stack.InboxProxy.Restore()
	restored := time.Now()
	r.awaitValue(fmt.Sprint(*outageDeliveries), `SELECT count(*) FROM joor.products`)
	t.Logf("%d deliveries cost %.0f tries in %s, and were all applied %s after the outage",
		*outageDeliveries, tries, watched.Round(time.Second), time.Since(restored).Round(time.Second))

	var caughtUp activities.CaughtUp
	require.NoError(t, stack.Temporal.GetWorkflow(t.Context(), workflows.SystemID("catch-up"), "").Get(t.Context(), &caughtUp))
	require.Greater(t, caughtUp.Applied, *outageDeliveries/2, "most are applied in batches")
	result, err := r.await(fmt.Sprint(min(*outageDeliveries-1, 500)))
	require.NoError(t, err)
	require.Equal(t, catalog.Result{Outcome: catalog.OutcomeApplied, Event: "product.created", ProductID: result.ProductID, Applied: []string{"core"}}, result)
}

// failedTries counts the tries of ApplyToMirror that have failed in a process, first tries aside.
func failedTries(t *testing.T, p *testenv.Process) (tries float64) {
	resp, err := http.Get(p.AdminURL + "/metrics")
	require.NoError(t, err)
	defer resp.Body.Close()
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(resp.Body)
	require.NoError(t, err)
	for _, series := range families["temporal_activity_execution_failed_total"].GetMetric() {
		if strings.Contains(series.String(), "ApplyToMirror") {
			tries += series.GetCounter().GetValue()
		}
	}
	return tries
}
