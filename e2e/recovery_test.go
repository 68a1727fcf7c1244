package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"joorsync/internal/joorsim"
	"joorsync/internal/store/mirror"
	"joorsync/internal/store/runs"
	"joorsync/internal/subscription"
	"joorsync/internal/testenv"
	"joorsync/workflows"
)

// recoveryRig is joorsync serve with a simulator for JOOR.
type recoveryRig struct {
	*testenv.Stack
	sim    *joorsim.Sim
	serve  *testenv.Process
	mirror *mirror.Store
}

// newRecoveryRig returns once the first backfill is done.
func newRecoveryRig(t *testing.T, options joorsim.Options, more map[string]string) recoveryRig {
	t.Helper()
	options.Products = 12
	sim := joorsim.New(options)
	t.Cleanup(sim.Close)
	env := sim.Env()
	env["JOORSYNC_MONITOR_INTERVAL"], env["JOORSYNC_CREDIT_BUDGET"] = "1s", "300"
	maps.Copy(env, more)
	stack := testenv.NewStack(t, testenv.Options{Env: env})
	r := recoveryRig{Stack: stack, sim: sim, serve: stack.Process("serve"), mirror: testenv.MirrorAt(t, stack.DatabaseURL)}
	if _, chosen := more["JOORSYNC_PUBLIC_URL"]; !chosen {
		r.serve.Env = append(r.serve.Env, "JOORSYNC_PUBLIC_URL="+r.serve.URL)
	}
	r.serve.Start()
	sim.DeliverTo(r.serve.WebhookURL)
	r.awaitEqual(t)
	require.NoError(t, r.Temporal.GetWorkflow(t.Context(), "joorsync:reconcile/default", "").Get(t.Context(), nil))
	return r
}

func (r recoveryRig) awaitEqual(t *testing.T) {
	t.Helper()
	testenv.Eventually(t, func() error {
		wrong, err := r.sim.Differences(t.Context(), r.DB, "default")
		if len(wrong) > 0 {
			return fmt.Errorf("the mirror differs: %v", wrong)
		}
		return err
	})
}

func (r recoveryRig) awaitSubscription(t *testing.T, holds func(subscription.Subscription) bool) (known subscription.Subscription) {
	t.Helper()
	testenv.Eventually(t, func() (err error) {
		if known, err = r.mirror.Subscriptions.Get(t.Context(), "default"); err == nil && !holds(known) {
			return fmt.Errorf("the subscription is %+v", known)
		}
		return err
	})
	return known
}

func (r recoveryRig) awaitBlocked(t *testing.T, reason string) {
	t.Helper()
	r.awaitSubscription(t, func(s subscription.Subscription) bool { return strings.Contains(s.BlockedBy, reason) })
}

// awaitChecks waits until the monitor has run some more times.
func (r recoveryRig) awaitChecks(t *testing.T, n int) {
	t.Helper()
	last := r.awaitSubscription(t, func(s subscription.Subscription) bool { return s.CheckedAt != nil })
	for range n {
		last = r.awaitSubscription(t, func(s subscription.Subscription) bool { return s.CheckedAt.After(*last.CheckedAt) })
	}
}

// awaitCovered waits for a complete reconciliation that began after the last sign of a loss.
func (r recoveryRig) awaitCovered(t *testing.T) {
	t.Helper()
	r.awaitSubscription(t, func(s subscription.Subscription) bool {
		last, err := r.mirror.Runs.Last(t.Context(), "default", runs.WithoutFiles)
		require.NoError(t, err)
		return s.ResyncWantedAt != nil && last.Complete != nil && last.Complete.BeganAt.After(*s.ResyncWantedAt)
	})
}

// suspendWith suspends the subscription with edits to some products waiting.
func (r recoveryRig) suspendWith(t *testing.T, edits int) (backlog []joorsim.Delivery) {
	t.Helper()
	// No resume may get through before the backlog is there.
	piled := make(chan struct{})
	r.sim.Intercept(func(http.ResponseWriter, *http.Request) bool { <-piled; return false })
	defer close(piled)
	r.sim.Suspend()
	for _, id := range r.sim.IDs()[:edits] {
		backlog = append(backlog, r.sim.Edit(id, joorsim.SKUs))
	}
	r.sim.Send(backlog...)
	require.NoError(t, r.sim.Wait(t.Context()))
	return backlog
}

func (r recoveryRig) monitorSchedule(t *testing.T) client.ScheduleHandle {
	t.Helper()
	return r.Temporal.ScheduleClient().GetHandle(t.Context(), "joorsync:monitor/default")
}

