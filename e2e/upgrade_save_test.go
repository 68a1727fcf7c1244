package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"joorsync/activities"
	"joorsync/internal/joorsim"
	"joorsync/internal/starter"
	"joorsync/internal/subscription"
	"joorsync/internal/testenv"
	"joorsync/workflows"
)

// saveForUpgrade has this build run every workflow against the simulator, and
// saves what it stored. It needs pg_dump.
func saveForUpgrade(t *testing.T, dir string) {
	require.NoDirExists(t, dir, "what a version saved never changes")
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "histories"), 0o755))
	save := func(name string, content []byte, err error) {
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), append(content, '\n'), 0o644))
	}
	rig := newRecoveryRig(t, joorsim.Options{}, withMasterKey())
	runEveryWorkflow(t, rig)
	rig.serve.Stop()
	leaveWorkOpen(t, rig.Stack)

	for name, url := range map[string]string{"mirror.sql": rig.DatabaseURL, "inbox.sql": rig.InboxURL} {
		dump, err := exec.CommandContext(t.Context(), "pg_dump", "--inserts", "--no-owner", "--no-privileges", "--no-toast-compression", url).Output()
		// Comments, blank lines, psql's own commands and settings that differ between servers.
		dump = regexp.MustCompile(`(?m)^(--.*|\\.*|SET .*|)\n`).ReplaceAll(dump, nil)
		save(name, append([]byte("SET check_function_bodies = false;\n"), dump...), err) // a function may call one that comes later
	}
	visible, err := json.MarshalIndent(upgradeVisibleRows(t, rig.Stack), "", " ")
	save("visible.json", visible, err)

	// One history for each course that a workflow took.
	runs, err := rig.Temporal.ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{})
	require.NoError(t, err)
	courses, count := map[string]bool{}, map[string]int{}
	for _, run := range runs.GetExecutions() {
		var h history.History
		kind := run.GetType().GetName()
		course := kind
		events := rig.Temporal.GetWorkflowHistory(t.Context(), run.GetExecution().GetWorkflowId(), run.GetExecution().GetRunId(), false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
		for events.HasNext() {
			event, err := events.Next()
			require.NoError(t, err)
			h.Events = append(h.Events, event)
			course += event.GetEventType().String() + event.GetActivityTaskScheduledEventAttributes().GetActivityType().GetName()
		}
		content, err := temporalproto.CustomJSONMarshalOptions{}.Marshal(&h)
		if run.GetExecution().GetWorkflowId() == "open" {
			save("open.json", content, err)
		} else if !courses[course] && run.GetCloseTime() != nil {
			courses[course], count[kind] = true, count[kind]+1
			save(fmt.Sprintf("histories/%s-%d.json", kind, count[kind]), content, err)
		}
	}
}

func runEveryWorkflow(t *testing.T, rig recoveryRig) {
	ctx, ids := t.Context(), rig.sim.IDs()
	rig.suspendWith(t, 2)
	rig.awaitSubscription(t, func(s subscription.Subscription) bool {
		return rig.sim.Stats().Calls.Resume > 0 && s.Status == "active"
	})
	rig.sim.Lose(rig.sim.Delete(ids[0]), rig.sim.Delete(ids[1]), rig.sim.Edit(ids[2], joorsim.Core))
	rig.awaitCovered(t)
	rig.MustRun("reconcile")
	rig.MustRun("discrepancies", "accept", "--product", ids[0])
	rig.MustRun("discrepancies", "dismiss", "--product", ids[1])
	rig.MustRun("discrepancies", "reopen", "--product", ids[1])
	require.NoError(t, rig.Temporal.ScheduleClient().GetHandle(ctx, starter.PruneSchedule().ID).Trigger(ctx, client.ScheduleTriggerOptions{}))

	r := route{rig.Stack, t, rig.serve.WebhookURL}
	r.deliver("created", eventBody("created", 1, 2, `"core","skus"`, `"name":"A","prices":[19.990000000000000001]`))
	r.deliver("deleted", deleteBody(2))
	r.post("failed", "not JSON")
	holder, err := rig.DB.Begin(ctx)
	require.NoError(t, err)
	_, err = holder.Exec(ctx, `SELECT FROM joor.products WHERE product_id = '1' FOR UPDATE`)
	require.NoError(t, err)
	r.post("retried", eventBody("updated", 1, 3, `"core"`, `"name":"retried"`))
	testenv.Eventually(t, func() error {
		run, err := rig.Temporal.DescribeWorkflowExecution(ctx, "retried", "")
		if err == nil && len(run.GetPendingActivities()) == 0 {
			return errors.New("the delivery has not fallen back to an ordinary activity")
		}
		return err
	})
	require.NoError(t, holder.Rollback(ctx))
	postWithout(t, rig.Stack, "TEMPORAL_ADDRESS="+testenv.FreeAddress(t), "drained", 5)
	for _, id := range []string{"retried", "drained"} {
		_, err = r.await(id)
		require.NoError(t, err)
	}
	require.NoError(t, rig.Temporal.GetWorkflow(ctx, workflows.SystemID("drain"), "").Get(ctx, nil))
	catchUp, err := rig.Temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{TaskQueue: workflows.TaskQueue}, workflows.CatchUp, activities.NoInput{})
	require.NoError(t, err)
	require.NoError(t, catchUp.Get(ctx, nil))
	runPublish(t, rig.Stack)
	rig.awaitChecks(t, 2)
}

// leaveWorkOpen stores an account, a product that waits for the destination,
// a workflow that no worker has seen, and an unapplied inbox row.
func leaveWorkOpen(t *testing.T, stack *testenv.Stack) {
	stack.MustRun("destination", "resend", "pim", upgradeWaiting)
	stack.MustRun("account", "add", "second")
	set := stack.Command("secret", "set", "--account", "second", "JOOR_WEBHOOK_SECRET")
	set.Stdin = strings.NewReader("second-secret")
	require.Zero(t, testenv.Finish(t, set).Code)
	postWithout(t, stack, "INBOX_DATABASE_URL=postgres://"+testenv.FreeAddress(t)+"/none", "open", 3)
	postWithout(t, stack, "TEMPORAL_ADDRESS="+testenv.FreeAddress(t), "pending", 4)
}

// postWithout creates a product through an ingress that lacks one of its back ends.
func postWithout(t *testing.T, stack *testenv.Stack, brokenSetting, id string, product int) {
	ingress := stack.Start("ingress", brokenSetting)
	route{stack, t, ingress.WebhookURL}.post(id, eventBody("created", product, 1, `"core"`, `"name":"`+id+`"`))
	ingress.Stop()
}
