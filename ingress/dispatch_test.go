package ingress

import (
	"context"
	"log/slog"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
)

// testDispatcher is a dispatcher with the real limits on a simulated clock, so the times
// in these tests are exact on any machine.
type testDispatcher struct {
	*dispatcher
	temporal, inbox backend
}

const inboxTakes = 5 * time.Millisecond

func withDispatcher(t *testing.T, test func(t *testing.T, s *testDispatcher)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := new(testDispatcher)
		s.temporal.set(taking(30 * time.Millisecond))
		s.inbox.set(taking(inboxTakes))
		s.dispatcher = newDispatcher(Options{Starter: &s.temporal, Inbox: &s.inbox, Log: slog.New(slog.DiscardHandler)}, defaultLimits)
		test(t, s)
		time.Sleep(time.Hour)
		synctest.Wait()
		require.Zero(t, s.planner.starts)
		require.Zero(t, s.planner.deliveries.Load())
	})
}

// outcome has no path if the delivery was refused.
type outcome struct {
	via  path
	took time.Duration
}

func (s *testDispatcher) deliver() outcome {
	began := time.Now()
	via, _ := s.store(catalog.Delivery{ID: "d-1", ReceivedAt: began}, began.Add(defaultLimits.AnswerTime))
	return outcome{via, time.Since(began)}
}

// load has each sender deliver without a pause, and counts the outcomes.
func (s *testDispatcher) load(senders int, lasting time.Duration) map[outcome]int {
	var mu sync.Mutex
	var wg sync.WaitGroup
	outcomes := map[outcome]int{}
	end := time.Now().Add(lasting)
	for range senders {
		wg.Go(func() {
			for time.Now().Before(end) {
				o := s.deliver()
				mu.Lock()
				outcomes[o]++
				mu.Unlock()
			}
		})
	}
	wg.Wait()
	return outcomes
}

var (
	straightToTemporal = outcome{viaTemporal, 30 * time.Millisecond}
	straightToInbox    = outcome{viaInbox, inboxTakes}
	fellBackToInbox    = outcome{viaInbox, defaultLimits.slowStart + inboxTakes}
)

func TestASteadyStreamStaysOnTemporal(t *testing.T) {
	withDispatcher(t, func(t *testing.T, s *testDispatcher) {
		require.Equal(t, map[outcome]int{straightToTemporal: 800}, s.load(8, 3*time.Second))
		require.Zero(t, s.inbox.called())
	})
}

func TestASlowStartFallsBackAndIsNotCancelled(t *testing.T) {
	withDispatcher(t, func(t *testing.T, s *testDispatcher) {
		s.temporal.set(taking(time.Second))
		require.Equal(t, fellBackToInbox, s.deliver())
		s.temporal.set(taking(30 * time.Millisecond))
		require.Equal(t, straightToTemporal, s.deliver(), "one slow start moves no other delivery")
		time.Sleep(time.Second)
		require.Equal(t, s.inbox.deliveries()[0], s.temporal.deliveries()[1], "both paths get one arrival stamp")
	})
}

func TestASlowStartStillAnswersIfItIsFirst(t *testing.T) {
	withDispatcher(t, func(t *testing.T, s *testDispatcher) {
		s.temporal.set(taking(time.Second))
		for _, inbox := range []func(context.Context) error{frozen, failing} {
			s.inbox.set(inbox)
			require.Equal(t, outcome{viaTemporal, time.Second}, s.deliver())
		}
	})
}

func TestASlowStartMayUseAllTheTimeLeftForTheAnswer(t *testing.T) {
	withDispatcher(t, func(t *testing.T, s *testDispatcher) {
		s.inbox.set(failing)
		s.temporal.set(func(ctx context.Context) error { // takes 3 s, if the SDK lets it
			deadline, _ := ctx.Deadline()
			select {
			case <-time.After(3 * time.Second):
				return nil
			case <-time.After(time.Until(deadline) / 2):
				return context.DeadlineExceeded
			}
		})
		require.Equal(t, outcome{viaTemporal, 3 * time.Second}, s.deliver())
	})
}

func TestABurstGoesThroughTheInboxAndThenTemporalReturns(t *testing.T) {
	withDispatcher(t, func(t *testing.T, s *testDispatcher) {
		outcomes := s.load(64, time.Second)
		require.Len(t, outcomes, 2)
		require.Equal(t, maxStarts, outcomes[straightToTemporal])
		require.Greater(t, outcomes[straightToInbox], 10_000)
		time.Sleep(defaultLimits.burstHold)
		require.Equal(t, straightToTemporal, s.deliver())
	})
}

func TestAFrozenTemporalDelaysOnlyTheFirstFewAndIsFoundAgain(t *testing.T) {
	withDispatcher(t, func(t *testing.T, s *testDispatcher) {
		s.temporal.set(frozen)
		outcomes := s.load(2, 20*time.Second)
		require.Len(t, outcomes, 2)
		require.Equal(t, maxStarts, outcomes[fellBackToInbox])
		require.Greater(t, outcomes[straightToInbox], 7000)
		require.Less(t, s.temporal.called(), maxStarts+40, "it is probed twice a second at most")

		s.temporal.set(taking(30 * time.Millisecond))
		s.load(2, 8*time.Second) // a start from before the recovery takes up to 7 s to fail
		require.Equal(t, map[outcome]int{straightToTemporal: 200}, s.load(2, 3*time.Second))
	})
}

func TestAFailedStartGoesToTheInboxAtOnce(t *testing.T) {
	withDispatcher(t, func(t *testing.T, s *testDispatcher) {
		for _, temporal := range []func(context.Context) error{failing, func(context.Context) error { panic("a fault") }} {
			s.temporal.set(temporal)
			require.Equal(t, map[outcome]int{straightToInbox: 200}, s.load(1, time.Second))
		}
		require.LessOrEqual(t, s.temporal.called(), 4)
	})
}

func TestABurstWithoutAnInboxGoesToTemporalAnyway(t *testing.T) {
	for name, inbox := range map[string]func(context.Context) error{"failing": failing, "frozen": frozen} {
		t.Run(name, func(t *testing.T) {
			withDispatcher(t, func(t *testing.T, s *testDispatcher) {
				s.inbox.set(inbox)
				outcomes := s.load(64, 5*time.Second)
				for o := range outcomes {
					require.Equal(t, viaTemporal, o.via)
					require.LessOrEqual(t, o.took, defaultLimits.slowPut+straightToTemporal.took)
				}
				require.Greater(t, outcomes[straightToTemporal], 2000)
			})
		})
	}
}

func TestWithBothGoneTheRefusalComesWithinFourSeconds(t *testing.T) {
	withDispatcher(t, func(t *testing.T, s *testDispatcher) {
		ignoresDeadline := taking(time.Minute)
		for _, behaviour := range []func(context.Context) error{frozen, ignoresDeadline, failing} {
			s.temporal.set(behaviour)
			s.inbox.set(behaviour)
			for range 3 {
				o := s.deliver()
				require.Empty(t, o.via)
				require.Less(t, o.took, 4*time.Second)
			}
		}
		s.temporal.set(taking(30 * time.Millisecond))
		require.Equal(t, straightToTemporal, s.deliver(), "the first delivery after the outage is taken")
	})
}
