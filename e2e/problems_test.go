package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"joorsync/internal/inspect/problems"
	"joorsync/internal/joorsim"
	"joorsync/internal/store/inbox"
	"joorsync/internal/testenv"
	"joorsync/workflows"
)

// awaitProblems runs status --check until it lists the named problems and no other.
func awaitProblems(t *testing.T, s *testenv.Stack, names ...string) []problems.Problem {
	t.Helper()
	var printed struct{ Problems []problems.Problem }
	testenv.Eventually(t, func() error {
		result := s.Run("status", "--check", "--json")
		printed.Problems = nil
		require.NoError(t, json.Unmarshal([]byte(result.Stdout), &printed), result.Stderr)
		require.Equal(t, min(len(printed.Problems), 1), result.Code, result.Stderr)
		if !slices.EqualFunc(printed.Problems, names, func(p problems.Problem, name string) bool { return p.Name() == name }) {
			return fmt.Errorf("the problems are %+v", printed.Problems)
		}
		return nil
	})
	return printed.Problems
}

func TestStatusListsWhatNeedsAPerson(t *testing.T) {
	t.Parallel()
	sim := joorsim.New(joorsim.Options{Seed: 1, Products: 400, Credits: 10_000})
	t.Cleanup(sim.Close)
	s := testenv.NewStack(t, testenv.Options{Env: sim.Env()})
	serve := s.Serve("JOORSYNC_MONITOR_INTERVAL=1s", "JOORSYNC_CREDIT_BUDGET=300")
	monitoringAwait(t, serve, `joorsync_last_reconciliation_timestamp_seconds{account="default"}`, "joorsync_problems 0")
	require.Contains(t, s.MustRun("status", "--check"), "No problems")

	for _, id := range sim.IDs()[:30] {
		sim.Delete(id) // and no webhook says so
	}
	sim.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(sim.Env()["JOOR_SUBSCRIPTION_URL"], r.URL.Path) {
			return false
		}
		_, _ = w.Write(envelope(`{"status":"disabled","stats":{"expired_24h":1}}`, ""))
		return true
	})
	monitoringAwait(t, serve, `joorsync_open_discrepancies{account="default"} 30`, "joorsync_problems 3")
	for _, p := range awaitProblems(t, s, "subscription, account default", "expired, account default", "discrepancies, account default") {
		require.WithinDuration(t, time.Now(), *p.Since, 10*time.Minute)
	}
	checked := s.Run("status", "--check")
	require.Equal(t, 1, checked.Code)
	for _, text := range []string{"3 problems", `is "disabled"`, "gave up on 1 delivery", "30 differences", "joorsync discrepancies list"} {
		require.Contains(t, checked.Stdout, text)
	}
	require.Contains(t, s.MustRun("status"), "3 problems")

	t.Run("ACommandWithoutTheKeysGoesByTheWorkers", func(t *testing.T) {
		command := s.Command("status")
		command.Env = append(command.Env, "JOOR_PASSWORD=")
		require.Contains(t, testenv.Finish(t, command).Stdout, "3 problems")
	})

	t.Run("APausedMonitorIsOneMore", func(t *testing.T) {
		monitor := s.Temporal.ScheduleClient().GetHandle(t.Context(), workflows.MonitorID("default"))
		require.NoError(t, monitor.Pause(t.Context(), client.SchedulePauseOptions{}))
		monitoringAwait(t, serve, `joorsync_problem{account="default",kind="monitor",subject=""} 1`)
	})
}

