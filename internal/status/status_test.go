package status

import (
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/store"
	"joorsync/internal/testenv"
	"joorsync/workflows"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestOnlyACompleteRunThatBeganAfterALossCoversIt(t *testing.T) {
	t.Parallel()
	loss := time.Now()
	run := func(began time.Duration, file, ending string) *store.Run {
		return &store.Run{BeganAt: loss.Add(began), EndedAt: new(loss.Add(time.Hour)), FileID: file, Ending: ending}
	}
	before, after := run(-time.Minute, "", "complete"), run(time.Minute, "", "complete")
	file, someOfAFile := run(time.Minute, "file", "complete"), run(time.Minute, "file", "complete")
	someOfAFile.ProductIDs = []string{"1"}

	for name, c := range map[string]struct {
		runs               store.LastRuns
		hasExport, pending bool
	}{
		"NoRun":               {store.LastRuns{}, true, true},
		"BeganBefore":         {store.LastRuns{Full: before, Complete: before}, true, true},
		"BeganAfter":          {store.LastRuns{Full: after, Complete: after}, true, false},
		"Empty":               {store.LastRuns{Full: run(time.Minute, "", "empty"), Complete: before}, true, true},
		"FileBesideTheExport": {store.LastRuns{Latest: file}, true, true},
		"FileAndNoExport":     {store.LastRuns{Latest: file}, false, false},
		"EmptyFile":           {store.LastRuns{Latest: run(time.Minute, "file", "empty")}, false, true},
		"SomeOfAFile":         {store.LastRuns{Latest: someOfAFile}, false, true},
	} {
		require.Equal(t, c.pending, reconciliationOf(c.runs, store.Subscription{ResyncWantedAt: &loss}, c.hasExport).ResyncPending, name)
		require.False(t, reconciliationOf(c.runs, store.Subscription{}, c.hasExport).ResyncPending, name+", with no loss")
	}
}

func TestAnOpenWorkflowBecomesOverdue(t *testing.T) {
	t.Parallel()
	namespace := testenv.Temporal(t)
	temporal := namespace.Client(t)
	starter := workflows.NewStarter(temporal, namespace.Name, slog.New(slog.DiscardHandler))
	for _, id := range []string{"open", "closed"} {
		_, err := starter.StartDelivery(t.Context(), catalog.Delivery{Account: "default", ID: id, ReceivedAt: time.Now()})
		require.NoError(t, err)
	}
	require.NoError(t, temporal.TerminateWorkflow(t.Context(), "closed", "", ""))

	for later, want := range map[time.Duration]Workflows{0: {Open: 1}, OverdueAfter + time.Minute: {Open: 1, Overdue: 1}} {
		testenv.Eventually(t, func() error {
			got, err := readWorkflows(t.Context(), temporal, time.Now().Add(later))
			if err == nil && got != want {
				err = fmt.Errorf("after %s: got %+v, want %+v", later, got, want)
			}
			return err
		})
	}
}
