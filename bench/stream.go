package main

import (
	"context"
	"fmt"

	"go.temporal.io/api/enums/v1"
)

// stream sends from so few connections that every delivery goes straight to
// Temporal, and stops the clock when the last workflow has completed.
func stream(ctx context.Context, b *bench) error {
	w := newWorkload(b.seed, b.scaled(2000))
	rates, err := race{
		name: "stream", workload: w, connections: 4, counted: w.distinct,
		contenders: []contender{{"joorsync", joorsync}, {"split", joorsyncSplit}, peer("plain"), peer("empty")},
		finish: func(r *rig) error {
			return pollUntil(ctx, func() (bool, error) {
				n, err := r.completed(ctx)
				return n == w.distinct, err
			})
		},
		after: func(r *rig, name string, _ *process, _ loadResult) error {
			if name == "empty" {
				return nil
			}
			if err := b.afterStream(ctx, r, name, w); err != nil {
				return err
			}
			return r.check(ctx, w)
		},
	}.run(ctx, b)
	if err != nil {
		return err
	}
	b.record("stream_vs_plain", rates["joorsync"]/rates["plain"])
	b.record("stream_empty_vs_plain", rates["empty"]/rates["plain"])
	return nil
}

// afterStream records how many deliveries still went through the inbox, and the mean
// number of actions in a sample of histories: starts, activities and local activities.
func (b *bench) afterStream(ctx context.Context, r *rig, name string, w workload) error {
	var viaInbox int
	if err := r.inbox.QueryRow(ctx, `SELECT count(*) FROM joor.inbox`).Scan(&viaInbox); err != nil {
		return err
	}
	b.record("stream_"+name+"_via_inbox", float64(viaInbox))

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
	b.record("stream_"+name+"_actions", float64(actions)/float64(len(sample)))
	return nil
}
