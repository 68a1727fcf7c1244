package main

import (
	"context"
	"time"
)

// burst sends deliveries as fast as they are accepted, and stops the clock when
// the last is in the mirror.
func burst(ctx context.Context, b *bench) error {
	w := newWorkload(b.seed, b.scaled(50_000))
	rates, err := race{
		name: "burst", workload: w, connections: 64, counted: len(w.deliveries),
		contenders: []contender{{"joorsync", joorsync}, {"split", joorsyncSplit}, peer("river"), peer("direct")},
		finish:     func(r *rig) error { return r.awaitMirror(ctx, w) },
		after: func(r *rig, name string, p *process, s loadResult) error {
			if name != "joorsync" {
				b.record("burst_"+name+"_ack_p99_ms", quantile(s.latencies, .99))
			} else if err := b.afterBurst(ctx, r, p, s, w); err != nil {
				return err
			}
			return r.check(ctx, w)
		},
	}.run(ctx, b)
	if err != nil {
		return err
	}
	b.record("burst_vs_river", rates["joorsync"]/rates["river"])
	return nil
}

// afterBurst records joorsync's latency and memory, and how long its workflows take to catch up.
func (b *bench) afterBurst(ctx context.Context, r *rig, p *process, s loadResult, w workload) error {
	b.record("ack_p99_ms", quantile(s.latencies, .99))
	b.record("ack_max_ms", quantile(s.latencies, 1))
	peak, err := p.peakMiB()
	if err != nil {
		return err
	}
	b.record("rss_mib", peak)

	began := time.Now()
	before, err := r.completed(ctx)
	if err != nil {
		return err
	}
	var after int
	err = pollUntil(ctx, func() (bool, error) {
		time.Sleep(time.Second)
		after, err = r.completed(ctx)
		return after == w.distinct || (!b.catchUp && time.Since(began) > 10*time.Second), err
	})
	if took := time.Since(began).Seconds(); after == w.distinct {
		b.record("catch_up_s", took)
	} else if after > before {
		b.record("catch_up_projected_s", took*float64(w.distinct-before)/float64(after-before))
	}
	return err
}
