package main

import (
	"context"
	"time"
)

// burst sends deliveries as fast as they are taken, and stops the clock when
// the last is in the mirror.
func burst(ctx context.Context, b *bench) error {
	w := newWorkload(b.seed, b.scaled(50_000))
	rates, err := race{
		name: "burst", workload: w, connections: 64, counted: len(w.deliveries),
		entrants: []entrant{{"joorsync", joorsync}, {"split", joorsyncSplit}, {"river", peer("river")}, {"direct", peer("direct")}},
		finish:   func(r *rig) (time.Time, error) { return r.awaitMirror(ctx, w) },
		after: func(r *rig, name string, p *process, s sent) error {
			if name != "joorsync" {
				b.note("burst_"+name+"_ack_p99_ms", quantile(s.answers, .99))
			} else if err := b.afterBurst(ctx, r, p, s, w); err != nil {
				return err
			}
			return r.check(ctx, w)
		},
	}.run(ctx, b)
	if err != nil {
		return err
	}
	b.note("burst_vs_river", rates["joorsync"]/rates["river"])
	return nil
}

// afterBurst notes what the burst cost, and how long its workflows take to follow.
func (b *bench) afterBurst(ctx context.Context, r *rig, p *process, s sent, w workload) error {
	b.note("ack_p99_ms", quantile(s.answers, .99))
	b.note("ack_max_ms", quantile(s.answers, 1))
	peak, err := p.peakMiB()
	if err != nil {
		return err
	}
	b.note("rss_mib", peak)

	began := time.Now()
	before, err := r.completed(ctx)
	if err != nil {
		return err
	}
	var after int
	err = until(ctx, func() (bool, error) {
		time.Sleep(time.Second)
		after, err = r.completed(ctx)
		return after == w.distinct || (!b.catchUp && time.Since(began) > 10*time.Second), err
	})
	if took := time.Since(began).Seconds(); after == w.distinct {
		b.note("catch_up_s", took)
	} else if after > before {
		b.note("catch_up_projected_s", took*float64(w.distinct-before)/float64(after-before))
	}
	return err
}
