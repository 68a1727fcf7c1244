package subscription

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// step is something that happens to a subscription, a second after the last.
type step func(s *Subscription, now *time.Time)

func see(state State, expired ...int) step {
	return func(s *Subscription, now *time.Time) {
		check := Check{Status: string(state), State: state, LastResume: s.ResumedAt}
		if expired != nil {
			check.Expired24h = &expired[0]
		}
		s.NoteCheck(check, *now)
	}
}

var (
	active, suspended, other = see(Active), see(Suspended), see(Other)

	resume        step = func(s *Subscription, now *time.Time) { s.NoteResume(false, *now) }
	adviseResync  step = func(s *Subscription, now *time.Time) { s.NoteResume(true, *now) }
	block         step = func(s *Subscription, _ *time.Time) { s.NoteBlocked("the ingress is down") }
	threeHours    step = func(_ *Subscription, now *time.Time) { *now = now.Add(3 * time.Hour) }
	overtakenLook step = func(s *Subscription, now *time.Time) { s.NoteCheck(Check{State: Suspended}, *now) }
)

var start = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

// after plays the steps. The first happens one second after start.
func after(steps ...step) (s Subscription) {
	now := start
	for _, step := range steps {
		now = now.Add(time.Second)
		step(&s, &now)
	}
	return s
}

func TestWhatAsksForAResync(t *testing.T) {
	t.Parallel()
	const none = 0
	for name, c := range map[string]struct {
		steps  []step
		atStep int
	}{
		"an active subscription":           {[]step{active, active}, none},
		"a suspension":                     {[]step{active, suspended}, none},
		"our own resume":                   {[]step{suspended, resume, active}, none},
		"JOOR's advice":                    {[]step{suspended, adviseResync, active}, 2},
		"a resume by someone else":         {[]step{active, suspended, active}, 3},
		"the same after a resume of ours":  {[]step{suspended, resume, suspended, active}, 4},
		"a return from another status":     {[]step{other, active}, 2},
		"a count of zero":                  {[]step{active, see(Active, 0)}, none},
		"a rising count":                   {[]step{see(Active, 0), see(Active, 2)}, 2},
		"a first count above zero":         {[]step{see(Active, 1)}, 1},
		"a flat or falling count":          {[]step{see(Active, 2), see(Active, 2), see(Active, 1)}, 1},
		"a missing count, which is not 0":  {[]step{see(Active, 2), active, see(Active, 2)}, 1},
		"a count that falls and rises too": {[]step{see(Active, 2), see(Active, 1), see(Active, 2)}, 3},
	} {
		var want *time.Time
		if c.atStep != none {
			want = new(start.Add(time.Duration(c.atStep) * time.Second))
		}
		require.Equal(t, want, after(c.steps...).ResyncWantedAt, name)
	}
}

func TestACheckWithoutTheCountChangesNothingElse(t *testing.T) {
	t.Parallel()
	require.Nil(t, after(active).Expired24h)
	require.Equal(t, after(see(Active, 2)), after(see(Active, 2), active))
}

func TestACheckIsIgnoredIfARestoreUndidItsLastResume(t *testing.T) {
	t.Parallel()
	restored := after(active)
	restored.NoteCheck(Check{State: Suspended, LastResume: &start}, start.Add(time.Minute))
	require.Equal(t, after(active), restored)
}
