package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"joorsync/internal/joorsim"
	"joorsync/internal/store/accounts"
	"joorsync/internal/testenv"
	"joorsync/workflows"
)

const (
	accountsOldKey = "b2xkIG1hc3RlciBrZXkgb2YgMzIgYnl0ZXMuLi4uLi4="
	accountsNewKey = "bmV3IG1hc3RlciBrZXkgb2YgMzIgYnl0ZXMuLi4uLi4="
)

// accountsStack is a migrated stack with a master key.
type accountsStack struct {
	*testenv.Stack
	t *testing.T
}

func newAccountsStack(t *testing.T, o testenv.Options) accountsStack {
	if o.Env == nil {
		o.Env = map[string]string{}
	}
	o.Env["JOORSYNC_MASTER_KEY"] = accountsOldKey
	s := accountsStack{testenv.NewStack(t, o), t}
	s.MustRun("migrate")
	return s
}

// runWith runs a command with standard input and more settings.
func (s accountsStack) runWith(stdin string, env []string, args ...string) testenv.Result {
	s.t.Helper()
	cmd := s.Command(args...)
	cmd.Stdin, cmd.Env = strings.NewReader(stdin), append(cmd.Env, env...)
	return testenv.Finish(s.t, cmd)
}

func (s accountsStack) set(account, key, value string) {
	s.t.Helper()
	result := s.runWith(value+"\r\n", nil, "secret", "set", "--account", account, key)
	require.Zero(s.t, result.Code, result.Stderr)
}

// add adds an account with the values that are a simulated brand's own.
func (s accountsStack) add(account string, sim *joorsim.Sim) {
	s.t.Helper()
	var file strings.Builder
	for _, key := range []string{
		"JOOR_WEBHOOK_SECRET", "JOOR_TOKEN_URL", "JOOR_API_URL", "JOOR_ACCOUNT_ID",
		"JOOR_SUBSCRIPTION_URL", "JOOR_EXPORT_URL", "JOOR_USERNAME", "JOOR_PASSWORD",
	} {
		fmt.Fprintf(&file, "%s='%s'\n", key, sim.Env()[key])
	}
	result := s.runWith(file.String(), nil, "account", "add", account, "--from", "-")
	require.Zero(s.t, result.Code, result.Stderr)
}

// answers sends a delivery that is signed with joorsim.Secret until it gets
// the status, with the text in its answer.
func (s accountsStack) answers(url string, status int, text string) {
	s.t.Helper()
	delivery := joorsim.NewCatalog(1, 0, nil).Create()
	testenv.Eventually(s.t, func() error {
		if answer := joorsim.Post(s.t.Context(), url, delivery); answer.Status != status || !strings.Contains(answer.Text, text) {
			return fmt.Errorf("%s answers %d %s", url, answer.Status, answer.Text)
		}
		return nil
	})
}

func (s accountsStack) awaitMirror(account string, sim *joorsim.Sim) {
	s.t.Helper()
	testenv.Eventually(s.t, func() error {
		differences, err := sim.Differences(s.t.Context(), s.DB, account)
		if len(differences) > 0 {
			return fmt.Errorf("%s: %v", account, differences)
		}
		return err
	})
}

func (s accountsStack) count(query string) (n int) {
	s.t.Helper()
	require.NoError(s.t, s.DB.QueryRow(s.t.Context(), "SELECT "+query).Scan(&n))
	return n
}

func (s accountsStack) await(what string, done func() bool) {
	s.t.Helper()
	testenv.Eventually(s.t, func() error {
		if !done() {
			return errors.New("waiting until " + what)
		}
		return nil
	})
}

func (s accountsStack) monitor(account string) client.ScheduleHandle {
	return s.Temporal.ScheduleClient().GetHandle(s.t.Context(), workflows.SystemID("monitor", account))
}

func accountsSim(t *testing.T, o joorsim.Options) *joorsim.Sim {
	sim := joorsim.New(o)
	t.Cleanup(sim.Close)
	return sim
}

