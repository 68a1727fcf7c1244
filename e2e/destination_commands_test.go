package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/joorsim"
	"joorsync/internal/pimsim"
	"joorsync/internal/publish/manage"
	"joorsync/internal/testenv"
)

// commandsRig is a running joorsync with the products of one account, and a receiver that is no destination yet.
type commandsRig struct {
	accountsStack
	serve   *testenv.Process
	sim     *joorsim.Sim
	pim     *pimsim.Receiver
	url     string
	echo    atomic.Pointer[string] // if set, the receiver refuses each request, and repeats it with this text
	printed strings.Builder        // by the commands, but for the signing secrets that they hand out
}

var signingSecretLine = regexp.MustCompile(`(?m)^whsec_\S+$`)

func newCommandsRig(t *testing.T, account string) *commandsRig {
	t.Parallel()
	r := &commandsRig{pim: pimsim.New(), sim: accountsSim(t, joorsim.Options{Seed: 1})}
	r.accountsStack = newAccountsStack(t, testenv.Options{Env: map[string]string{"JOORSYNC_LOG_LEVEL": "debug"}})
	r.MustRun("account", "add", account)
	r.set(account, "JOOR_WEBHOOK_SECRET", r.sim.Env()["JOOR_WEBHOOK_SECRET"])
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if text := r.echo.Load(); text != nil {
			secrecyEcho(w, request.URL.String(), request.Header.Get("Authorization"), *text)
			return
		}
		r.pim.ServeHTTP(w, request)
	}))
	t.Cleanup(receiver.Close)
	r.url, r.serve = receiver.URL, r.Start("serve")
	r.sim.DeliverTo(r.serve.WebhookURL + "/" + account)
	for range 5 {
		r.sim.Send(r.sim.Create())
	}
	r.awaitMirror(account, r.sim)
	return r
}

// command runs joorsync with standard input, and returns all that it printed.
func (r *commandsRig) command(code int, stdin, line string, env ...string) string {
	r.t.Helper()
	result := r.runWith(stdin, env, strings.Fields(line)...)
	require.Equal(r.t, code, result.Code, "%s: %s", line, result.Stderr)
	r.printed.WriteString(signingSecretLine.ReplaceAllString(result.Stdout, "") + result.Stderr)
	return result.Stdout + result.Stderr
}

func (r *commandsRig) awaitInStep() {
	r.t.Helper()
	testenv.Eventually(r.t, func() error {
		wrong, err := r.pim.Differences(r.t.Context(), r.DB)
		if len(wrong) > 0 {
			return fmt.Errorf("the receiver differs in %v", wrong)
		}
		return err
	})
	r.await("nothing waits", func() bool { return r.count(`count(*) FROM joor.destination_products WHERE due_at IS NOT NULL`) == 0 })
	require.Empty(r.t, r.pim.Faults())
}

// edit changes a product of the default account, and waits until the mirror has that.
func (r *commandsRig) edit() {
	r.sim.Send(r.sim.Edit(r.sim.IDs()[0], joorsim.Core))
	r.awaitMirror("default", r.sim)
}

func TestDestinationCommandsSteerWhatTheReceiverHolds(t *testing.T) {
	r := newCommandsRig(t, "default")
	id := r.sim.IDs()[0]
	var previewed []manage.Sample
	require.NoError(t, json.Unmarshal([]byte(r.command(0, "", "destination preview --json --url "+r.url+" --product "+id, "JOORSYNC_MASTER_KEY=")), &previewed))
	require.Contains(t, r.command(1, "", "destination add pim --url "+r.url, "JOORSYNC_MASTER_KEY="), "openssl rand -base64 32")
	file := filepath.Join(t.TempDir(), "pim.yaml")
	require.NoError(t, os.WriteFile(file, []byte("\uFEFFstart: all\r\nrate: fast\r\n"), 0o600))
	require.Contains(t, r.command(1, "", "destination add pim --file "+file), file+": line 2")

	added := r.command(0, "", "destination add pim --url "+r.url)
	require.Contains(t, added, "products queued: 5")
	require.NoError(t, r.pim.Trust(signingSecretLine.FindString(added)))
	r.awaitInStep()
	var asPreviewed pimsim.Event
	require.NoError(t, json.Unmarshal([]byte(previewed[0].Requests[0].Body), &asPreviewed))
	for _, event := range r.pim.Taken() {
		if asPreviewed.ID = event.ID; event.Data.ProductID == id {
			require.Equal(t, event, asPreviewed)
		}
	}

	r.command(0, "", "destination pause pim")
	r.edit()
	require.Contains(t, r.command(0, "", "destination resend pim "+r.sim.IDs()[1]), "It is paused")
	require.Contains(t, r.command(0, "", "destination retry pim"), "It is paused")
	require.Len(t, r.pim.Taken(), 5)
	r.command(0, "", "destination resume pim")
	r.awaitInStep()
	require.Len(t, r.pim.Taken(), 7)

	filter := fmt.Sprintf("filter: .product_id == %q", id)
	require.Contains(t, r.command(1, filter, "destination update pim --file -"), "would delete 4 of the 5 products")
	require.Contains(t, r.command(0, filter, "destination update pim --file - --dry-run"), "needs --force")
	r.command(0, filter, "destination update pim --file - --force")
	r.await("the others are deleted", func() bool { return len(r.pim.Products()) == 1 })
	require.Contains(t, r.command(0, filter, "destination update pim --file -"), "nothing was changed")
	require.Contains(t, r.command(1, "", "destination update pim --file -"), "it is empty")
	r.command(0, "{}", "destination update pim --file -")
	r.awaitInStep()
	require.Len(t, r.pim.Taken(), 15)

	require.NoError(t, testenv.MirrorAt(t, r.DatabaseURL).Feed.DeclareRestored(t.Context()))
	require.Contains(t, r.command(0, "", "destination resume pim"), "the catalog and its deletes are sent again (products queued: 5)")
	r.awaitInStep()

	require.Contains(t, r.command(0, "", "account add acme"), "do not go to these destinations: pim.")
	r.command(0, "", "destination remove pim")
	require.Contains(t, r.command(1, "", "destination pause pim"), `there is no destination "pim"`)
	require.Len(t, r.pim.Products(), 5)
	require.Zero(t, r.count(`count(*) FROM joor.destination_secrets`))
}

