package activities

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/reconcile"
	"joorsync/internal/store"
)

func TestWhichRepairIsDue(t *testing.T) {
	t.Parallel()
	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	ago := func(minutes int) time.Time { return now.Add(-time.Duration(minutes) * time.Minute) }
	run := func(minutesAgo int, failure string, ids ...string) *store.Run {
		end := store.RunEnd{Ending: reconcile.Complete, Failure: failure, Pages: 5, Read: 5000}
		if failure != "" {
			end.Ending = reconcile.Unfinished
		}
		return &store.Run{BeganAt: ago(minutesAgo), EndedAt: new(ago(minutesAgo)), ProductIDs: ids, RunEnd: end}
	}
	lost := func(minutesAgo int) store.Subscription {
		return store.Subscription{ResyncWantedAt: new(ago(minutesAgo))}
	}
	doubts := func(count int) store.Doubts {
		return store.Doubts{Count: count, Oldest: ago(30), IDs: []string{"1", "2"}}
	}
	old := run(10_000, "")
	huge := &store.Run{BeganAt: old.BeganAt, RunEnd: store.RunEnd{Pages: 1, Read: 200_000}}
	untried := doubts(2)
	untried.Untried = true
	const nothing, full, rewalk, waits = "nothing", "full", "re-walk", "waits"

	for name, tc := range map[string]struct {
		planner
		want string
	}{
		"a new account":                    {planner{}, full},
		"a settled account":                {planner{last: store.LastRuns{Complete: old}}, nothing},
		"a loss after the last run":        {planner{known: lost(1), last: store.LastRuns{Complete: run(2, ""), Full: run(2, "")}}, full},
		"a loss that a run has covered":    {planner{known: lost(3), last: store.LastRuns{Complete: run(2, "")}}, nothing},
		"a loss during a run":              {planner{known: lost(1), last: store.LastRuns{Complete: old, Running: run(2, "")}}, waits},
		"a run that has just failed":       {planner{known: lost(30), last: store.LastRuns{Complete: old, Full: run(14, "502")}}, waits},
		"one that failed long enough ago":  {planner{known: lost(30), last: store.LastRuns{Complete: old, Full: run(16, "502")}}, full},
		"failures for days":                {planner{known: lost(5000), last: store.LastRuns{Full: run(61, "502")}}, full},
		"a daily run that failed":          {planner{last: store.LastRuns{Complete: run(1450, ""), Full: run(9, "502")}}, full},
		"a failure on a covered day":       {planner{last: store.LastRuns{Complete: run(600, ""), Full: run(9, "502")}}, nothing},
		"a capped export for days":         {planner{known: lost(5000), last: store.LastRuns{Full: run(61, "")}}, waits},
		"doubts beside a capped export":    {planner{known: lost(5000), doubts: doubts(2), last: store.LastRuns{Full: run(61, "")}}, rewalk},
		"a few doubts":                     {planner{doubts: doubts(300), last: store.LastRuns{Complete: old}}, rewalk},
		"more than a full run costs":       {planner{doubts: doubts(301), last: store.LastRuns{Complete: old}}, full},
		"few beside one huge page":         {planner{doubts: doubts(301), last: store.LastRuns{Complete: huge}}, rewalk},
		"a doubt that a re-walk left":      {planner{doubts: doubts(2), last: store.LastRuns{Complete: old, Rewalk: run(1, "", "1")}}, waits},
		"the next batch of doubts":         {planner{doubts: untried, last: store.LastRuns{Complete: old, Rewalk: run(1, "", "9")}}, rewalk},
		"new doubts, and a broken export":  {planner{doubts: untried, last: store.LastRuns{Complete: old, Rewalk: run(1, "400", "9")}}, waits},
		"a loss inside the lag":            {planner{lag: time.Hour, known: lost(59), last: store.LastRuns{Complete: run(58, "")}}, nothing},
		"a loss that the export now shows": {planner{lag: time.Hour, known: lost(61), last: store.LastRuns{Complete: run(60, "")}}, full},
		"one that a run has seen since":    {planner{lag: time.Hour, known: lost(62), last: store.LastRuns{Complete: run(1, "")}}, nothing},
	} {
		tc.now, tc.interval = now, time.Minute
		got := nothing
		switch plan := tc.plan(); {
		case plan.Start && plan.ProductIDs == nil:
			got = full
		case plan.Start:
			got = rewalk
		case plan.Waiting != "":
			got = waits
		}
		require.Equal(t, tc.want, got, name)
	}
}

func TestResumeBacksOffLongerWithEachRelapse(t *testing.T) {
	t.Parallel()
	a, resumed := Subscriptions{Interval: time.Minute}, time.Now()
	require.Zero(t, a.nextResume(store.Subscription{ResumedAt: &resumed}))
	for relapses, want := range map[int]time.Duration{1: 5 * time.Minute, 3: 20 * time.Minute, 8: 6 * time.Hour, 1000: 6 * time.Hour} {
		require.Equal(t, want, a.nextResume(store.Subscription{ResumedAt: &resumed, Relapses: relapses}).Sub(resumed))
	}
}
