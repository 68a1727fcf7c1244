package e2e

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/taskqueue/v1"
	"go.temporal.io/api/workflowservice/v1"

	"joorsync/internal/catalog"
	"joorsync/internal/config"
	"joorsync/internal/starter"
	"joorsync/internal/testenv"
	"joorsync/workflows"
)

func TestAStuckInboxRowHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	stack := testenv.NewStack(t, testenv.Options{})
	stack.MustRun("migrate")
	r := route{Stack: stack, t: t}
	mirror := func(sql string) {
		_, err := stack.DB.Exec(t.Context(), sql)
		require.NoError(t, err)
	}
	inbox := func(sql string, args ...any) {
		_, err := stack.InboxDB.Exec(t.Context(), sql, args...)
		require.NoError(t, err)
	}
	// The mirror refuses the first, and Temporal the second, whose summary is over its limit.
	mirror(`ALTER TABLE joor.product_state ADD CONSTRAINT house_rule CHECK (product_id <> '0')`)
	for i, id := range []string{"refused", "unstartable", "fine"} {
		body := []byte(eventBody("created", i, 1, `"core"`, `"name":"A"`))
		inbox(`INSERT INTO joor.inbox (account, delivery_id, received_at, size, body) VALUES ($1, $2, $3, $4, $5)`,
			config.DefaultAccount, id, time.Now(), len(body), body)
	}
	inbox(`UPDATE joor.inbox SET applied_at = now(), product_id = '1', headline = repeat('x', 5 << 20) WHERE delivery_id = 'unstartable'`)

	worker := stack.Start("worker")
	testenv.Eventually(t, func() error {
		var done bool
		require.NoError(t, stack.InboxDB.QueryRow(t.Context(), `SELECT started FROM joor.inbox WHERE delivery_id = 'fine'`).Scan(&done))
		if !done {
			return errors.New("the good row is still pending")
		}
		return nil
	})
	worker.AwaitLog("house_rule")
	worker.AwaitLog("cannot start the workflows of some deliveries")

	mirror(`ALTER TABLE joor.product_state DROP CONSTRAINT house_rule`)
	inbox(`UPDATE joor.inbox SET headline = '' WHERE delivery_id = 'unstartable'`)
	for _, id := range []string{"refused", "unstartable", "fine"} {
		result, err := r.await(id)
		require.NoError(t, err)
		require.Equal(t, catalog.OutcomeApplied, result.Outcome)
	}
}

// The test polls in place of a worker, so the order is Temporal's alone.
func TestTheDrainDoesNotQueueBehindWaitingDeliveries(t *testing.T) {
	t.Parallel()
	const waiting = 60
	stack, ctx := testenv.NewStack(t, testenv.Options{}), t.Context()
	service, queue := stack.Temporal.WorkflowService(), &taskqueue.TaskQueue{Name: workflows.TaskQueue}
	awaitBacklog := func(tasks int64) {
		testenv.Eventually(t, func() error {
			described, err := service.DescribeTaskQueue(ctx, &workflowservice.DescribeTaskQueueRequest{
				Namespace: stack.Namespace.Name, TaskQueue: queue, TaskQueueType: enums.TASK_QUEUE_TYPE_WORKFLOW, ReportStats: true,
			})
			if n := described.GetStats().GetApproximateBacklogCount(); n < tasks {
				return errors.Join(err, fmt.Errorf("%d tasks of %d are queued", n, tasks))
			}
			return nil
		})
	}
	starter := starter.New(stack.Temporal, stack.Namespace.Name, slog.Default())
	for n := range waiting {
		_, err := starter.StartDelivery(ctx, catalog.Delivery{Account: config.DefaultAccount, ID: fmt.Sprint(n), ReceivedAt: time.Now()})
		require.NoError(t, err)
	}
	awaitBacklog(waiting)
	_, err := starter.StartDrain(ctx)
	require.NoError(t, err)
	awaitBacklog(waiting + 1)

	ctx, cancel := context.WithTimeout(ctx, testenv.Patience) // a poll must have one
	defer cancel()
	var first []string
	for range waiting / 2 {
		task, err := service.PollWorkflowTaskQueue(ctx, &workflowservice.PollWorkflowTaskQueueRequest{Namespace: stack.Namespace.Name, TaskQueue: queue})
		require.NoError(t, err)
		first = append(first, task.GetWorkflowType().GetName())
	}
	require.Contains(t, first, "DrainInbox")
}