func (r recoveryRig) recoverByHand(t *testing.T, input string) (result workflows.RecoverResult, err error) {
	t.Helper()
	run, err := r.Temporal.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{TaskQueue: "joorsync"}, "RecoverSubscription", json.RawMessage(input))
	require.NoError(t, err)
	err = run.Get(t.Context(), &result)
	return result, err
}

func TestSuspendedSubscriptionIsResumedAndCatchesUp(t *testing.T) {
	t.Parallel()
	r := newRecoveryRig(t, joorsim.Options{}, nil)

	backlog := r.suspendWith(t, 5)
	r.serve.AwaitLog("the subscription is not active")
	r.awaitEqual(t)
	known := r.awaitSubscription(t, func(s subscription.Subscription) bool { return s.State == "active" && s.ResumedAt != nil })
	require.Zero(t, known.CountRelapses())
	require.Equal(t, 1, r.sim.Stats().Calls.Resume)
	require.NoError(t, r.sim.Wait(t.Context()))
	require.Len(t, r.sim.Attempts(), len(backlog), "the backlog came as webhooks")

	// Suspended again so soon, it is resumed only after a back-off, and flagged.
	r.suspendWith(t, 1)
	again := r.awaitSubscription(t, func(s subscription.Subscription) bool { return s.ResumedAt.After(*known.ResumedAt) })
	require.GreaterOrEqual(t, again.ResumedAt.Sub(*known.ResumedAt).Seconds(), 5.0)
	require.Equal(t, 1, again.CountRelapses())
	r.awaitEqual(t)
}

func TestLongSuspensionEndsInAResync(t *testing.T) {
	t.Parallel()
	r := newRecoveryRig(t, joorsim.Options{ReplayLimit: 3}, nil)
	r.suspendWith(t, 6)
	r.awaitEqual(t)
	require.Equal(t, 6, r.sim.Stats().Abandoned)
	require.Empty(t, r.sim.Attempts(), "no webhook brought the edits")
}

func TestExpiredUpdateIsRepairedByOneReconciliation(t *testing.T) {
	t.Parallel()
	r := newRecoveryRig(t, joorsim.Options{}, nil)
	// The rolling count stays flat, as when one expiry drops out and one comes in.
	r.sim.Intercept(func(w http.ResponseWriter, req *http.Request) bool {
		isSubscription := strings.HasSuffix(r.sim.Env()["JOOR_SUBSCRIPTION_URL"], req.URL.Path)
		if isSubscription {
			_, _ = fmt.Fprint(w, `{"status":"active","stats":{"expired_24h":1}}`)
		}
		return isSubscription
	})
	r.awaitCovered(t)
	before := r.sim.Stats().Calls.Export

	lost := r.sim.Edit(r.sim.IDs()[0], joorsim.SKUs)
	r.sim.Lose(lost)
	r.awaitEqual(t)
	r.awaitCovered(t)
	r.awaitChecks(t, 2)
	require.Equal(t, before+2, r.sim.Stats().Calls.Export, "one run: a page and the empty one after it")
	record, err := r.mirror.Subscriptions.FailedDelivery(t.Context(), "default", lost.ID)
	require.NoError(t, err)
	require.True(t, record.Expired)
}

func TestBrokenIngressIsNotResumedInto(t *testing.T) {
	t.Parallel()
	r := newRecoveryRig(t, joorsim.Options{}, map[string]string{"JOOR_WEBHOOK_SECRET": ""})
	r.suspendWith(t, 3)
	r.awaitBlocked(t, "JOOR_WEBHOOK_SECRET")
	r.awaitChecks(t, 2)
	require.Zero(t, r.sim.Stats().Calls.Resume)

	r.serve.Stop()
	r.serve.Env = append(r.serve.Env, "JOOR_WEBHOOK_SECRET="+joorsim.Secret)
	r.serve.Start()
	r.awaitEqual(t)
	require.Zero(t, r.sim.Stats().Expired)
}