func TestDestinationCommandsRotateSecretsAndLeakNone(t *testing.T) {
	r := newCommandsRig(t, "default")
	const urlKey, bearer = "a-key-in-the-receivers-path", "a-bearer-token-of-the-receiver"
	added := r.command(0, "url: "+r.url+"/"+urlKey+"\nauth: {bearer: api_key}", "destination add pim --file -")
	require.Contains(t, added, "Nothing is sent until its secret api_key is set")
	first := signingSecretLine.FindString(added)
	r.echo.Store(&first)
	r.command(1, "", "destination secret pim api_key "+bearer)
	r.command(1, "", "destination secret pim "+bearer)
	r.command(1, "", "destination secret pim api_key --"+bearer)
	r.command(1, "ftp://"+urlKey, "destination update pim --url -")
	r.command(0, "", "destination secret pim api_key --unset")
	r.command(0, bearer+"\r\n", "destination secret pim api_key")
	r.await("an echo is in a history", func() bool { return strings.Contains(secrecyHistories(r.accountsStack), "echo "+secrecyCanary) })
	for _, line := range []string{"destination show pim", "destination show pim --json", "destination list", "destination preview pim", "status --json"} {
		r.command(0, "", line)
	}
	database := secrecyDump(t, r.DB) + secrecyDump(t, r.InboxDB)

	require.NoError(t, r.pim.Trust(first))
	r.echo.Store(nil)
	r.command(0, "", "destination retry pim")
	r.awaitInStep()

	second := signingSecretLine.FindString(r.command(0, "", "destination rotate pim"))
	require.NoError(t, r.pim.Trust(first, second))
	require.Contains(t, r.command(1, "", "destination rotate pim"), "still signs")
	r.edit()
	r.awaitInStep()

	newKey, oldKey := "JOORSYNC_MASTER_KEY="+accountsNewKey, "JOORSYNC_MASTER_KEY_PREVIOUS="+accountsOldKey
	require.Contains(t, r.command(1, bearer, "destination secret pim api_key", newKey), "opens none")
	require.Contains(t, r.command(1, "", "doctor", newKey), "destination/pim/api_key")
	r.serve.Stop()
	require.Contains(t, r.command(0, "", "secret reencrypt", newKey, oldKey), "Re-encrypted 5 of 5")
	r.serve.Env = append(r.serve.Env, newKey)
	r.serve.Start()
	r.edit()
	r.awaitInStep() // both secrets still sign

	third := signingSecretLine.FindString(r.command(0, "", "destination rotate pim --drop-old", newKey))
	require.NoError(t, r.pim.Trust(second))
	r.edit()
	r.await("the old secret verifies no more", func() bool { return len(r.pim.Faults()) > 0 })

	for place, text := range map[string]string{
		"commands": r.printed.String(), "histories": secrecyHistories(r.accountsStack), "logs": r.serve.Logs(), "database": database + secrecyDump(t, r.DB),
	} {
		control := "echo " + secrecyCanary
		if place == "logs" { // they name the failure, and have none of the receiver's text
			control = "nothing goes through"
		}
		require.NotEmpty(t, secrecyFind(text, control), "the search is blind in the %s", place)
		for _, secret := range []string{urlKey, bearer, first, second, third} {
			require.Empty(t, secrecyFind(text, strings.TrimPrefix(secret, "whsec_")), "%q is in the %s", secret, place)
		}
	}
}