func TestAStoppedDeliveryIsAProblemUntilItIsReplayedOrReconciled(t *testing.T) {
	t.Parallel()
	const stopped, noWorker = "unapplied (stopped), account default", "backlog (worker)"
	sim := joorsim.New(joorsim.Options{Seed: 1, Products: 5, Credits: 10_000})
	t.Cleanup(sim.Close)
	env := sim.Env()
	env["JOORSYNC_MONITOR_INTERVAL"], env["JOORSYNC_CREDIT_BUDGET"] = "1s", "300"
	s := testenv.NewStack(t, testenv.Options{Env: env})
	s.MustRun("migrate")
	// With no inbox and no worker, each delivery waits in its workflow.
	ingress := s.Start("ingress", "INBOX_DATABASE_URL=postgres://"+testenv.FreeAddress(t)+"/none")
	ingress.AwaitLog("connected to Temporal")
	r := route{s, t, ingress.WebhookURL}
	stop := func(d joorsim.Delivery) {
		r.post(d.ID, string(d.Body))
		require.NoError(t, s.Temporal.TerminateWorkflow(t.Context(), d.ID, "", "by mistake"))
	}

	first := sim.Create()
	stop(first)
	awaitProblems(t, s, noWorker, stopped)
	require.Regexp(t, `Stopped deliveries +1,`, s.MustRun("status"))

	t.Log("a replay ends it, with no reconciliation")
	worker := s.Start("worker", "JOOR_EXPORT_URL=")
	awaitProblems(t, s, stopped)
	s.MustRun("replay", "--failed")
	awaitProblems(t, s)

	t.Log("it outlasts its workflow, and its product is read again")
	worker.Stop()
	worker = s.Start("worker")
	monitoringAwait(t, worker, `joorsync_last_reconciliation_timestamp_seconds{account="default"}`)
	worker.Stop()
	stop(sim.Create())
	cancelled := sim.Edit(first.ProductID, joorsim.SKUs)
	r.post(cancelled.ID, string(cancelled.Body))
	require.NoError(t, s.Temporal.CancelWorkflow(t.Context(), cancelled.ID, ""))
	locked, err := s.DB.Begin(t.Context()) // or the first try would apply it
	require.NoError(t, err)
	defer func() { _ = locked.Rollback(t.Context()) }()
	_, err = locked.Exec(t.Context(), `SELECT FROM joor.product_state WHERE product_id = $1 FOR UPDATE`, first.ProductID)
	require.NoError(t, err)
	worker.Start()
	monitoringAwait(t, worker, `joorsync_stopped_deliveries{account="default"} 2`)
	require.NoError(t, locked.Rollback(t.Context()))
	forget(t, s, cancelled.ID)
	awaitNoneLeft(t, "products differ", testenv.Patience, func() (wrong []string, _ error) {
		differences, err := sim.Differences(t.Context(), s.DB, "default")
		for _, d := range differences {
			wrong = append(wrong, d.String())
		}
		return wrong, err
	})
	require.Contains(t, awaitProblems(t, s, stopped)[0].Sentence, "2 deliveries")

	s.MustRun("reconcile")
	awaitProblems(t, s)
}

// forget has Temporal drop a workflow, as its retention would.
func forget(t *testing.T, s *testenv.Stack, workflowID string) {
	t.Helper()
	_, err := s.Temporal.WorkflowService().DeleteWorkflowExecution(t.Context(), &workflowservice.DeleteWorkflowExecutionRequest{
		Namespace: s.Namespace.Name, WorkflowExecution: &common.WorkflowExecution{WorkflowId: workflowID},
	})
	require.NoError(t, err)
}

func TestADroppedEventAndARestoreAreProblems(t *testing.T) {
	t.Parallel()
	const dropped = "unapplied (dropped), account default"
	s := testenv.NewStack(t, testenv.Options{})
	serve := s.Serve()
	r := route{s, t, serve.WebhookURL}
	r.deliver("reused", eventBody("created", 1, 1, `"core"`, `"name":"A"`))
	r.post("reused", eventBody("created", 2, 1, `"core"`, `"name":"B"`))
	monitoringAwait(t, serve, `joorsync_dropped_events{account="default"} 1`, "joorsync_problems 1")
	awaitProblems(t, s, dropped)
	require.Regexp(t, `Dropped events +1,`, s.MustRun("status"))

	_, err := s.DB.Exec(t.Context(), `TRUNCATE joor.changes RESTART IDENTITY; UPDATE joor.feed_origin SET only_row = true`) // as loading a dump does
	require.NoError(t, err)
	remedy := awaitProblems(t, s, dropped, "restored")[1].Remedy
	s.MustRun(strings.Fields(regexp.MustCompile(`replay --since [^,]+`).FindString(remedy))...)
	awaitProblems(t, s, dropped)
}

