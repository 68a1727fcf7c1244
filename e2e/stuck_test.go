package e2e

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/testenv"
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
			catalog.DefaultAccount, id, time.Now(), len(body), body)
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