func TestPauseHoldsARecoveryAndSurvivesARestart(t *testing.T) {
	t.Parallel()
	r := newRecoveryRig(t, joorsim.Options{}, map[string]string{"JOORSYNC_PUBLIC_URL": ""})
	r.suspendWith(t, 3)
	r.awaitBlocked(t, "JOORSYNC_PUBLIC_URL is not set")
	require.NoError(t, r.monitorSchedule(t).Pause(t.Context(), client.SchedulePauseOptions{Note: "moving house"}))

	// The restart clears the way for the recovery that is waiting, and updates the schedule.
	r.serve.Stop()
	r.serve.Env = append(r.serve.Env, "JOORSYNC_PUBLIC_URL="+r.serve.URL, "JOORSYNC_MONITOR_INTERVAL=2s")
	r.serve.Start()
	r.awaitBlocked(t, "on hold")
	var described *client.ScheduleDescription
	testenv.Eventually(t, func() (err error) {
		if described, err = r.monitorSchedule(t).Describe(t.Context()); err == nil && described.Schedule.Spec.Intervals[0].Every.Seconds() != 2 {
			return errors.New("the schedule has its old interval")
		}
		return err
	})
	require.Equal(t, client.ScheduleState{Paused: true, Note: "moving house"}, *described.Schedule.State)
	require.Zero(t, r.sim.Stats().Calls.Resume)

	// A recovery started by hand goes ahead all the same.
	result, err := r.recoverByHand(t, `{"account": "default"}`)
	require.NoError(t, err)
	require.True(t, result.Resumed)
	require.False(t, result.ResyncAdvised)
	r.awaitEqual(t)
}

func TestRecoveryListsJOORsLatestFailedAttemptsWithTheirTimes(t *testing.T) {
	t.Parallel()
	r := newRecoveryRig(t, joorsim.Options{}, nil)
	began := time.Now()
	var last joorsim.Delivery
	for range 20 {
		last = r.sim.Edit(r.sim.IDs()[0], joorsim.SKUs)
		r.sim.Lose(last)
	}

	run, err := r.Temporal.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{TaskQueue: "joorsync"}, "RecoverSubscription")
	require.NoError(t, err)
	var result struct {
		Attempts struct {
			Failed int
			Latest []struct {
				DeliveryID string `json:"delivery_id"`
				HTTPStatus int    `json:"http_status"`
				At         time.Time
			}
		} `json:"failed_attempts"`
	}
	require.NoError(t, run.Get(t.Context(), &result))
	require.Equal(t, 80, result.Attempts.Failed)
	require.Len(t, result.Attempts.Latest, 50)
	require.Equal(t, last.ID, result.Attempts.Latest[0].DeliveryID)
	later := time.Now()
	for _, attempt := range result.Attempts.Latest {
		require.Equal(t, http.StatusBadGateway, attempt.HTTPStatus)
		require.WithinRange(t, attempt.At, began.Truncate(time.Second), later)
		later = attempt.At
	}
}

func TestLostReplyToAResumeEndsInAResync(t *testing.T) {
	t.Parallel()
	r := newRecoveryRig(t, joorsim.Options{ReplayLimit: 1}, nil)
	require.NoError(t, r.monitorSchedule(t).Pause(t.Context(), client.SchedulePauseOptions{}))
	r.suspendWith(t, 3)
	var cut atomic.Bool
	r.sim.Intercept(func(_ http.ResponseWriter, req *http.Request) bool {
		if req.Method == http.MethodPost && !cut.Swap(true) {
			same, _ := http.NewRequestWithContext(req.Context(), req.Method, "http://"+req.Host+req.RequestURI, nil)
			same.Header = req.Header
			if reply, err := http.DefaultClient.Do(same); err == nil {
				_ = reply.Body.Close()
			}
			panic(http.ErrAbortHandler)
		}
		return false
	})

	result, err := r.recoverByHand(t, `{}`)
	require.NoError(t, err)
	require.True(t, result.ResyncAdvised)
	r.awaitEqual(t)
	require.Equal(t, 1, r.sim.Stats().Calls.Resume)
}

func TestAccountWithOnlyAnExportIsBackfilledAndRewalked(t *testing.T) {
	t.Parallel()
	r := newRecoveryRig(t, joorsim.Options{PageSize: 4}, map[string]string{"JOOR_SUBSCRIPTION_URL": ""})

	// A first update without core leaves the product in doubt.
	id := r.sim.Create().ProductID
	r.sim.Send(r.sim.Edit(id, joorsim.Images))
	r.awaitEqual(t)
	require.Positive(t, r.sim.Stats().Calls.Rewalk)
	require.Zero(t, r.sim.Stats().Calls.Subscription)
	require.Equal(t, 1, strings.Count(r.serve.Logs(), "set JOOR_SUBSCRIPTION_URL"))
	require.NotNil(t, testenv.Schedule(t, r.Temporal.ScheduleClient().GetHandle(t.Context(), "joorsync:reconcile/default")))
}