func TestRefusalsAreAProblemOnlyWhileNothingIsAccepted(t *testing.T) {
	t.Parallel()
	s := testenv.NewStack(t, testenv.Options{})
	serve := s.Serve()
	shared := testenv.InboxAt(t, s.InboxURL)
	// strays sends unsigned requests, and waits until status can know of them.
	strays := func(n int) {
		for range n {
			reply, err := http.Post(serve.WebhookURL, "text/plain", nil)
			require.NoError(t, err)
			require.NoError(t, reply.Body.Close())
		}
		testenv.Eventually(t, func() error {
			saved, err := shared.Processes(t.Context())
			if err == nil && !slices.ContainsFunc(saved, func(p inbox.Process) bool { return len(p.Refusals) == 1 && p.Refusals[0].Requests == n }) {
				err = fmt.Errorf("the processes have saved %+v", saved)
			}
			return err
		})
	}
	strays(1)
	awaitProblems(t, s)

	mistyped := s.Start("ingress", "JOOR_WEBHOOK_SECRET=mistyped")
	delivery := joorsim.NewCatalog(1, 0, nil).Create()
	require.False(t, joorsim.Post(t.Context(), mistyped.WebhookURL, delivery).Accepted())
	awaitProblems(t, s, "signatures_refused (signature), account default")
	mistyped.Kill()
	monitoringAwait(t, serve, `joorsync_problem{account="default",kind="signatures_refused",subject="signature"} 1`)

	require.True(t, joorsim.Post(t.Context(), serve.WebhookURL, delivery).Accepted())
	strays(200)
	awaitProblems(t, s)
	saved, err := shared.Processes(t.Context())
	require.NoError(t, err)
	require.Len(t, saved, 2, "one row for each process, whatever the requests")
}

func TestAReadOnlyDatabaseAndAFullDiskAreProblems(t *testing.T) {
	t.Parallel()
	s, dir := testenv.NewStack(t, testenv.Options{}), t.TempDir()
	s.Serve("JOORSYNC_WATCH_DISK=" + dir)
	shared := testenv.InboxAt(t, s.InboxURL)
	var reading inbox.Process
	testenv.Eventually(t, func() error {
		saved, err := shared.Processes(t.Context())
		if len(saved) == 0 {
			return errors.Join(err, errors.New("the process has saved nothing"))
		}
		reading = saved[0]
		return nil
	})
	require.Equal(t, dir, reading.Disk.Dir)
	require.Less(t, reading.Disk.Free, reading.Disk.Total)
	require.Positive(t, reading.Disk.Free)

	// No test can fill a disk, so a second process reports one.
	reading.ID, reading.Disk.Free = "another", 0
	require.NoError(t, shared.SaveProcess(t.Context(), reading))
	_, err := s.DB.Exec(t.Context(), `DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET default_transaction_read_only = on', current_database()); END $$`)
	require.NoError(t, err)
	checked := s.Run("status", "--check")
	require.Equal(t, 1, checked.Code)
	require.Regexp(t, `backend_\w+ \(mirror\)\n.*read.only`, checked.Stdout)
	require.Contains(t, checked.Stdout, "disk_filling ("+dir+")")

	wrong := s.Command("serve")
	wrong.Env = append(wrong.Env, "JOORSYNC_WATCH_DISK="+dir+"/none")
	require.Contains(t, testenv.Finish(t, wrong).Stderr, "JOORSYNC_WATCH_DISK")
}

func TestTwoMirrorsInOneNamespaceAreAProblem(t *testing.T) {
	t.Parallel()
	s := testenv.NewStack(t, testenv.Options{})
	s.Serve()
	s.Start("worker").AwaitLog("Started Worker")
	awaitProblems(t, s)

	staging := testenv.Database(t)
	s.Start("worker", "DATABASE_URL="+staging, "INBOX_DATABASE_URL="+staging)
	awaitProblems(t, s, "shared_namespace")
}
