package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"

	"joorsync/internal/joorsim"
	"joorsync/internal/testenv"
)

// outage is a joorsync behind proxies, and the brand that sends to it.
type outage struct {
	*testenv.Stack
	t       *testing.T
	serve   *testenv.Process
	catalog *joorsim.Catalog
}

func newOutage(t *testing.T) *outage {
	s := testenv.NewStack(t, testenv.Options{Proxies: true})
	return &outage{Stack: s, t: t, serve: s.Process("serve"), catalog: joorsim.NewCatalog(1, 0, nil)}
}

// Each outage strikes twice: before the very first start, and while joorsync runs.
func TestOutage(t *testing.T) {
	t.Parallel()
	cases := map[string]struct {
		begin  func(*outage)
		status int
	}{
		"TemporalDown":          {func(o *outage) { o.TemporalProxy.Cut() }, http.StatusOK},
		"TemporalFrozen":        {func(o *outage) { o.TemporalProxy.Freeze() }, http.StatusOK},
		"MirrorDown":            {func(o *outage) { o.MirrorProxy.Cut() }, http.StatusOK},
		"AllPostgresDown":       {func(o *outage) { o.MirrorProxy.Cut(); o.InboxProxy.Cut() }, http.StatusOK},
		"AllPostgresFrozen":     {func(o *outage) { o.MirrorProxy.Freeze(); o.InboxProxy.Freeze() }, http.StatusOK},
		"TemporalAndMirrorDown": {func(o *outage) { o.TemporalProxy.Cut(); o.MirrorProxy.Cut() }, http.StatusOK},
		"BothStoresDown":        {func(o *outage) { o.TemporalProxy.Cut(); o.InboxProxy.Cut() }, http.StatusServiceUnavailable},
		"BothStoresFrozen":      {func(o *outage) { o.TemporalProxy.Freeze(); o.InboxProxy.Freeze() }, http.StatusServiceUnavailable},
	}
	// The cases mostly wait, so they all run at once, whatever -parallel says.
	var running sync.WaitGroup
	defer running.Wait()
	for name, c := range cases {
		running.Go(func() {
			t.Run(name, func(t *testing.T) {
				o := newOutage(t)
				c.begin(o)
				o.serve.Start()
				o.endure(c.status)
				c.begin(o)
				o.endure(c.status)
			})
		})
	}
}

func TestOutageOfOneLockedRowDelaysThatProductAlone(t *testing.T) {
	t.Parallel()
	o := newOutage(t)
	o.serve.Start()
	o.awaitReadiness(http.StatusOK)
	locked, free := o.catalog.Create(), o.catalog.Create()
	o.post(http.StatusOK, locked, free)
	o.awaitApplied(locked, free)

	tx, err := o.DB.Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = tx.Rollback(t.Context()) }()
	_, err = tx.Exec(t.Context(), `SELECT FROM joor.products WHERE product_id = $1 FOR UPDATE`, locked.ProductID)
	require.NoError(t, err)

	var held []joorsim.Delivery
	for range 20 { // more than the pool has connections
		held = append(held, o.catalog.Edit(locked.ProductID, joorsim.SKUs))
	}
	passing := o.catalog.Edit(free.ProductID, joorsim.Core)
	o.post(http.StatusOK, append(held, passing)...)
	o.awaitWorkflows(passing)
	differences, err := o.catalog.Differences(t.Context(), o.DB, "default")
	require.NoError(t, err)
	require.Len(t, differences, 1)
	require.Equal(t, locked.ProductID, differences[0].ProductID)

	require.NoError(t, tx.Rollback(t.Context()))
	o.awaitApplied(held...)
}

// endure sends deliveries during an outage, ends it, and waits for the mirror.
func (o *outage) endure(status int) {
	o.t.Helper()
	o.awaitReadiness(status)
	deliveries := []joorsim.Delivery{o.catalog.Create()}
	if status == http.StatusOK { // a refusal may take its 4 s, so one is enough
		for range 8 {
			deliveries = append(deliveries, o.catalog.Edit(deliveries[0].ProductID, joorsim.SKUs))
		}
		require.Less(o.t, o.post(status, deliveries...), time.Second, "most deliveries waited out a timeout")
	} else {
		o.post(status, deliveries...)
	}

	for _, proxy := range []*testenv.Proxy{o.TemporalProxy, o.MirrorProxy, o.InboxProxy} {
		proxy.Restore()
	}
	if status != http.StatusOK {
		o.awaitReadiness(http.StatusOK)
		o.post(http.StatusOK, deliveries...) // JOOR's next attempt
	}
	o.awaitApplied(deliveries...)
}

// post makes one attempt at each delivery under JOOR's timeouts, and returns the median answer time.
func (o *outage) post(status int, deliveries ...joorsim.Delivery) time.Duration {
	o.t.Helper()
	var times []time.Duration
	for _, d := range deliveries {
		answer := joorsim.Post(o.t.Context(), o.serve.WebhookURL, d)
		require.Equal(o.t, status, answer.Status, answer.Text)
		times = append(times, answer.Took)
	}
	slices.Sort(times)
	return times[len(times)/2]
}

func (o *outage) awaitReadiness(status int) {
	o.t.Helper()
	testenv.Eventually(o.t, func() error {
		resp, err := http.Get(o.serve.URL + "/readyz")
		require.NoError(o.t, err)
		defer resp.Body.Close()
		if resp.StatusCode != status {
			return fmt.Errorf("/readyz answers %s", resp.Status)
		}
		return nil
	})
}

// awaitWorkflows waits until each delivery has a workflow under its own ID that has completed.
func (o *outage) awaitWorkflows(deliveries ...joorsim.Delivery) {
	o.t.Helper()
	for _, d := range deliveries {
		testenv.Eventually(o.t, func() error {
			workflow, err := o.Temporal.DescribeWorkflow(o.t.Context(), d.ID, "")
			if err == nil && workflow.Status != enums.WORKFLOW_EXECUTION_STATUS_COMPLETED {
				return fmt.Errorf("workflow %s is %s", d.ID, workflow.Status)
			}
			return err
		})
	}
}

func (o *outage) awaitApplied(deliveries ...joorsim.Delivery) {
	o.t.Helper()
	o.awaitWorkflows(deliveries...)
	differences, err := o.catalog.Differences(o.t.Context(), o.DB, "default")
	require.NoError(o.t, err)
	require.Empty(o.t, differences)
}
