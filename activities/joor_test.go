package activities_test

import (
	"context"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/activities"
	"joorsync/internal/config"
	"joorsync/internal/joor"
	"joorsync/internal/joorsim"
	"joorsync/internal/store"
	"joorsync/internal/store/calls"
	"joorsync/internal/testenv"
)

// simulatedAccount starts a simulator, and returns an account that uses it.
func simulatedAccount(t *testing.T, name string, options joorsim.Options) (*joorsim.Sim, config.Account) {
	t.Helper()
	sim := joorsim.New(options)
	t.Cleanup(sim.Close)
	settings, err := config.From(sim.Env())
	require.NoError(t, err)
	return sim, config.Resolve(name, nil, settings.Env)
}

func TestJOORClients(t *testing.T) {
	t.Parallel()
	st := testenv.Mirror(t)
	clientOf := func(t *testing.T, j *activities.JOOR, name string) *joor.Client {
		t.Helper()
		client, err := j.Client(name)
		require.NoError(t, err)
		return client
	}
	// tooShortToWait makes a call without credits fail at once.
	tooShortToWait := func(t *testing.T) context.Context {
		t.Helper()
		ctx, cancel := context.WithTimeout(t.Context(), testenv.Patience)
		t.Cleanup(cancel)
		return ctx
	}

	t.Run("share a token until the settings change", func(t *testing.T) {
		t.Parallel()
		first, account := simulatedAccount(t, "moving", joorsim.Options{})
		second, moved := simulatedAccount(t, "moving", joorsim.Options{Brand: "other"})
		accounts := config.Fixed{account}
		j := activities.NewJOOR(accounts, st, 150)
		for _, current := range []config.Account{account, account, moved, moved} {
			accounts[0] = current
			require.NoError(t, clientOf(t, j, "moving").Login(t.Context()))
		}
		require.Equal(t, []int{1, 1}, []int{first.Stats().Calls.Token, second.Stats().Calls.Token})
	})

	t.Run("leave credits for the monitor and for a resume", func(t *testing.T) {
		t.Parallel()
		sim, account := simulatedAccount(t, "busy", joorsim.Options{})
		ctx := tooShortToWait(t)
		untilRefused := func(call func(*joor.Client) error) (calls int) {
			for ; ; calls++ { // each call as if from another worker
				if err := call(clientOf(t, activities.NewJOOR(config.Fixed{account}, st, 22), "busy")); err != nil {
					require.ErrorContains(t, err, "no API credits")
					return calls
				}
			}
		}
		require.Equal(t, 8, untilRefused(func(c *joor.Client) error { _, err := c.ListProducts(ctx, []string{"1"}); return err }))
		require.Equal(t, 2, untilRefused(func(c *joor.Client) error { _, err := c.Subscription(ctx); return err }))
		require.Equal(t, 2, untilRefused(func(c *joor.Client) error { sim.Suspend(); _, err := c.Resume(ctx); return err }))
		require.Equal(t, 20, sim.Stats().Credits)
	})

	t.Run("all stop after one gets a 429", func(t *testing.T) {
		t.Parallel()
		sim, account := simulatedAccount(t, "throttled", joorsim.Options{Credits: 1, CreditWindow: time.Hour})
		ctx := tooShortToWait(t)
		var err error
		for range 3 {
			_, err = clientOf(t, activities.NewJOOR(config.Fixed{account}, st, 150), "throttled").Subscription(ctx)
		}
		require.ErrorContains(t, err, "no API credits")
		require.Equal(t, 1, sim.Stats().Throttled)
	})

	t.Run("record every entry, or the body", func(t *testing.T) {
		t.Parallel()
		sim, account := simulatedAccount(t, "failing", joorsim.Options{})
		client := clientOf(t, activities.NewJOOR(config.Fixed{account}, st, 150), "failing")
		for _, reply := range []struct {
			status int
			body   string
		}{
			{200, `{"errors":[{"status":"400","message":"a\u0000b","details":{"page":"x"}},{"status":"409","message":"busy"}]}`},
			{502, "<h1>Bad Gateway</h1>"},
		} {
			sim.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
				w.WriteHeader(reply.status)
				_, _ = io.WriteString(w, reply.body)
				return true
			})
			_, err := client.Subscription(t.Context())
			require.Error(t, err)
		}
		rows, err := store.All[calls.SyncError](st.Query(t.Context(), `
			SELECT account, call, kind, http_status, code, field, message, details FROM joor.sync_errors WHERE account = 'failing' ORDER BY id DESC`))
		require.NoError(t, err)
		require.Len(t, rows, 3)
		require.Equal(t, 502, rows[0].HTTPStatus)
		require.Equal(t, "<h1>Bad Gateway</h1>", rows[0].Message)
		require.Equal(t, "busy", rows[1].Message)
		require.Equal(t, []string{"GET JOOR_SUBSCRIPTION_URL", "400", "page", "a b"}, []string{rows[2].Call, rows[2].Code, rows[2].Field, rows[2].Message})
	})
}
