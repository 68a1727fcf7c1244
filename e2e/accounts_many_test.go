package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/accounts"
	"joorsync/internal/inspect"
	"joorsync/internal/joorsim"
	"joorsync/internal/testenv"
)

func TestAnAccountIsAddedAndUpdatedFromAFile(t *testing.T) {
	t.Parallel()
	s := newAccountsStack(t, testenv.Options{})
	file := filepath.Join(t.TempDir(), "acme.env")
	add := func(lines ...string) testenv.Result {
		require.NoError(t, os.WriteFile(file, []byte(strings.Join(lines, "\r\n")), 0o600))
		result := s.Run("account", "add", "acme", "--from", file)
		require.NotContains(t, result.Stdout+result.Stderr, "hunter2")
		return result
	}

	refused := add("JOOR_WEBHOOK_SECRET=hunter2", "JOOR_PASWORD=hunter2")
	require.Equal(t, 1, refused.Code)
	require.Contains(t, refused.Stderr, "line 2: JOOR_PASWORD")
	require.NotContains(t, s.MustRun("account", "list"), "acme")

	added := add("DATABASE_URL=postgres://hunter2", "JOOR_WEBHOOK_SECRET=hunter2", "JOOR_PASSWORD=hunter2", "JOOR_SIGNATURE_HEADER=X-Other")
	require.Regexp(t, `(?s)Added account acme.*Left out.*DATABASE_URL.*webhooks +on\n.*export +off, missing .*JOOR_USERNAME, JOOR_EXPORT_URL\n`, added.Stdout)
	require.Contains(t, added.Stderr, "sets JOOR_SIGNATURE_HEADER too")

	updated := add("JOOR_WEBHOOK_SECRET="+joorsim.Secret, "JOOR_PASSWORD=")
	require.Contains(t, updated.Stdout, "Stored for account acme: JOOR_WEBHOOK_SECRET.")
	require.Contains(t, updated.Stderr, "JOOR_PASSWORD is empty in the file, and its stored value stays")
	s.answers(s.Start("ingress").WebhookURL+"/acme", http.StatusOK, "")

	otherKey := s.runWith("JOOR_PASSWORD=x", []string{"JOORSYNC_MASTER_KEY=" + accountsNewKey}, "account", "add", "third", "--from", "-")
	require.Contains(t, otherKey.Stderr, "--force")
	require.NotContains(t, s.MustRun("account", "list"), "third")
}

func TestCommandsThatReadCoverEveryAccount(t *testing.T) {
	t.Parallel()
	s := newAccountsStack(t, testenv.Options{})
	for _, account := range []string{"acme", "outlet"} {
		s.MustRun("account", "add", account)
		s.set(account, "JOOR_WEBHOOK_SECRET", joorsim.Secret)
	}
	serve := s.Start("serve")
	send := func(route string, d joorsim.Delivery) {
		s.await("it is accepted", func() bool { return joorsim.Post(t.Context(), serve.WebhookURL+route, d).Accepted() })
	}
	send("/acme", joorsim.Delivery{ID: "broken", Body: []byte("not JSON")})
	for id, routes := range map[string][]string{"twice": {"/acme", "/outlet"}, "shared": {"", "/outlet"}} {
		for _, route := range routes {
			send(route, markedCreation("any", id, "1"))
		}
	}
	s.await("all are in the ledger", func() bool { return s.count(`count(*) FROM joor.deliveries`) == 5 })

	t.Run("status has a line for each, and the detail of one", func(t *testing.T) {
		all := s.Run("status", "--check")
		require.Equal(t, 1, all.Code)
		require.Regexp(t, `(?s)\nacme +1 +- +- +never +0 +1 +monitoring, export\ndefault +0 .*\noutlet +0 .*unapplied \(failed\), account acme`, all.Stdout)
		require.Regexp(t, `(?s)^Account acme\n.*Failed deliveries +1,.*1 problem`, s.MustRun("status", "--account", "acme"))
		require.Contains(t, s.MustRun("status", "--account", "outlet", "--check"), "No problems")
		for accounts, args := range map[int][]string{3: {"status", "--json"}, 1: {"status", "--json", "--account", "outlet"}} {
			var report inspect.Status
			require.NoError(t, json.Unmarshal([]byte(s.MustRun(args...)), &report))
			require.Len(t, report.Accounts, accounts)
		}
		down := s.runWith("", []string{"TEMPORAL_ADDRESS=" + testenv.FreeAddress(t)}, "status", "--account", "outlet")
		require.Contains(t, down.Stdout, "backend_down (temporal)")
	})

	t.Run("delivery finds the account, and does not guess among several", func(t *testing.T) {
		require.Contains(t, s.MustRun("delivery", "broken"), "broken (account acme)")
		require.Equal(t, "not JSON", s.MustRun("delivery", "broken", "--body"))
		twice := s.Run("delivery", "twice")
		require.Equal(t, 1, twice.Code)
		require.Contains(t, twice.Stderr, "accounts acme, outlet each have")
		require.Contains(t, s.MustRun("delivery", "twice", "--account", "outlet"), "(account outlet)")
		shared := s.Run("delivery", "shared")
		require.Contains(t, shared.Stdout, "(account default)")
		require.Contains(t, shared.Stderr, "accounts default, outlet each have")

		inbox := testenv.InboxAt(t, s.InboxURL)
		s.await("the inbox has a copy of the accounts", func() bool {
			copied, _ := inbox.Accounts(t.Context())
			return len(copied) == 3
		})
		down := s.runWith("", []string{"DATABASE_URL=postgres://joorsync@" + testenv.FreeAddress(t) + "/mirror"}, "delivery", "broken")
		require.Regexp(t, `(?s)\(account acme\).*Ledger +cannot be reached`, down.Stdout)
	})

	t.Run("secret list has every account's keys", func(t *testing.T) {
		require.Regexp(t, `(?s)\nacme +JOOR_WEBHOOK_SECRET +stored.*\ndefault +JOOR_WEBHOOK_SECRET +environment`, s.MustRun("secret", "list"))
		var all, one []accounts.KeySource
		require.NoError(t, json.Unmarshal([]byte(s.MustRun("secret", "list", "--json")), &all))
		require.NoError(t, json.Unmarshal([]byte(s.MustRun("secret", "list", "--json", "--account", "acme")), &one))
		require.Len(t, all, 3*len(one))
		require.Equal(t, one, all[:len(one)])
	})

	t.Run("an empty --account, as from a variable that is not set, does not mean all", func(t *testing.T) {
		for _, command := range [][]string{{"delivery", "broken", "--body"}, {"secret", "list"}, {"status"}} {
			result := s.Run(append(command, "--account=")...)
			require.NotZero(t, result.Code, command)
			require.Empty(t, result.Stdout, command)
		}
	})
}
