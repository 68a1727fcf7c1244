package main

import (
	"context"
	"time"
)

// burst sends deliveries as fast as they are taken, and stops the clock when
// the last is in the mirror.
func burst(ctx context.Context, b *bench) error {
	w := newWorkload(b.seed, b.scaled(50_000))
	rates := map[string]float64{}
	for _, c := range []struct {
		name  string
		start contender
	}{{"joorsync", joorsync}, {"split", joorsyncSplit}, {"river", peer("river")}, {"direct", peer("direct")}} {
		err := withRig(ctx, func(r *rig) error {
			p, err := c.start(ctx, r)
			if err != nil {
				return err
			}
			before, err := r.cpu()
			if err != nil {
				return err
			}
			s, err := load{connections: 64}.send(ctx, p.webhookURL, w.deliveries)
			if err != nil {
				return err
			}
			ended, err := r.awaitMirror(ctx, w)
			if err != nil {
				return err
			}
			rates[c.name] = float64(len(w.deliveries)) / ended.Sub(s.began).Seconds()
			b.note("burst_"+c.name+"_per_s", rates[c.name])
			if err := b.noteCPU(r, "burst_"+c.name, before, len(w.deliveries)); err != nil {
				return err
			}
			if c.name != "joorsync" {
				b.note("burst_"+c.name+"_ack_p99_ms", quantile(s.answers, .99))
			} else if err := b.afterBurst(ctx, r, p, s, w); err != nil {
				return err
			}
			return r.check(ctx, w)
		})
		if err != nil {
			return err
		}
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
