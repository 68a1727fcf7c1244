package e2e

import (
	"flag"
	"fmt"
	"math"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"joorsync/internal/joorsim"
	"joorsync/internal/testenv"
)

var (
	healingSeed     = flag.Uint64("healing.seed", 1, "seed of TestHealingRun")
	healingProducts = flag.Int("healing.products", 400, "products in TestHealingRun")
	healingChanges  = flag.Float64("healing.changes", 1, "changes for each product in TestHealingRun")
)

const (
	healingBudget = 200
	// A run that has spent its credits does nothing for up to one window.
	healingPatience = 300*time.Second + testenv.Patience
)

type healingRun struct {
	*testenv.Stack
	t   *testing.T
	sim *joorsim.Sim
}

func TestHealingRun(t *testing.T) {
	t.Parallel()
	r := newHealingRun(t)
	start := r.sim.Snapshot()
	r.awaitRight() // the first backfill

	began := time.Now()
	r.sendChanges()
	sent := time.Now()
	r.awaitRight()
	healed := time.Now()
	r.awaitRest()

	audit, err := r.sim.Audit(t.Context(), r.DB, "default")
	require.NoError(t, err)
	require.Empty(t, audit.Wrong)
	stats := r.sim.Stats()
	require.LessOrEqual(t, stats.PeakCredits, healingBudget)
	require.Zero(t, stats.Throttled)

	t.Logf("seed %d, %d products: %d deliveries, %d attempts of which %d failed, %d repeats, %d expired",
		*healingSeed, *healingProducts, stats.Sent, stats.Attempts, stats.Failed, stats.Repeats, stats.Expired)
	t.Logf("joorsync: %d products equal, %d with an open discrepancy, %d wrong", audit.Equal, len(audit.Disputed), len(audit.Wrong))
	t.Logf("calls %+v; at most %d of %d credits in one window", stats.Calls, stats.PeakCredits, healingBudget)
	t.Logf("sending took %s, and healing %s more", sent.Sub(began).Round(time.Second), healed.Sub(sent).Round(time.Second))
	r.reportSampleRule(start)

	// Taking JOOR's side of every discrepancy leaves nothing wrong, so none was a false alarm.
	r.MustRun("discrepancies", "accept", "--all")
	differences, err := r.sim.Differences(t.Context(), r.DB, "default")
	require.NoError(t, err)
	require.Empty(t, differences)
}

func newHealingRun(t *testing.T) *healingRun {
	sim := joorsim.New(joorsim.Options{Seed: *healingSeed, Products: *healingProducts, ReplayLimit: math.MaxInt})
	t.Cleanup(sim.Close)
	env := sim.Env()
	env["JOORSYNC_CREDIT_BUDGET"] = strconv.Itoa(healingBudget)
	env["JOORSYNC_MONITOR_INTERVAL"] = fmt.Sprintf("%ds", max(2, *healingProducts/2000))
	s := testenv.NewStack(t, testenv.Options{Env: env})
	s.MustRun("migrate")
	serve := s.Process("serve")
	serve.Env = append(serve.Env, "JOORSYNC_PUBLIC_URL="+serve.URL)
	serve.Start()
	sim.DeliverTo(serve.WebhookURL)
	return &healingRun{Stack: s, t: t, sim: sim}
}

// sendChanges sends two halves. The first has lost deliveries and a suspension,
// and ends in a full reconciliation. The second must heal without counting on one.
func (r *healingRun) sendChanges() {
	r.sim.SetDisorder(joorsim.Disorder{Repeat: 0.1, Delay: 0.1, Fail: 0.1})
	half := int(float64(*healingProducts) * *healingChanges / 2)
	for i := range half {
		if i == half*9/10 {
			r.sim.Suspend()
		}
		if d := r.sim.RandomChange(); i%100 == 50 {
			r.sim.Lose(d)
		} else {
			r.sim.Send(d)
		}
	}
	require.NoError(r.t, r.sim.Wait(r.t.Context()))
	awaitNoneLeft(r.t, "subscription is still suspended", healingPatience, func() ([]string, error) {
		if stats := r.sim.Stats(); stats.Suspended || stats.Pending > 0 {
			return []string{fmt.Sprintf("%+v", stats)}, nil
		}
		return nil, nil
	})
	r.awaitRight()

	for range half {
		r.sim.Send(r.sim.RandomChange())
	}
	require.NoError(r.t, r.sim.Wait(r.t.Context()))
}

func (r *healingRun) awaitRight() {
	awaitNoneLeft(r.t, "products are wrong and have no discrepancy", healingPatience, func() (wrong []string, _ error) {
		audit, err := r.sim.Audit(r.t.Context(), r.DB, "default")
		for _, d := range audit.Wrong {
			wrong = append(wrong, d.String())
		}
		return wrong, err
	})
}

// awaitRest waits until nothing is in doubt, and then until two checks of the
// subscription have gone by with no call to the export: no re-walk repeats for ever.
func (r *healingRun) awaitRest() {
	awaitNoneLeft(r.t, "products stay in doubt", healingPatience, func() ([]string, error) {
		rows, _ := r.DB.Query(r.t.Context(), `SELECT product_id FROM joor.product_state WHERE doubt_at IS NOT NULL`)
		return pgx.CollectRows(rows, pgx.RowTo[string])
	})
	quietSince := r.sim.Stats().Calls
	awaitNoneLeft(r.t, "run goes on reading the export", healingPatience, func() ([]string, error) {
		calls := r.sim.Stats().Calls
		if calls.Export != quietSince.Export || calls.Rewalk != quietSince.Rewalk {
			quietSince = calls
		}
		if calls.Subscription <= quietSince.Subscription+2 {
			return []string{fmt.Sprintf("%+v", calls)}, nil
		}
		return nil, nil
	})
}

// reportSampleRule gives the same deliveries to JOOR's sample rule. No rule can
// apply a delivery that never came, so those products are counted apart.
func (r *healingRun) reportSampleRule(start joorsim.Snapshot) {
	attempts := r.sim.Attempts()
	lost := map[string]bool{}
	for _, a := range attempts {
		lost[a.ProductID] = lost[a.ProductID] || a.Expired
	}
	wrong := joorsim.Compare(r.sim.Snapshot(), joorsim.BySampleRule(start, attempts))
	fromDisorder := 0
	for _, d := range wrong {
		if !lost[d.ProductID] {
			fromDisorder++
		}
	}
	r.t.Logf("JOOR's sample rule: %d products wrong, %d of them though all their deliveries arrived", len(wrong), fromDisorder)
	require.Positive(r.t, fromDisorder, "the deliveries were too orderly to prove anything")
}
