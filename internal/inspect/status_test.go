package inspect

import (
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/starter"
	"joorsync/internal/subscription"
	"joorsync/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestOnlyACompleteRunThatBeganAfterALossCoversIt(t *testing.T) {
	t.Parallel()
	url := testenv.Database(t)
	mirror, db, loss := testenv.MirrorAt(t, url), testenv.Pool(t, url), time.Now()
	type run struct {
		began        time.Duration // after the loss
		file, ending string
		productIDs   []string
	}
	var (
		before      = run{-time.Minute, "", "complete", nil}
		after       = run{time.Minute, "", "complete", nil}
		empty       = run{time.Minute, "", "empty", nil}
		file        = run{time.Minute, "file", "complete", nil}
		emptyFile   = run{time.Minute, "file", "empty", nil}
		someOfAFile = run{time.Minute, "file", "complete", []string{"1"}}
	)
	for account, c := range map[string]struct {
		runs               []run
		hasExport, pending bool
	}{
		"NoRun":               {nil, true, true},
		"BeganBefore":         {[]run{before}, true, true},
		"BeganAfter":          {[]run{after}, true, false},
		"Empty":               {[]run{before, empty}, true, true},
		"FileBesideTheExport": {[]run{file}, true, true},
		"FileAndNoExport":     {[]run{file}, false, false},
		"EmptyFile":           {[]run{emptyFile}, false, true},
		"SomeOfAFile":         {[]run{someOfAFile}, false, true},
		"FileAndLesserOnes":   {[]run{file, emptyFile, someOfAFile}, false, false},
	} {
		for _, r := range c.runs {
			_, err := db.Exec(t.Context(), `
				INSERT INTO joor.reconcile_runs (account, workflow_id, execution_id, dry_run, began_at, ended_at, file_id, ending, product_ids)
				VALUES ($1, '', gen_random_uuid(), false, $2, now(), $3, $4, $5)`, account, loss.Add(r.began), r.file, r.ending, r.productIDs)
			require.NoError(t, err)
		}
		pending := func(s subscription.Subscription) bool {
			s.Account = account
			r, err := readReconciliation(t.Context(), mirror, s, c.hasExport)
			require.NoError(t, err)
			return r.ResyncPending
		}
		require.Equal(t, c.pending, pending(subscription.Subscription{ResyncWantedAt: &loss}), account)
		require.False(t, pending(subscription.Subscription{}), account+", with no loss")
	}
}

func TestAnOpenWorkflowBecomesOverdue(t *testing.T) {
	t.Parallel()
	namespace := testenv.Temporal(t)
	temporal := namespace.Client(t)
	starter := starter.New(temporal, namespace.Name, slog.New(slog.DiscardHandler))
	for _, id := range []string{"open", "closed"} {
		_, err := starter.StartDelivery(t.Context(), catalog.Delivery{Account: "default", ID: id, ReceivedAt: time.Now()})
		require.NoError(t, err)
	}
	require.NoError(t, temporal.TerminateWorkflow(t.Context(), "closed", "", ""))

	for later, want := range map[time.Duration]Workflows{0: {Open: 1}, OverdueAfter + time.Minute: {Open: 1, Overdue: 1}} {
		testenv.Eventually(t, func() error {
			got, err := readWorkflows(t.Context(), starter, time.Now().Add(later))
			if err == nil && got != want {
				err = fmt.Errorf("after %s: got %+v, want %+v", later, got, want)
			}
			return err
		})
	}
}
