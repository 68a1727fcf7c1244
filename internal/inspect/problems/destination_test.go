package problems_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/inspect"
	"joorsync/internal/inspect/problems"
)

// pim is a destination that is up to date, for a case to change.
type pim struct{ *inspect.Destination }

func upToDate() pim {
	return pim{&inspect.Destination{Name: "pim", Now: now, TakenAt: *ago(time.Second)}}
}

func (d pim) wait(products int, lag time.Duration) pim {
	d.Waiting, d.LagSeconds, d.Tally.WaitingSince, d.Tally.UntriedSince = products, lag.Seconds(), *ago(lag), *ago(lag)
	return d
}

func (d pim) fail(since time.Duration, reason, answer string) pim {
	if d.Waiting == 0 {
		d.wait(3, since)
	}
	d.TakenAt, d.NextTry = *ago(since), now.Add(time.Minute)
	d.Failure = &inspect.Failure{Since: *ago(since), Reason: reason, Answer: answer}
	return d
}

func (d pim) answer(since time.Duration, status string) pim {
	return d.fail(since, status, status+"\nsorry")
}

func (d pim) pause(by inspect.PausedBy, since time.Duration) {
	d.Pause, d.TakenAt = &inspect.Pause{By: by, Since: *ago(since), Answer: "410 Gone"}, *ago(since)
}

func (d pim) lastHour(taken, changed int) {
	d.Tally.RecentlyTaken, d.Tally.RecentlyChanged = taken, changed
}

func TestADestinationHasOneProblemAtATime(t *testing.T) {
	const (
		none                   problems.Kind = ""
		stuck, paused, lagging               = problems.DestinationStuck, problems.DestinationPaused, problems.DestinationLagging
	)
	for _, c := range []struct {
		name   string
		want   problems.Kind
		says   string
		change func(pim)
	}{
		{"IdleForAMonth", none, "", func(d pim) { d.TakenAt = *ago(30 * day) }},
		{"FirstChangeInAMonth", none, "", func(d pim) { d.wait(1, time.Second).TakenAt = *ago(30 * day) }},

		{"Blip", none, "", func(d pim) { d.answer(9*time.Minute, "503") }},
		{"BlipDuringALongLoad", none, "", func(d pim) { d.wait(90_000, 5*time.Hour).answer(time.Minute, "503").lastHour(3600, 2) }},
		{"Outage", stuck, "3 products wait. The last try got: 503 sorry", func(d pim) { d.answer(10*time.Minute, "503") }},
		{"OutageOfDays", stuck, "Nothing goes through", func(d pim) { d.answer(3*day, "503").lastHour(0, 3) }},
		{"NeverTookAnything", stuck, "404 sorry", func(d pim) { d.answer(0, "404").TakenAt = time.Time{} }},
		{"Redirect", stuck, "301 to /new. The last try got: 301", func(d pim) { d.fail(time.Hour, "301 to /new", "301") }},
		{"Throttled", none, "", func(d pim) { d.answer(time.Hour, "429") }},
		{"ThrottledForHours", stuck, "429", func(d pim) { d.answer(2*time.Hour, "429") }},
		{"Unusable", stuck, "No request can be made: cannot decrypt", func(d pim) { d.fail(0, "cannot decrypt", "") }},
		{"LacksASecret", stuck, "without its secret token", func(d pim) { d.MissingSecrets = []string{"token"} }},

		{"NobodySends", stuck, "No worker is sending", func(d pim) { d.wait(1, 20*time.Minute).TakenAt = *ago(day) }},
		{"WaitsForItsRate", none, "", func(d pim) { d.wait(1, 50*time.Minute).TakenAt, d.NextTry = *ago(time.Hour), now }},
		{"JustResumed", none, "", func(d pim) { d.wait(1, 3*day).TakenAt, d.NextTry = *ago(3 * day), now }},

		{"LargeLoadMovesAlong", none, "", func(d pim) { d.wait(150_000, 2*day).lastHour(3600, 10) }},
		{"Burst", none, "", func(d pim) { d.wait(50_000, time.Hour).lastHour(3600, 50_000) }},
		{"SlowerThanTheChanges", lagging, "it took 60 products, and 80 more", func(d pim) { d.wait(500, 3*time.Hour).lastHour(60, 80) }},
		{"OneProductAlwaysTimesOut", lagging, "keep failing", func(d pim) { d.wait(1, 3*time.Hour).Tally.UntriedSince = time.Time{} }},

		{"Restored", paused, "may be a copy", func(d pim) { d.pause(inspect.ByRestore, 0) }},
		{"Gone", paused, "It answered: 410 Gone", func(d pim) { d.answer(time.Hour, "410").pause(inspect.ByReceiver, 0) }},
		{"PausedForRepairs", none, "", func(d pim) { d.answer(3*day, "503").pause(inspect.ByPerson, 23*time.Hour) }},
		{"PausedWithNothingToSend", none, "", func(d pim) { d.pause(inspect.ByPerson, 30*day) }},
		{"PausedAndForgotten", paused, "1 product waits", func(d pim) { d.wait(1, 25*time.Hour).pause(inspect.ByPerson, 2*day) }},

		{"SetAside", problems.DestinationSetAside, "5000 products set aside, such as 42 of account acme: 422", func(d pim) {
			d.SetAside, d.SetAsideExample = 5000, &inspect.SetAsideExample{Account: "acme", ProductID: "42", Reason: "422"}
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			f, d := healthy(), upToDate()
			c.change(d)
			f.Destinations = []inspect.Destination{*d.Destination}
			list := problems.List(*f.Status)
			if c.want == none {
				require.Empty(t, list)
				return
			}
			require.Len(t, list, 1)
			require.Equal(t, string(c.want)+" (pim)", list[0].Name(), "notices go by the name, so it has no count")
			require.Contains(t, list[0].Sentence, c.says)
			require.NotEmpty(t, list[0].Remedy)
		})
	}
}

func TestProductsStaySetAsideWhileADestinationIsStuck(t *testing.T) {
	d := upToDate().answer(time.Hour, "503")
	d.SetAside, d.SetAsideExample = 1, &inspect.SetAsideExample{}
	require.Len(t, problems.OfDestination(*d.Destination), 2, "or a notice would say that they are mended")
}
