package subscription

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/reconcile"
)

func TestWhichRepairIsDue(t *testing.T) {
	t.Parallel()
	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	ago := func(minutes int) time.Time { return now.Add(-time.Duration(minutes) * time.Minute) }
	run := func(minutesAgo int, failure string, ids ...string) *reconcile.Run {
		end := reconcile.RunEnd{Ending: reconcile.Complete, Failure: failure, Pages: 5, Read: 5000}
		if failure != "" {
			end.Ending = reconcile.Unfinished
		}
		return &reconcile.Run{BeganAt: ago(minutesAgo), EndedAt: new(ago(minutesAgo)), ProductIDs: ids, RunEnd: end}
	}
	lost := func(minutesAgo int) Subscription {
		return Subscription{ResyncWantedAt: new(ago(minutesAgo))}
	}
	doubts := func(count int) reconcile.Doubts {
		return reconcile.Doubts{Count: count, Oldest: ago(30), IDs: []string{"1", "2"}}
	}
	old := run(10_000, "")
	huge := &reconcile.Run{BeganAt: old.BeganAt, RunEnd: reconcile.RunEnd{Pages: 1, Read: 200_000}}
	untried := doubts(2)
	untried.Untried = true
	const nothing, full, rewalk, waits = "nothing", "full", "re-walk", "waits"

	for name, tc := range map[string]struct {
		Situation
		want string
	}{
		"a new account":                    {Situation{}, full},
		"a settled account":                {Situation{Last: reconcile.LastRuns{Complete: old}}, nothing},
		"a loss after the last run":        {Situation{Subscription: lost(1), Last: reconcile.LastRuns{Complete: run(2, ""), Full: run(2, "")}}, full},
		"a loss that a run has covered":    {Situation{Subscription: lost(3), Last: reconcile.LastRuns{Complete: run(2, "")}}, nothing},
		"a loss during a run":              {Situation{Subscription: lost(1), Last: reconcile.LastRuns{Complete: old, Running: run(2, "")}}, waits},
		"a run that has just failed":       {Situation{Subscription: lost(30), Last: reconcile.LastRuns{Complete: old, Full: run(14, "502")}}, waits},
		"one that failed long enough ago":  {Situation{Subscription: lost(30), Last: reconcile.LastRuns{Complete: old, Full: run(16, "502")}}, full},
		"failures for days":                {Situation{Subscription: lost(5000), Last: reconcile.LastRuns{Full: run(61, "502")}}, full},
		"a daily run that failed":          {Situation{Last: reconcile.LastRuns{Complete: run(1450, ""), Full: run(9, "502")}}, full},
		"a failure on a covered day":       {Situation{Last: reconcile.LastRuns{Complete: run(600, ""), Full: run(9, "502")}}, nothing},
		"a capped export for days":         {Situation{Subscription: lost(5000), Last: reconcile.LastRuns{Full: run(61, "")}}, waits},
		"doubts beside a capped export":    {Situation{Subscription: lost(5000), Doubts: doubts(2), Last: reconcile.LastRuns{Full: run(61, "")}}, rewalk},
		"a few doubts":                     {Situation{Doubts: doubts(300), Last: reconcile.LastRuns{Complete: old}}, rewalk},
		"more than a full run costs":       {Situation{Doubts: doubts(301), Last: reconcile.LastRuns{Complete: old}}, full},
		"few beside one huge page":         {Situation{Doubts: doubts(301), Last: reconcile.LastRuns{Complete: huge}}, rewalk},
		"a doubt that a re-walk left":      {Situation{Doubts: doubts(2), Last: reconcile.LastRuns{Complete: old, Rewalk: run(1, "", "1")}}, waits},
		"the next batch of doubts":         {Situation{Doubts: untried, Last: reconcile.LastRuns{Complete: old, Rewalk: run(1, "", "9")}}, rewalk},
		"new doubts, and a broken export":  {Situation{Doubts: untried, Last: reconcile.LastRuns{Complete: old, Rewalk: run(1, "400", "9")}}, waits},
		"a restore after the last run":     {Situation{RestoredAt: new(ago(1)), Subscription: lost(3), Last: reconcile.LastRuns{Complete: run(2, "")}}, full},
		"a restore that a run has covered": {Situation{RestoredAt: new(ago(3)), Last: reconcile.LastRuns{Complete: run(2, "")}}, nothing},
		"a loss inside the lag":            {Situation{Lag: time.Hour, Subscription: lost(59), Last: reconcile.LastRuns{Complete: run(58, "")}}, nothing},
		"a loss that the export now shows": {Situation{Lag: time.Hour, Subscription: lost(61), Last: reconcile.LastRuns{Complete: run(60, "")}}, full},
		"one that a run has seen since":    {Situation{Lag: time.Hour, Subscription: lost(62), Last: reconcile.LastRuns{Complete: run(1, "")}}, nothing},
	} {
		tc.Now, tc.Interval, tc.IDsPerRequest = now, time.Minute, 100
		got := nothing
		switch plan := tc.Plan(); {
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