func TestServeOutlivesAWorkerThatCannotStart(t *testing.T) {
	t.Parallel()
	stack := testenv.NewStack(t, testenv.Options{Proxies: true})
	stack.MirrorProxy.Cut()
	serve := stack.Start("serve")
	serve.AwaitLog("connected to Temporal")
	serve.AwaitLog("connected to the inbox")
	stack.TemporalProxy.Cut()
	stack.MirrorProxy.Restore()
	serve.AwaitLog("cannot run the worker")

	r := route{stack, t, serve.WebhookURL}
	r.post("a", eventBody("created", 1, 1, `"core"`, `"name":"A"`))
	stack.TemporalProxy.Restore()
	_, err := r.await("a")
	require.NoError(t, err)
}

func TestADeliveryWaitsForAMirrorThatHasLostItsTables(t *testing.T) {
	t.Parallel()
	stack := testenv.NewStack(t, testenv.Options{})
	r := route{stack, t, stack.Serve().WebhookURL}
	r.deliver("before", eventBody("created", 1, 1, `"core"`, `"name":"A"`))
	_, err := stack.DB.Exec(t.Context(), `DROP SCHEMA joor CASCADE`)
	require.NoError(t, err)
	_, err = stack.InboxDB.Exec(t.Context(), `ALTER TABLE joor.inbox ADD CHECK (false) NOT VALID`) // so that it waits in its workflow
	require.NoError(t, err)

	r.post("during", eventBody("created", 2, 1, `"core"`, `"name":"B"`))
	testenv.Eventually(t, func() error {
		run, err := stack.Temporal.DescribeWorkflowExecution(t.Context(), "during", "")
		if pending := run.GetPendingActivities(); len(pending) == 0 || pending[0].GetLastFailure() == nil {
			return errors.Join(err, fmt.Errorf("no attempt has failed yet: %v", pending))
		}
		require.Contains(t, run.GetPendingActivities()[0].GetLastFailure().GetMessage(), "run joorsync migrate")
		return nil
	})
	stack.MustRun("migrate")
	_, err = r.await("during")
	require.NoError(t, err)
	require.Equal(t, `B`, r.shows(2, `core->>'name'`))
}

func TestAnyErrorThatOneProductCausesHoldsUpThatProductAlone(t *testing.T) {
	t.Parallel()
	_, r := twoWays(t)
	_, err := r.DB.Exec(t.Context(), `
		CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			CASE new.product_id
			WHEN '1' THEN RAISE insufficient_privilege;
			WHEN '2' THEN RAISE 'a code of our own' USING ERRCODE = 'ZZ123';
			WHEN '3' THEN PERFORM FROM no_such_table;
			WHEN '4' THEN PERFORM pg_terminate_backend(pg_backend_pid());
			WHEN '5' THEN RAISE serialization_failure;
			WHEN '6' THEN RAISE lock_not_available;
			ELSE NULL; END CASE;
			RETURN new;
		END $$;
		CREATE TRIGGER refuse BEFORE INSERT ON joor.product_state FOR EACH ROW EXECUTE FUNCTION refuse();
		CREATE INDEX by_size ON joor.product_state (((core->>'size')::int))`)
	require.NoError(t, err)
	for product := range 9 {
		size := map[bool]string{true: "XL", false: "38"}[product == 7]
		r.post(fmt.Sprint(product), eventBody("created", product, 1, `"core"`, `"size":"`+size+`"`))
	}
	r.Start("worker")
	r.awaitValue("0 8", `SELECT string_agg(delivery_id, ' ' ORDER BY delivery_id) FROM joor.deliveries`)
	testenv.Eventually(t, func() error {
		var waiting int
		require.NoError(t, r.InboxDB.QueryRow(t.Context(), `SELECT count(*) FROM joor.inbox WHERE tries > 0 AND applied_at IS NULL`).Scan(&waiting))
		if waiting != 7 {
			return errors.New("not all of the others have been tried")
		}
		return nil
	})

	_, err = r.DB.Exec(t.Context(), `DROP FUNCTION refuse CASCADE; DROP INDEX joor.by_size`)
	require.NoError(t, err)
	r.awaitValue("9", `SELECT count(*) FROM joor.products`)
}