func TestAccountsWithTheSameIDsNeverAffectEachOther(t *testing.T) {
	t.Parallel()
	first := accountsSim(t, joorsim.Options{Seed: 1, Products: 5})
	second := accountsSim(t, joorsim.Options{Seed: 2, Products: 5, Brand: "acme"})
	env := first.Env()
	env["JOORSYNC_MONITOR_INTERVAL"] = "1s"
	env["JOOR_TOKEN_URL"], env["JOOR_API_URL"] = "", "" // the environment would win, and each simulator has its own
	s := newAccountsStack(t, testenv.Options{Env: env})
	s.set("default", "JOOR_TOKEN_URL", first.Env()["JOOR_TOKEN_URL"])
	s.set("default", "JOOR_API_URL", first.Env()["JOOR_API_URL"])
	s.add("acme", second)
	serve := s.Start("serve")
	routes := map[*joorsim.Sim]string{first: serve.WebhookURL, second: serve.WebhookURL + "/acme"}

	// Each has its own backfill, from its own export, with its own token.
	require.Equal(t, first.IDs(), second.IDs())
	s.awaitMirror("default", first)
	s.awaitMirror("acme", second)

	// One delivery ID edits a product here and deletes it there.
	product := first.IDs()[0]
	for sim, d := range map[*joorsim.Sim]joorsim.Delivery{first: first.Edit(product, joorsim.SKUs), second: second.Delete(product)} {
		d.ID = "shared-id"
		sim.DeliverTo(routes[sim])
		sim.Send(d)
	}
	s.awaitMirror("default", first)
	s.awaitMirror("acme", second)
	require.Equal(t, 2, s.count(`count(*) FROM joor.deliveries WHERE delivery_id = 'shared-id'`))
	for _, id := range []string{"shared-id", "acme/shared-id"} {
		testenv.Eventually(t, func() error { return s.Temporal.GetWorkflow(t.Context(), id, "").Get(t.Context(), nil) })
	}
	s.answers(routes[second], http.StatusServiceUnavailable, "signature") // signed with the first one's secret

	// One account's new token, spent credits and paused schedule are its own.
	second.ExpireTokens()
	s.await("acme logs in again", func() bool { return second.Stats().Calls.Token == 2 })
	second.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("X-Throttling-Resets-In", "300")
		w.WriteHeader(http.StatusTooManyRequests)
		return true
	})
	s.await("acme is held", func() bool { return s.count(`count(*) FROM joor.api_holds WHERE account = 'acme'`) == 1 })
	require.NoError(t, s.monitor("acme").Pause(t.Context(), client.SchedulePauseOptions{}))
	checks := first.Stats().Calls.Subscription
	s.await("default is checked again", func() bool { return first.Stats().Calls.Subscription > checks+1 })
	require.Equal(t, 1, first.Stats().Calls.Token)
	require.Zero(t, s.count(`count(*) FROM joor.sync_errors WHERE account = 'default'`))
	require.Equal(t, 2, s.count(`count(DISTINCT account) FROM joor.api_credits`))

	// Removing one ends its route and schedules, and deletes no product.
	require.Contains(t, s.MustRun("account", "remove", "acme"), "products: 4")
	s.answers(routes[second], http.StatusServiceUnavailable, "no such account")
	s.await("acme's schedule is gone", func() bool { return testenv.Schedule(t, s.monitor("acme")) == nil })
	require.NotNil(t, testenv.Schedule(t, s.monitor("default")))
	s.awaitMirror("acme", second)
	require.Zero(t, s.count(`count(*) FROM joor.account_secrets WHERE account = 'acme'`))
}

func TestAccountsAreFollowedAndOutlastTheDatabase(t *testing.T) {
	t.Parallel()
	s := newAccountsStack(t, testenv.Options{Proxies: true})
	ingress := s.Start("ingress")
	acme := ingress.WebhookURL + "/acme"
	s.MustRun("account", "add", "acme")
	s.answers(acme, http.StatusServiceUnavailable, "JOOR_WEBHOOK_SECRET") // the environment's is not inherited
	s.set("acme", "JOOR_WEBHOOK_SECRET", "an earlier secret")
	s.answers(acme, http.StatusServiceUnavailable, "does not match")
	s.set("acme", "JOOR_WEBHOOK_SECRET", joorsim.Secret)
	s.answers(acme, http.StatusOK, "")

	s.MirrorProxy.Cut()
	ingress.AwaitLog("going on with those last read")
	s.answers(acme, http.StatusOK, "")

	// With the inbox gone too, a new process has only the environment.
	s.InboxProxy.Cut()
	ingress.Stop()
	ingress.Start()
	s.answers(ingress.WebhookURL, http.StatusOK, "")
	s.answers(acme, http.StatusServiceUnavailable, "not loaded yet")
	s.MirrorProxy.Restore()
	s.answers(acme, http.StatusOK, "")
}

