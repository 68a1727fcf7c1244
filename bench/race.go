package main

import (
	"context"
	"time"
)

// race is one workload, sent to each contender in turn on back ends of its own.
type race struct {
	name        string
	workload    workload
	connections int
	counted     int // how many of its deliveries the rate counts
	contenders  []contender

	finish func(*rig) error                                          // waits for the work to end
	after  func(r *rig, name string, p *process, s loadResult) error // takes further figures, and checks the mirror
}

// run records each contender's rate and processor time, and returns the rates by name.
func (c race) run(ctx context.Context, b *bench) (map[string]float64, error) {
	rates := map[string]float64{}
	for _, e := range c.contenders {
		err := withRig(ctx, func(r *rig) error {
			p, err := e.start(ctx, r)
			if err != nil {
				return err
			}
			before, err := r.cpu()
			if err != nil {
				return err
			}
			s, err := load{connections: c.connections}.send(ctx, p.webhookURL, c.workload.deliveries)
			if err != nil {
				return err
			}
			if err := c.finish(r); err != nil {
				return err
			}
			rates[e.name] = float64(c.counted) / time.Since(s.began).Seconds()
			prefix := c.name + "_" + e.name
			b.record(prefix+"_per_s", rates[e.name])
			if err := b.recordCPU(r, prefix, before, c.counted); err != nil {
				return err
			}
			return c.after(r, e.name, p, s)
		})
		if err != nil {
			return nil, err
		}
	}
	return rates, nil
}
