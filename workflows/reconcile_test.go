package workflows_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/temporal"

	"joorsync/activities"
	"joorsync/internal/joor"
	"joorsync/internal/reconcile"
	"joorsync/internal/store/exports"
	"joorsync/workflows"
)

func TestARunWritesOnlyAfterItHasReadCheckedAndCompared(t *testing.T) {
	t.Parallel()
	s := &script{pages: 2}
	require.NoError(t, s.run(t, workflows.ReconcileInput{}))
	require.Equal(t, "BeginRun ReadPage ListProducts FindLacking CheckExport AskLiveAPI Compare RecordPlan Apply EndRun", s.course())
	require.Equal(t, reconcile.Tally{Unchanged: 9, Outdated: 1}, s.ended.Tally, "the result is what was written, not what was planned")
	require.True(t, s.ended.AbsenceChecked)

	dry := &script{pages: 2}
	require.NoError(t, dry.run(t, workflows.ReconcileInput{DryRun: true}))
	require.NotContains(t, dry.steps, "Apply")
	require.Equal(t, reconcile.Tally{Unchanged: 9, Repaired: 1}, dry.ended.Tally)
}

func TestAFileTakesTheSameStepsAndAsksJOORNothing(t *testing.T) {
	t.Parallel()
	for complete, want := range map[bool]reconcile.Ending{false: reconcile.Unchecked, true: reconcile.Complete} {
		s := &script{file: &exports.StagedFile{Reading: reconcile.Reading{Rows: 10}}}
		require.NoError(t, s.run(t, workflows.ReconcileInput{FileID: "f", Complete: complete}))
		require.Equal(t, "BeginRun CheckExport Compare RecordPlan Apply EndRun", s.course())
		require.Equal(t, want, s.ended.Ending)
		require.Equal(t, complete, s.stretches[0].Whole)
	}
}

func TestALongRunContinuesAsNewAndLosesNothing(t *testing.T) {
	t.Parallel()
	for pages := 194; pages <= 200; pages++ { // so that each stage is cut once
		s := &script{pages: pages, trust: reconcile.Trust{"core": {Compared: 20}}}
		require.NoError(t, s.run(t, workflows.ReconcileInput{}))
		require.GreaterOrEqual(t, s.histories, 2)
		require.Equal(t, "BeginRun ReadPage ListProducts FindLacking CheckExport AskLiveAPI Compare RecordPlan Apply EndRun", s.course())
		require.Equal(t, fmt.Sprintf("%d read, 9 unchanged, 0 repaired, 0 created, 0 with discrepancies, 0 bad; export complete", 10*pages), s.ended.Headline())
	}
}

func TestAnInputCopiedFromAContinuedRunStartsFromTheBeginning(t *testing.T) {
	t.Parallel()
	var in workflows.ReconcileInput
	require.NoError(t, in.UnmarshalJSON([]byte(`{"continued": {"run": 3, "stage": "applying"}}`)))
	s := &script{pages: 1}
	require.NoError(t, s.run(t, in))
	require.Equal(t, []string{"BeginRun", "ReadPage"}, s.steps[:2])
}

func TestAnOutageOfUpToAnHourIsWaitedOutInTheSameRun(t *testing.T) {
	t.Parallel()
	for outage, want := range map[time.Duration]reconcile.Ending{time.Hour: reconcile.Complete, 2 * time.Hour: reconcile.Unfinished} {
		s := &script{pages: 2}
		s.fail = func(step string) error {
			if step == "ReadPage" && s.env.Now().Sub(s.began) < outage {
				return activities.Classify(&joor.Error{Kind: joor.Refused, Status: 502, RetryAfter: 9 * time.Minute})
			}
			return nil
		}
		err := s.run(t, workflows.ReconcileInput{})
		require.Equal(t, want, s.ended.Ending)
		if want != reconcile.Complete {
			require.ErrorContains(t, err, "JOOR answered 502")
		}
	}
}

func TestAnExportWithoutEndFailsAfterTwelveHoursAndItsRowsStillRepair(t *testing.T) {
	t.Parallel()
	s, waited := &script{}, false
	s.fail = func(step string) error {
		if waited = step == "ReadPage" && !waited; waited {
			return activities.Classify(&joor.Error{Kind: joor.Throttled, RetryAfter: 5 * time.Minute})
		}
		return nil
	}
	require.ErrorContains(t, s.run(t, workflows.ReconcileInput{}), "the export had not ended after 1450 rows and 12h0m0s")
	require.Equal(t, "BeginRun ReadPage CheckExport AskLiveAPI Compare RecordPlan Apply EndRun", s.course())
	require.False(t, s.stretches[0].Whole)
	require.WithinRange(t, s.env.Now(), s.began.Add(12*time.Hour), s.began.Add(13*time.Hour))
}

func TestARunDoesWithoutTheLiveAPI(t *testing.T) {
	t.Parallel()
	s := &script{pages: 2, fail: failing("ListProducts", activities.Final(errors.New("403")))}
	require.NoError(t, s.run(t, workflows.ReconcileInput{}))
	require.NotContains(t, s.steps, "AskLiveAPI")
	require.Equal(t, []string{"Could not ask GET /products: 403"}, s.ended.Notes)
}

