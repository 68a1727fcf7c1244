package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/inspect"
	"joorsync/internal/inspect/problems"
	"joorsync/internal/joorsim"
	"joorsync/internal/notify"
	"joorsync/internal/testenv"
)

// statusKey is the master key of the tests that only watch a destination.
var statusKey = "JOORSYNC_MASTER_KEY=" + base64.StdEncoding.EncodeToString([]byte(strings.Repeat("k", 32)))

// statusAddDestination gives the master key to this one command, so the test's other commands show that they need none.
func statusAddDestination(t *testing.T, s *testenv.Stack, name, url string) {
	command := s.Command("destination", "add", name, "--url", url)
	command.Env = append(command.Env, statusKey)
	result := testenv.Finish(t, command)
	require.Zero(t, result.Code, result.Stderr)
}

// statusAwaitDestination waits until status gives the only destination some figures, and returns the destinations' problems.
func statusAwaitDestination(t *testing.T, s *testenv.Stack, want string) (found []problems.Problem) {
	t.Helper()
	testenv.Eventually(t, func() error {
		var report struct {
			inspect.Status
			Problems []problems.Problem
		}
		require.NoError(t, json.Unmarshal([]byte(s.MustRun("status", "--json")), &report))
		d := report.Destinations[0]
		if got := fmt.Sprintf("%s: holds %d of %d, %d waiting, %d set aside", d.State, d.Holds, *d.ShouldHold, d.Waiting, d.SetAside); got != want {
			return fmt.Errorf("got %s, want %s", got, want)
		}
		for _, p := range report.Problems {
			if strings.HasPrefix(string(p.Kind), "destination_") {
				found = append(found, p)
			}
		}
		return nil
	})
	return found
}

// The steps follow one destination, whose receiver answers with text that is harmful in a terminal and in chat.
func TestStatusFollowsADestinationFromAWrongURLToAGoneReceiver(t *testing.T) {
	t.Parallel()
	const answer = "<!channel> *no* price\x1b[2J\nthe last line"
	var status atomic.Int32
	status.Store(http.StatusNotFound)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		code := int(status.Load())
		if code == http.StatusOK && strings.Contains(string(body), `"product_id":"10001`) { // 100010 to 100012
			code = http.StatusUnprocessableEntity
		}
		w.WriteHeader(code)
		_, _ = io.WriteString(w, answer)
	}))
	t.Cleanup(receiver.Close)
	sim := joorsim.New(joorsim.Options{Seed: 1, Products: 12})
	t.Cleanup(sim.Close)
	s := testenv.NewStack(t, testenv.Options{})
	serve := s.Serve(statusKey)
	sim.DeliverTo(serve.WebhookURL)
	for _, id := range sim.IDs() {
		sim.Send(sim.Publish(id))
	}
	statusAddDestination(t, s, "pim", receiver.URL+"/hook?key=s3cret-in-the-query")

	t.Log("a mistyped URL is one problem at once, and no product is set aside")
	found := statusAwaitDestination(t, s, "failing: holds 0 of 12, 12 waiting, 0 set aside")
	require.Len(t, found, 1)
	require.Equal(t, "destination_stuck (pim)", found[0].Name())
	require.Contains(t, notify.Began(found[0], *found[0].Since).Text, "12 products wait. The last try got: 404 Not Found (!channel) no price")
	require.Regexp(t, `FAIL +destination +Nothing goes through to pim`, s.Run("doctor").Stdout)
	require.Regexp(t, `pim +- +waiting since .*: nothing goes through: 404 Not Found`, s.MustRun("explain", "100001"))

	t.Log("refused products are no lag, and their answer is shown once and whole")
	status.Store(http.StatusOK)
	found = statusAwaitDestination(t, s, "up_to_date: holds 9 of 12, 0 waiting, 3 set aside")
	require.Len(t, found, 1)
	require.Equal(t, "pim has 3 products set aside, such as 100010 of account default: 422 Unprocessable Entity", found[0].Sentence)
	shown := s.MustRun("destination", "show", "pim")
	t.Log(shown)
	const block = "  | 422 Unprocessable Entity\n  | <!channel> *no* price\\x1b[2J\n  | the last line\n"
	require.Equal(t, 1, strings.Count(shown, block))
	require.Regexp(t, `(?s)Secrets +signing_secret, url\n.*/joorsync:publish%2Fpim\n.*100010.*100011.*100012`, shown)
	require.NotContains(t, shown+s.MustRun("destination", "show", "pim", "--json"), "s3cret")
	require.Contains(t, s.MustRun("explain", "100010"), block)
	require.Regexp(t, `pim +\d{4}-\S+ +holds it`, s.MustRun("explain", "100001"))
	for _, command := range [][]string{{"destination", "list"}, {"status"}} {
		require.Regexp(t, `pim +up to date +9 of 12 +0 +- +3 `, s.MustRun(command...))
	}
	monitoringAwait(t, serve,
		`joorsync_destination_state{destination="pim",state="up_to_date"} 1`, `joorsync_destination_lag_seconds{destination="pim"} 0`+"\n",
		`joorsync_destination_held_products{destination="pim"} 9`, `joorsync_destination_wanted_products{destination="pim"} 12`,
		`joorsync_destination_set_aside_products{destination="pim"} 3`, `joorsync_problem{account="",kind="destination_set_aside",subject="pim"} 1`)

	t.Log("a 410 is a problem at once")
	status.Store(http.StatusGone)
	sim.Send(sim.Edit("100001", joorsim.SKUs))
	found = statusAwaitDestination(t, s, "paused: holds 9 of 12, 1 waiting, 3 set aside")
	require.Equal(t, "destination_paused (pim)", found[0].Name())
	require.Contains(t, s.MustRun("destination", "show", "pim"), "The answer that paused it\n  | 410 Gone\n")
}
