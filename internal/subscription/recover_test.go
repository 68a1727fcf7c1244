package subscription

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestWhatCountsAsARelapse(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		steps []step
		want  int
	}{
		"a first suspension":               {[]step{suspended}, 0},
		"a resume":                         {[]step{suspended, resume}, 0},
		"a resume that is recorded twice":  {[]step{suspended, resume, resume}, 0},
		"suspended, and never seen active": {[]step{suspended, resume, resume, suspended}, 1},
		"the same suspension, seen twice":  {[]step{suspended, resume, suspended, suspended}, 1},
		"active after a relapse":           {[]step{suspended, resume, suspended, resume, active}, 1},
		"a second relapse":                 {[]step{suspended, resume, suspended, resume, active, suspended}, 2},
		"a suspension after calm hours":    {[]step{suspended, resume, suspended, resume, active, suspended, resume, active, threeHours, suspended}, 0},
		"hours that were spent suspended":  {[]step{suspended, resume, suspended, threeHours, suspended}, 1},
		"a check that a resume overtook":   {[]step{suspended, resume, overtakenLook}, 0},
	} {
		s := after(c.steps...)
		require.Equal(t, c.want, s.CountRelapses(), name)
	}
}

func TestOnlyASuspendedSubscriptionIsBlocked(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		steps   []step
		blocked bool
	}{
		"suspended":       {[]step{suspended, block, suspended}, true},
		"never suspended": {[]step{active, block}, false},
		"resumed":         {[]step{suspended, block, resume}, false},
		"active again":    {[]step{suspended, block, active}, false},
	} {
		require.Equal(t, c.blocked, after(c.steps...).BlockedBy != "", name)
	}
}

func TestResumeBacksOffLongerWithEachRelapse(t *testing.T) {
	t.Parallel()
	relapsed := func(times int) *Subscription {
		return new(after(append(slices.Repeat([]step{suspended, resume}, times), suspended)...))
	}
	require.Zero(t, new(after(suspended, resume)).NextResume(time.Minute))
	for relapses, want := range map[int]time.Duration{1: 5 * time.Minute, 3: 20 * time.Minute, 8: 6 * time.Hour, 1000: 6 * time.Hour} {
		s := relapsed(relapses)
		require.Equal(t, want, s.NextResume(time.Minute).Sub(*s.ResumedAt))
	}
}
