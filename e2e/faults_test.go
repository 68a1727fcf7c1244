package e2e

import (
	"flag"
	"math/rand/v2"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/joorsim"
	"joorsync/internal/testenv"
)

var (
	faultSeed       = flag.Uint64("faults.seed", 1, "seed of TestFaultRun")
	faultDeliveries = flag.Int("faults.deliveries", 600, "deliveries in TestFaultRun")
	faultCount      = flag.Int("faults.count", 16, "faults in TestFaultRun; 16 is one of each kind")
)

// fault is one kind of trouble. Two with the same target never overlap.
type fault struct {
	name, target string
	begin        func() (mend func())
}

const everyTarget = "all"

func (f fault) clashes(other fault) bool {
	return f.target == other.target || f.target == everyTarget || other.target == everyTarget
}

// faultRun is two ingresses, two workers and one process that is both, on a
// PostgreSQL of their own that has a standby, with a proxy in front of every back end.
// It has two destinations.
type faultRun struct {
	*testenv.Stack
	t                  *testing.T
	rng                *rand.Rand
	sim                *joorsim.Sim
	ingresses, workers []*testenv.Process
	serve              *testenv.Process

	merged, everyChange *faultReceiver
}

func (r *faultRun) receivers() []*faultReceiver { return []*faultReceiver{r.merged, r.everyChange} }

func TestFaultRun(t *testing.T) {
	t.Parallel()
	r := newFaultRun(t)
	r.countLedgerWrites()
	reader := startFeedReader(t, r.DB)
	r.resumeAfterFailovers()

	began := time.Now()
	r.sendUnderFaults()
	require.NoError(t, r.sim.Wait(t.Context()))
	sent := time.Now()
	acknowledged := r.acknowledged()
	r.awaitLedger(acknowledged)
	applied := time.Now()
	r.awaitWorkflows(acknowledged)

	mirror := r.requireMirrorFollowsRule()
	r.requireNothingAppliedTwice()
	reader.requireRebuilt(mirror)
	r.report(len(acknowledged), len(mirror))
	t.Logf("sending took %s; all was in the mirror %s later, and every workflow was complete %s after that",
		sent.Sub(began).Round(time.Second), applied.Sub(sent).Round(time.Second), time.Since(applied).Round(time.Second))

	checked := time.Now()
	r.requireReceiversFollowed()
	t.Logf("the receivers took %s more", time.Since(checked).Round(time.Second))
}

func newFaultRun(t *testing.T) *faultRun {
	s := testenv.NewStack(t, testenv.Options{Proxies: true, PrivatePostgres: true, Env: withMasterKey()})
	r := &faultRun{Stack: s, t: t, rng: rand.New(rand.NewPCG(*faultSeed, 0)), serve: s.Serve()}
	s.Cluster.AddStandby()
	r.ingresses = []*testenv.Process{s.Start("ingress"), s.Start("ingress")}
	r.workers = []*testenv.Process{s.Start("worker"), s.Start("worker")}
	r.merged, r.everyChange = r.addFaultReceiver("merged", ""), r.addFaultReceiver("every-change", "every_change: true")

	r.sim = joorsim.New(joorsim.Options{Seed: *faultSeed, Products: *faultDeliveries/10 + 1, Speedup: 200, Connections: 32})
	t.Cleanup(r.sim.Close)
	r.sim.DeliverTo(r.ingresses[0].WebhookURL, r.ingresses[1].WebhookURL, r.serve.WebhookURL)
	r.sim.SetDisorder(joorsim.Disorder{Repeat: 0.1, Delay: 0.1})
	return r
}

