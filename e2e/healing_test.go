package e2e

import (
	"flag"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"joorsync/internal/joorsim"
	"joorsync/internal/reconcile"
	"joorsync/internal/starter"
	"joorsync/internal/testenv"
	"joorsync/workflows"
)

var (
	healingSeed     = flag.Uint64("healing.seed", 1, "first seed of TestHealingRun")
	healingMixes    = flag.Uint64("healing.mixes", 8, "how many seeds TestHealingRun takes; eight in a row page in every way")
	healingProducts = flag.Int("healing.products", 400, "products in TestHealingRun")
	healingChanges  = flag.Float64("healing.changes", 1, "changes for each product in TestHealingRun")
)

const (
	healingBudget = 300
	// A run that has spent its credits does nothing for up to one window.
	healingPatience = 300*time.Second + testenv.Patience
)

type healingRun struct {
	*testenv.Stack
	t     *testing.T
	sim   *joorsim.Sim
	style joorsim.ExportStyle
	lag   time.Duration // as joorsync is told; an export that lags does so by less
}

func TestHealingRun(t *testing.T) {
	t.Parallel()
	for seed := *healingSeed; seed < *healingSeed+*healingMixes; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			newHealingRun(t, seed).heal()
		})
	}
}

func (r *healingRun) heal() {
	t, start := r.t, r.sim.Snapshot()
	r.awaitRight() // the first backfill

	began := time.Now()
	r.sendChanges()
	sent := time.Now()
	if r.style.Lag > 0 {
		r.reconcileInsideAndAfterTheLag()
	}
	r.awaitRight()
	healed := time.Now()
	r.awaitRest()

	audit := r.audit()
	require.Empty(t, audit.Wrong)
	if len(audit.Unexported) > 0 {
		require.Regexp(t, `does not carry.* `+strings.Join(slices.Sorted(slices.Values(r.style.Omit)), ", "), r.MustRun("status"))
	}
	wronged, err := r.sim.WrongRepairs(t.Context(), r.DB, "default")
	require.NoError(t, err)
	require.Empty(t, wronged, "right values were replaced")
	stats := r.sim.Stats()
	require.LessOrEqual(t, stats.PeakCredits, healingBudget)
	require.Zero(t, stats.Throttled+stats.TokenLeaks)

	t.Logf("export: %s", r.style)
	t.Logf("%d products: %d deliveries, %d attempts of which %d failed, %d repeats, %d expired",
		*healingProducts, stats.Sent, stats.Attempts, stats.Failed, stats.Repeats, stats.Expired)
	t.Logf("joorsync: %d products equal, %d with an open discrepancy, %d differ only in fields reported as not carried, %d wrong",
		audit.Equal, len(audit.Discrepancies), len(audit.Unexported), len(audit.Wrong))
	t.Logf("calls %+v; at most %d of %d credits in one window", stats.Calls, stats.PeakCredits, healingBudget)
	t.Logf("sending took %s, and healing %s more", sent.Sub(began).Round(time.Second), healed.Sub(sent).Round(time.Second))
	r.reportSampleRule(start)

	// Taking JOOR's side of every discrepancy leaves nothing wrong, so none was a false alarm.
	r.MustRun("discrepancies", "accept", "--all", "--force")
	audit = r.audit()
	require.Empty(t, append(audit.Wrong, audit.Discrepancies...))
	r.requirePartialIsNotComplete()
}

func newHealingRun(t *testing.T, seed uint64) *healingRun {
	r := &healingRun{t: t, lag: time.Duration(max(4, *healingProducts/1000)) * time.Second}
	r.style = joorsim.RandomExportStyle(seed, r.lag*3/4)
	r.sim = joorsim.New(joorsim.Options{
		Seed: seed, Products: *healingProducts, ReplayLimit: math.MaxInt, Export: r.style, PageSize: *healingProducts/4 + 20, Credits: 1000,
	})
	t.Cleanup(r.sim.Close)
	env := r.sim.Env()
	env["JOORSYNC_CREDIT_BUDGET"], env["JOORSYNC_EXPORT_LAG"] = strconv.Itoa(healingBudget), r.lag.String()
	env["JOORSYNC_MONITOR_INTERVAL"] = fmt.Sprintf("%ds", max(2, *healingProducts/2000))
	r.Stack = testenv.NewStack(t, testenv.Options{Env: env})
	r.MustRun("migrate")
	serve := r.Process("serve", linesToSet(r.Run("doctor").Stdout)...)
	serve.Env = append(serve.Env, "JOORSYNC_PUBLIC_URL="+serve.URL)
	serve.Start()
	r.sim.DeliverTo(serve.WebhookURL)
	return r
}

func (r *healingRun) audit() joorsim.Audit {
	audit, err := r.sim.Audit(r.t.Context(), r.DB, "default")
	require.NoError(r.t, err)
	return audit
}

// reconcile runs a full reconciliation, which may have to wait for credits.
func (r *healingRun) reconcile(dryRun bool) (result reconcile.Result) {
	run, err := starter.New(r.Temporal, r.Namespace.Name, slog.Default()).StartReconcile(r.t.Context(), workflows.ReconcileInput{Account: "default", DryRun: dryRun})
	require.NoError(r.t, err)
	require.NoError(r.t, run.Get(r.t.Context(), &result))
	return result
}

// reconcileInsideAndAfterTheLag stands in for two daily runs. The first meets the
// export at its stalest. The second is needed because a lagging row can agree with
// the wrong side of a tie.
func (r *healingRun) reconcileInsideAndAfterTheLag() {
	r.reconcile(false)
	time.Sleep(r.lag)
	require.Equal(r.t, reconcile.Complete, r.reconcile(false).Ending)
}

func (r *healingRun) requirePartialIsNotComplete() {
	r.style.StopAfter = *healingProducts * 9 / 10
	r.sim.SetExport(r.style)
	result := r.reconcile(true)
	require.Equal(r.t, reconcile.Partial, result.Ending)
	require.Zero(r.t, result.Kinds[reconcile.Missing])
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
	if r.style.Lag == 0 {
		r.awaitRight()
	}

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
		rows, _ := r.DB.Query(r.t.Context(), `SELECT product_id FROM joor.doubts`)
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
