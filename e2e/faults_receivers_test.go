package e2e

import (
	"context"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/pimsim"
	"joorsync/internal/testenv"
)

// faultReceiver is a simulated receiver that misbehaves in seeded spells, and refuses some products for good.
type faultReceiver struct {
	*pimsim.Receiver
	name  string
	proxy *testenv.Proxy

	rng         *rand.Rand
	deck        []string // the troubles still to come; the first is that of the present spell
	calm, spell int      // the requests left before the spell, and in it
	failures    map[pimsim.Key]int
	caused      map[string]int
}

var receiverTroubles = map[string]pimsim.Reaction{
	"500":         {Status: http.StatusInternalServerError},
	"503":         {Status: http.StatusServiceUnavailable},
	"429":         {Status: http.StatusTooManyRequests, RetryAfter: "1"},
	"stall":       {Stall: time.Hour},
	"lost answer": {LoseAnswer: true},
}

const refusal = "this core is not allowed"

// refusesCore picks about one in twelve, so a product comes and goes among the refused as it is edited.
func refusesCore(core []byte) bool { return crc32.ChecksumIEEE(core)%12 == 0 }

// addFaultReceiver shortens the definition's timeout, so that a stall costs a second and not thirty.
func (r *faultRun) addFaultReceiver(name, definition string) *faultReceiver {
	f := &faultReceiver{
		Receiver: pimsim.New(), name: name, rng: rand.New(rand.NewPCG(*faultSeed, uint64(crc32.ChecksumIEEE([]byte(name))))),
		failures: map[pimsim.Key]int{}, caused: map[string]int{},
	}
	f.proxy = testenv.NewProxy(r.t, strings.TrimPrefix(listen(r.t, f), "http://"))
	require.NoError(r.t, f.Trust(addDestinationAt(r.t, r.Stack, name, "http://"+f.proxy.Address, "timeout: 1s\n"+definition)))
	f.React(f.misbehave)
	return f
}

func refuseByContent(e pimsim.Event) pimsim.Reaction {
	if e.Type != "product.deleted" && refusesCore(e.Data.Product["core"]) {
		return pimsim.Reaction{Status: http.StatusUnprocessableEntity, Body: refusal}
	}
	return pimsim.Reaction{}
}

func (f *faultReceiver) misbehave(e pimsim.Event) pimsim.Reaction {
	if refused := refuseByContent(e); refused.Status != 0 {
		return refused
	}
	trouble := f.nextTrouble()
	switch trouble {
	case "":
		delete(f.failures, e.Key())
		return pimsim.Reaction{}
	case "500": // a change that keeps failing counts as refused, and the checks could not tell which ones did
		if f.failures[e.Key()]++; f.failures[e.Key()] > 2 {
			trouble = "503"
		}
	}
	f.caused[trouble]++
	return receiverTroubles[trouble]
}

// nextTrouble returns "" between spells. The first of each kind comes early, so that even a short run has all.
func (f *faultReceiver) nextTrouble() string {
	if f.spell == 0 {
		if f.deck = f.deck[min(1, len(f.deck)):]; len(f.deck) == 0 {
			f.deck = slices.Sorted(maps.Keys(receiverTroubles))
			f.rng.Shuffle(len(f.deck), func(i, j int) { f.deck[i], f.deck[j] = f.deck[j], f.deck[i] })
		}
		longestCalm := 2 * *faultDeliveries / *faultCount
		if f.caused[f.deck[0]] == 0 {
			longestCalm = 8
		}
		f.calm, f.spell = f.rng.IntN(longestCalm+1), 1+f.rng.IntN(4)
	}
	if f.calm > 0 {
		f.calm--
		return ""
	}
	f.spell--
	return f.deck[0]
}

// resumeAfterFailovers stands in for a person. A promoted standby could be a staging copy, so it pauses every destination.
func (r *faultRun) resumeAfterFailovers() {
	destinations := testenv.MirrorAt(r.t, r.DatabaseURL).Destinations
	ctx, cancel := context.WithCancel(r.t.Context())
	var resuming sync.WaitGroup
	resuming.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
			all, _ := destinations.All(ctx) // PostgreSQL is down at times
			for _, d := range all {
				if !d.RestoredAt.IsZero() {
					_, _ = destinations.Resume(ctx, d.Name)
				}
			}
		}
	})
	r.t.Cleanup(func() { cancel(); resuming.Wait() })
}