func (r *faultRun) faults() []fault {
	kill := func(among ...*testenv.Process) func() func() {
		return func() func() {
			p := among[r.rng.IntN(len(among))]
			p.Kill()
			return p.Start
		}
	}
	disturb := func(how func(*testenv.Proxy), proxy *testenv.Proxy) func() func() {
		return func() func() { how(proxy); return proxy.Restore }
	}
	cut, freeze := (*testenv.Proxy).Cut, (*testenv.Proxy).Freeze
	delay := func(p *testenv.Proxy) { p.Delay(time.Duration(50+r.rng.IntN(400)) * time.Millisecond) }
	return []fault{
		{"kill an ingress", "ingress", kill(r.ingresses...)},
		{"kill a worker", "worker", kill(r.workers...)},
		{"kill serve", "serve", kill(r.serve)},
		{"freeze a worker", "worker", func() func() {
			p := r.workers[r.rng.IntN(len(r.workers))]
			p.Signal(syscall.SIGSTOP)
			return func() { p.Signal(syscall.SIGCONT) }
		}},
		{"crash PostgreSQL", "postgres", func() func() { r.CrashPostgres(); return r.StartPostgres }},
		{"fail over to the standby", "postgres", func() func() {
			r.Cluster.FailOver()
			r.Reconnect()
			return r.Cluster.AddStandby
		}},
		{"lead PostgreSQL's address to the standby", "postgres", func() func() { r.Cluster.LeadToStandby(); return r.Cluster.LeadToPrimary }},
		{"freeze Temporal", "temporal", disturb(freeze, r.TemporalProxy)},
		{"cut Temporal", "temporal", disturb(cut, r.TemporalProxy)},
		{"delay Temporal", "temporal", disturb(delay, r.TemporalProxy)},
		{"cut the mirror", "mirror", disturb(cut, r.MirrorProxy)},
		{"delay the mirror", "mirror", disturb(delay, r.MirrorProxy)},
		{"cut the inbox", "inbox", disturb(cut, r.InboxProxy)},
		{"freeze the inbox", "inbox", disturb(freeze, r.InboxProxy)},
		{"take the receivers down", "receivers", func() func() {
			r.merged.proxy.Cut()
			r.everyChange.proxy.Cut()
			return func() { r.merged.proxy.Restore(); r.everyChange.proxy.Restore() }
		}},
		// This one loses whatever an ingress has acknowledged from memory alone.
		{"cut both stores, then kill an ingress", everyTarget, func() func() {
			r.TemporalProxy.Cut()
			r.InboxProxy.Cut()
			return func() {
				restart := kill(r.ingresses...)()
				r.TemporalProxy.Restore()
				r.InboxProxy.Restore()
				restart()
			}
		}},
	}
}

// sendUnderFaults sends in rounds. Each round's fault strikes while requests
// are in flight, and one in three lasts through the next round as well.
func (r *faultRun) sendUnderFaults() {
	unpublished := r.sim.IDs()
	next := func() joorsim.Delivery {
		if len(unpublished) == 0 {
			return r.sim.RandomChange()
		}
		id := unpublished[0]
		unpublished = unpublished[1:]
		return r.sim.Publish(id)
	}

	var (
		deck        []fault
		lingering   fault
		mendEarlier = func() {}
	)
	for round := range *faultCount {
		if len(deck) == 0 {
			deck = r.faults()
			r.rng.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		}
		f := deck[0]
		deck = deck[1:]
		if f.clashes(lingering) {
			mendEarlier()
			mendEarlier = func() {}
		}

		count := (*faultDeliveries - r.sim.Stats().Sent) / (*faultCount - round)
		length := max(time.Second, time.Duration(count)*8*time.Millisecond)
		began := time.Now()
		var sending sync.WaitGroup
		sending.Go(func() {
			for i := range count {
				time.Sleep(time.Until(began.Add(length * time.Duration(i) / time.Duration(count))))
				r.sim.Send(next())
			}
		})
		time.Sleep(time.Duration(r.rng.Int64N(int64(length / 2))))
		r.t.Logf("%s fault %d: %s", time.Now().Format(time.TimeOnly), round+1, f.name)
		mend := f.begin()
		time.Sleep(max(length/2, time.Until(began.Add(length))))

		mendEarlier()
		if lingering, mendEarlier = f, mend; r.rng.IntN(3) > 0 || f.target == everyTarget {
			mend()
			mendEarlier = func() {}
		}
		sending.Wait()
	}
	mendEarlier()
}