func TestAnIngressThatStartsWithoutTheMirrorServesStoredAccounts(t *testing.T) {
	t.Parallel()
	s := newAccountsStack(t, testenv.Options{Proxies: true})
	s.MustRun("account", "add", "removed")
	s.set("removed", "JOOR_WEBHOOK_SECRET", joorsim.Secret)
	ingress := s.Start("ingress")
	inbox := testenv.InboxAt(t, s.InboxURL)
	awaitCopyOf := func(name string) {
		s.await("the inbox has a copy of "+name, func() bool {
			copied, _ := inbox.Accounts(t.Context())
			return slices.ContainsFunc(copied, func(a accounts.Account) bool { return a.Name == name && len(a.Secrets) > 0 })
		})
	}
	awaitCopyOf("removed")
	s.MustRun("account", "remove", "removed")
	s.set("default", "JOOR_WEBHOOK_SECRET", "in place of the environment's")
	s.MustRun("account", "add", "acme")
	s.set("acme", "JOOR_WEBHOOK_SECRET", joorsim.Secret)
	awaitCopyOf("acme")

	ingress.Stop()
	s.MirrorProxy.Cut()
	ingress.Start()
	s.answers(ingress.WebhookURL+"/acme", http.StatusOK, "")
	s.answers(ingress.WebhookURL, http.StatusServiceUnavailable, "does not match")
	s.answers(ingress.WebhookURL+"/removed", http.StatusServiceUnavailable, "not loaded yet")
}

func TestAccountsKeepWorkingThroughAMasterKeyRotation(t *testing.T) {
	t.Parallel()
	s := newAccountsStack(t, testenv.Options{})
	s.MustRun("account", "add", "acme")
	s.set("acme", "JOOR_WEBHOOK_SECRET", joorsim.Secret)
	onlyNew := []string{"JOORSYNC_MASTER_KEY=" + accountsNewKey}
	both := append(slices.Clone(onlyNew), "JOORSYNC_MASTER_KEY_PREVIOUS="+accountsOldKey)
	firstAnswer := func(env []string, route string) joorsim.Answer {
		ingress := s.Start("ingress", env...)
		defer ingress.Stop()
		ingress.AwaitLog(`"read the stored accounts`)
		return joorsim.Post(t.Context(), ingress.WebhookURL+route, joorsim.NewCatalog(1, 0, nil).Create())
	}

	require.Contains(t, firstAnswer(onlyNew, "/acme").Text, "cannot be decrypted")
	require.Equal(t, http.StatusOK, firstAnswer(onlyNew, "").Status)
	require.Contains(t, s.runWith("", onlyNew, "secret", "reencrypt").Stderr, "neither master key opens acme/JOOR_WEBHOOK_SECRET")
	require.Contains(t, s.runWith("x", onlyNew, "secret", "set", "JOOR_PASSWORD").Stderr, "--force")

	require.Equal(t, http.StatusOK, firstAnswer(both, "/acme").Status)
	require.Contains(t, s.runWith("", both, "secret", "reencrypt").Stdout, "Re-encrypted 1 of 1")
	require.Equal(t, http.StatusOK, firstAnswer(onlyNew, "/acme").Status)
	require.Contains(t, s.MustRun("secret", "list", "--account", "acme", "--json"), `"source": "unreadable"`, "the old key opens nothing now")
}

func TestAccountsCommandsRefuseMistakes(t *testing.T) {
	t.Parallel()
	s := newAccountsStack(t, testenv.Options{})
	var running sync.WaitGroup
	defer running.Wait()
	for command, cause := range map[string]string{
		"account add Acme/EU":                         "lower-case",
		"account remove default":                      "cannot be removed",
		"account remove default --purge --yes":        "cannot be removed",
		"account remove nobody --purge":               "add --yes",
		"account add acme --from none.env":            "no such file",
		"status --account nobody":                     "no account",
		"secret list --account nobody":                "no account",
		"account remove nobody":                       "no account",
		"secret set --account nobody JOOR_PASSWORD":   "no account",
		"secret unset --account nobody JOOR_PASSWORD": "no account",
		"secret set JOOR_PASSWORD":                    "empty",
		"secret set JOOR_PASWORD":                     "JOOR_PASSWORD",
		"doctor --json":                               "2 of 16 checks failed, for the back ends", // no worker, so no search attributes
	} {
		running.Go(func() {
			t.Run(command, func(t *testing.T) {
				result := testenv.Finish(t, s.Command(strings.Fields(command)...))
				require.Equal(t, 1, result.Code)
				require.Contains(t, result.Stderr, cause)
			})
		})
	}
}