func TestAnOnlyPageIsWholeOnceNoOtherWayGivesASecond(t *testing.T) {
	t.Parallel()
	lines, down := []string{"JOOR_EXPORT_PAGING=offset"}, activities.Final(errors.New("502"))
	for name, c := range map[string]struct {
		script
		want reconcile.Ending
	}{
		"GET /products vouches for it":   {script{pages: 1, otherPaging: lines}, reconcile.Complete},
		"GET /products is cut off":       {script{pages: 1, otherPaging: lines, listed: 4000}, reconcile.Partial},
		"GET /products fails":            {script{pages: 1, otherPaging: lines, fail: failing("ListProducts", down)}, reconcile.Partial},
		"no other way gives more":        {script{pages: 1, listed: 4000}, reconcile.Complete},
		"the other ways cannot be tried": {script{pages: 1, listed: 4000, fail: failing("FindOtherPaging", down)}, reconcile.Unfinished},
	} {
		err := c.run(t, workflows.ReconcileInput{})
		require.Equal(t, c.want == reconcile.Unfinished, err != nil, name)
		require.Equal(t, c.want, c.ended.Ending, name)
	}
}

func TestARewalkThatHasOnlyOnePageToGoByLooksForASecond(t *testing.T) {
	t.Parallel()
	s := &script{
		pages: 1, lacking: []string{"7"}, otherPaging: []string{"JOOR_EXPORT_PAGING=offset"},
		byID: func(activities.PageRequest) activities.Page { return activities.Page{Unasked: true} },
		fail: failing("AskLiveAPI", activities.Final(errors.New("403"))),
	}
	require.NoError(t, s.run(t, workflows.ReconcileInput{ProductIDs: s.lacking}))
	require.Equal(t, reconcile.Partial, s.ended.Ending)
	require.False(t, s.stretches[0].Whole)
}

func TestARunThatFailsOrIsCancelledGivesUpItsTurn(t *testing.T) {
	t.Parallel()
	failed := &script{pages: 1, fail: failing("Compare", activities.Final(errors.New("no table")))}
	require.ErrorContains(t, failed.run(t, workflows.ReconcileInput{}), "no table")
	require.Equal(t, "no table", failed.ended.Error)
	require.False(t, failed.ended.AbsenceChecked)

	for _, step := range []string{"ReadPage", "ListProducts", "AskLiveAPI"} {
		s := &script{pages: 1}
		s.fail = func(name string) error {
			if name != step {
				return nil
			}
			s.env.CancelWorkflow()
			return errors.New("JOOR is down")
		}
		require.True(t, temporal.IsCanceledError(s.run(t, workflows.ReconcileInput{})), step)
		require.True(t, strings.HasSuffix(s.course(), step+" EndRun"), s.course())
	}
}

func TestAPlanThatEndsTrustIsMadeAgainBeforeAnythingIsWritten(t *testing.T) {
	t.Parallel()
	s := &script{pages: 1, trust: reconcile.Trust{"prices": {Compared: 300, Differ: 300}}}
	require.NoError(t, s.run(t, workflows.ReconcileInput{}))
	require.Len(t, s.stretches, 3)
	require.Empty(t, s.stretches[0].Untrusted)
	for _, untrusted := range [][]string{s.stretches[1].Untrusted, s.stretches[2].Untrusted, s.findings.Untrusted, s.ended.Untrusted} {
		require.Equal(t, []string{"prices"}, untrusted)
	}
	require.Equal(t, 9, s.ended.Unchanged, "the first plan does not count")
	require.Contains(t, s.ended.Notes[0], "300 of 300")
}

func answering(page activities.Page) func(activities.PageRequest) activities.Page {
	page.Place.Ended = true
	return func(activities.PageRequest) activities.Page { return page }
}

func TestARewalkGoesByItsControlsAndTheLastFullRun(t *testing.T) {
	t.Parallel()
	const byID = "BeginRun FindLacking ReadPage CheckExport AskLiveAPI Compare Apply EndRun"
	one := reconcile.Reading{Pages: 1, Rows: 1}
	for name, c := range map[string]struct {
		answer activities.Page
		ending reconcile.Ending
		pages  int
	}{
		"only a control comes":  {activities.Page{Reading: one, Controls: 1}, reconcile.Complete, 1},
		"only the first comes":  {activities.Page{Reading: one, Came: []string{"1"}}, reconcile.Partial, 1},
		"the filter is ignored": {activities.Page{Unasked: true}, reconcile.Complete, 3},
	} {
		s := &script{
			pages: 3, lacking: []string{"1", "2"}, byID: answering(c.answer),
			earlier: reconcile.Findings{Untrusted: []string{"prices"}}, trust: reconcile.Trust{"prices": {Compared: 50}},
		}
		require.NoError(t, s.run(t, workflows.ReconcileInput{ProductIDs: s.lacking}), name)
		require.Equal(t, byID, s.course(), name)
		require.Equal(t, c.ending, s.ended.Ending, name)
		require.Equal(t, c.pages, s.ended.Pages, name)
		require.Equal(t, []string{"prices"}, s.stretches[1].Untrusted, name)
	}
}

func TestAnExportThatIsPlainlyPartialIsNotAskedForEverything(t *testing.T) {
	t.Parallel()
	s, asked := &script{pages: 2}, 0
	for id := range 5000 {
		s.lacking = append(s.lacking, fmt.Sprint(10_000+id))
	}
	s.byID = func(in activities.PageRequest) activities.Page {
		asked += len(in.Question.ProductIDs)
		return activities.Page{Came: in.Question.ProductIDs, FoundByID: len(in.Question.ProductIDs)}
	}
	require.NoError(t, s.run(t, workflows.ReconcileInput{}))
	require.Equal(t, reconcile.Partial, s.ended.Ending)
	require.Equal(t, 1000, asked)
}
