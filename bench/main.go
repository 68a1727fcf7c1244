// Command bench measures joorsync beside its peers, on this machine. The load
// comes from the simulator: see docs/performance.md for the method.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
)

// A scenario measures one thing, on back ends of its own.
type scenario struct {
	name string
	run  func(context.Context, *bench) error
}

var scenarios = []scenario{
	{"burst", burst}, {"stream", stream}, {"fresh", fresh}, {"outage", outage}, {"growth", growth}, {"history", history},
	{"publish", publish}, {"destination", destinationLag},
}

// bench is one run's settings and its results so far.
type bench struct {
	seed    uint64
	scale   float64
	catchUp bool
	figures []figure
}

// scaled shrinks a size for a trial run.
func (b *bench) scaled(n int) int { return max(int(float64(n)*b.scale), 1) }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	var b bench
	flag.Uint64Var(&b.seed, "seed", 1, "seed of the catalogs")
	flag.Float64Var(&b.scale, "scale", 1, "share of the full sizes to run; below 1 the figures are only a trial")
	flag.BoolVar(&b.catchUp, "catch-up", false, "wait for every workflow of the burst, in place of projecting from their rate")
	asJSON := flag.Bool("json", false, "end with one JSON line of the figures")
	only := flag.String("only", "", "scenarios to run, with commas: burst, stream, fresh, outage, growth, history, publish, destination")
	peer := flag.String("peer", "", "serve as this peer; the benchmark starts itself this way")
	flag.Parse()
	if *peer != "" {
		return servePeer(ctx, *peer)
	}

	for _, s := range scenarios {
		if *only != "" && !slices.Contains(strings.Split(*only, ","), s.name) {
			continue
		}
		if err := s.run(ctx, &b); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	if len(b.figures) == 0 {
		return fmt.Errorf("-only %q names no scenario", *only)
	}
	return b.print(*asJSON)
}
