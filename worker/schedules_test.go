package worker

import (
	"bytes"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"joorsync/internal/config"
	"joorsync/internal/starter"
	"joorsync/internal/testenv"
)

// changingAccounts is a list of accounts that a test edits between steps.
type changingAccounts struct {
	config.Fixed
	loading bool
}

func (a *changingAccounts) Loaded() bool { return !a.loading }

// accountWith has API keys and the given URLs. No worker runs, so nothing calls them.
func accountWith(name string, urls ...config.Key) config.Account {
	values := config.Values{}
	for _, key := range append(urls, config.TokenURL, config.APIURL, config.AccountID, config.ClientID, config.ClientSecret, config.Username, config.Password) {
		values[key] = "set"
	}
	return config.Resolve(name, nil, values)
}

func TestSchedulesFollowTheAccounts(t *testing.T) {
	t.Parallel()
	c := testenv.Temporal(t).Client(t)
	var log bytes.Buffer
	workerWith := func(accounts config.Accounts) *keeper {
		return newKeeper(Deps{
			Temporal: starter.New(c, "", nil), Accounts: accounts, Settings: config.Settings{MonitorInterval: time.Hour},
			Log: slog.New(slog.NewTextHandler(&log, nil)),
		})
	}
	now := time.Now()
	sweep := func(k *keeper) {
		now = now.Add(sweepInterval)
		testenv.Eventually(t, func() error { return k.step(t.Context(), now) })
	}
	handle := func(id string) client.ScheduleHandle {
		return c.ScheduleClient().GetHandle(t.Context(), "joorsync:"+id)
	}
	exists := func(id string) bool { return testenv.Schedule(t, handle(id)) != nil }
	sweepUntil := func(k *keeper, done func() bool) {
		testenv.Eventually(t, func() error {
			if sweep(k); !done() {
				return fmt.Errorf("strays: %v", k.strays)
			}
			return nil
		})
	}

	accounts := &changingAccounts{Fixed: config.Fixed{
		accountWith("both", config.SubscriptionURL, config.ExportURL), accountWith("hooks", config.SubscriptionURL),
		accountWith("export", config.ExportURL), accountWith("neither"),
	}}
	first := workerWith(accounts)
	sweep(first)
	sweep(first)
	for id, want := range map[string]bool{
		"prune": true, "monitor/both": true, "reconcile/both": true, "monitor/hooks": true, "reconcile/hooks": false,
		"monitor/export": true, "reconcile/export": true, "monitor/neither": false,
	} {
		require.Equal(t, want, exists(id), id)
	}
	require.Equal(t, 1, strings.Count(log.String(), "account hooks has reconciliation from the bulk export turned off: set JOOR_EXPORT_URL"))
	require.Equal(t, 2, strings.Count(log.String(), "JOORSYNC_PUBLIC_URL is not set"), "once for each account with a subscription")

	t.Log("a second worker with the same settings updates nothing")
	sweep(workerWith(accounts))
	require.Zero(t, testenv.Schedule(t, handle("monitor/both")).Info.LastUpdateAt.Unix())

	t.Log("a deleted schedule comes back")
	require.NoError(t, handle("prune").Delete(t.Context()))
	sweepUntil(first, func() bool { return exists("prune") })

	t.Log("unset keys remove a schedule unless it is paused; a removed account's goes even so")
	for _, id := range []string{"monitor/both", "monitor/hooks"} {
		require.NoError(t, handle(id).Pause(t.Context(), client.SchedulePauseOptions{}))
	}
	accounts.Fixed = config.Fixed{accountWith("both"), accountWith("export", config.ExportURL)}
	sweep(first)
	require.Equal(t, []bool{true, false, false}, []bool{exists("monitor/both"), exists("reconcile/both"), exists("monitor/hooks")})

	t.Log("a worker removes others' schedules only once its accounts have loaded, and on a second sighting")
	foreign := client.ScheduleOptions{ID: "joorsync:payroll/export", Paused: true, Action: &client.ScheduleWorkflowAction{Workflow: "Pay", TaskQueue: "other"}}
	_, err := c.ScheduleClient().Create(t.Context(), foreign)
	require.NoError(t, err)
	none := &changingAccounts{loading: true}
	late := workerWith(none)
	for range 3 {
		sweep(late)
	}
	none.loading = false
	sweep(late)
	require.True(t, exists("monitor/export"))
	sweepUntil(late, func() bool { return !exists("monitor/export") })
	require.True(t, exists("payroll/export"))
}
