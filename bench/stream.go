package main

import (
	"context"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
)

// stream sends from so few connections that every delivery goes straight to
// Temporal, and stops the clock when the last workflow has completed.
func stream(ctx context.Context, b *bench) error {
	w := newWorkload(b.seed, b.scaled(2000))
	rates := map[string]float64{}
	for _, c := range []struct {
		name  string
		start contender
	}{{"joorsync", joorsync}, {"split", joorsyncSplit}, {"plain", peer("plain")}, {"empty", peer("empty")}} {
		err := withRig(ctx, func(r *rig) error {
			p, err := c.start(ctx, r)
			if err != nil {
				return err
			}
			before, err := r.cpu()
			if err != nil {
				return err
			}
			s, err := load{connections: 4}.send(ctx, p.webhookURL, w.deliveries)
			if err != nil {
				return err
			}
			err = until(ctx, func() (bool, error) {
				n, err := r.completed(ctx)
				return n == w.distinct, err
			})
			if err != nil {
				return err
			}
			rates[c.name] = float64(w.distinct) / time.Since(s.began).Seconds()
			b.note("stream_"+c.name+"_per_s", rates[c.name])
			if err := b.noteCPU(r, "stream_"+c.name, before, w.distinct); err != nil {
				return err
			}
			if c.name == "empty" {
				return nil
			}
			if err := b.afterStream(ctx, r, c.name, w); err != nil {
				return err
			}
			return r.check(ctx, w)
		})
		if err != nil {
			return err
		}
	}
	b.note("stream_vs_plain", rates["joorsync"]/rates["plain"])
	b.note("stream_empty_vs_plain", rates["empty"]/rates["plain"])
	return nil
}

// afterStream notes how many deliveries took the inbox after all, and the
// actions in a sample of histories: starts, activities and local activities.
func (b *bench) afterStream(ctx context.Context, r *rig, name string, w workload) error {
	var viaInbox int
	if err := r.inbox.QueryRow(ctx, `SELECT count(*) FROM joor.inbox`).Scan(&viaInbox); err != nil {
		return err
	}
	b.note("stream_"+name+"_via_inbox", float64(viaInbox))

	sample, actions := w.deliveries[:min(100, len(w.deliveries))], 0
	for _, d := range sample {
		events := r.temporal.GetWorkflowHistory(ctx, d.ID, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
		for events.HasNext() {
			event, err := events.Next()
			if err != nil {
				return fmt.Errorf("read the history of %s: %w", d.ID, err)
			}
			if event.GetWorkflowExecutionStartedEventAttributes() != nil || event.GetActivityTaskScheduledEventAttributes() != nil ||
				event.GetMarkerRecordedEventAttributes().GetMarkerName() == "LocalActivity" {
				actions++
			}
		}
	}
	b.note("stream_"+name+"_actions", float64(actions)/float64(len(sample)))
	return nil
}
