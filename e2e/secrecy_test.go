package e2e

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/protobuf/proto"

	"joorsync/internal/joorsim"
	"joorsync/internal/testenv"
)

const (
	// secrecyCanary is no secret. It travels beside the secrets, and finding it
	// shows that the search would have found them.
	secrecyCanary = "canary-in-the-clear"

	secrecyPassword = `p@ss "wörd"/&<with>+escapes`
	secrecyURLKey   = "key-inside-the-export-url"
	secrecyOther    = "a-secret-in-the-wrong-place"
	secrecyNotify   = "key-inside-the-notify-url"
	secrecyAdmin    = "the-admin-token-of-this-test"
)

func TestNoSecretLeavesJoorsync(t *testing.T) {
	t.Parallel()
	sim := accountsSim(t, joorsim.Options{Seed: 1, Products: 3, Brand: "hush"})
	env := sim.Env()
	secrets := []string{
		env["JOOR_WEBHOOK_SECRET"], env["JOOR_PASSWORD"], env["JOOR_CLIENT_SECRET"], "demo-token-",
		accountsOldKey, secrecyPassword, secrecyURLKey, secrecyOther, secrecyAdmin, secrecyNotify,
	}
	env["JOOR_EXPORT_URL"] += "?key=" + secrecyURLKey
	tokenURL := env["JOOR_TOKEN_URL"]
	env["JOOR_TOKEN_URL"], env["JOORSYNC_ADMIN_TOKEN"] = "", secrecyAdmin
	env["JOORSYNC_LOG_LEVEL"], env["JOORSYNC_MONITOR_INTERVAL"] = "debug", "1s"
	env["JOORSYNC_NOTIFY_URL"] = "generic+http://" + testenv.FreeAddress(t) + "/" + secrecyNotify
	s := newAccountsStack(t, testenv.Options{Env: env})
	s.set("default", "JOOR_TOKEN_URL", tokenURL)

	// The default account's API, and the stored account's login, echo all they know.
	sim.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		secrecyEcho(w, r.Header.Get("Authorization"), r.URL.String(), env["JOOR_PASSWORD"], env["JOOR_WEBHOOK_SECRET"])
		return true
	})
	login := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		password := r.PostFormValue("password")
		secrecyEcho(w, password, url.QueryEscape(password), r.PostFormValue("client_secret"))
	}))
	t.Cleanup(login.Close)
	s.add(secrecyCanary, sim)
	s.set(secrecyCanary, "JOOR_TOKEN_URL", login.URL)
	s.set(secrecyCanary, "JOOR_PASSWORD", secrecyPassword)

	serve := s.Start("serve")
	sim.DeliverTo(serve.WebhookURL + "/" + secrecyCanary)
	sim.Send(sim.Create())
	s.answers(serve.WebhookURL, http.StatusServiceUnavailable, "signature")
	s.await("each echo is recorded", func() bool {
		return s.count(`count(DISTINCT (account, call)) FROM joor.sync_errors WHERE message LIKE '%echo%'`) >= 3 &&
			s.count(`count(*) FROM joor.deliveries`) == 1
	})
	s.await("an echo is in a history", func() bool { return strings.Contains(secrecyHistories(s), "echo "+secrecyCanary) })
	serve.AwaitLog("a notice was not sent")

	places := map[string]string{
		"commands": secrecyCommands(s), "histories": secrecyHistories(s), "metrics": secrecyMetrics(t, serve),
		"database": secrecyDump(t, s.DB) + secrecyDump(t, s.InboxDB),
	}
	serve.Stop()
	places["logs"] = serve.Logs()
	require.Contains(t, places["logs"], `"level":"DEBUG"`)
	for place, text := range places {
		control := "echo " + secrecyCanary
		if place == "metrics" { // they carry the account's name, and none of JOOR's text
			control = secrecyCanary
		}
		require.NotEmpty(t, secrecyFind(text, control), "the search is blind in the %s", place)
		for _, secret := range secrets {
			require.Empty(t, secrecyFind(text, secret), "%q is in the %s", secret, place)
		}
	}
}

func TestSecrecySearchSeesThroughEncodings(t *testing.T) {
	t.Parallel()
	quoted, err := json.Marshal(secrecyPassword)
	require.NoError(t, err)
	texts := []string{string(quoted), fmt.Sprintf("%q", secrecyPassword), url.QueryEscape(secrecyPassword), fmt.Sprintf(`\x%x`, secrecyPassword)}
	for _, before := range []string{"", "a", "ab"} {
		texts = append(texts, base64.StdEncoding.EncodeToString([]byte(before+secrecyPassword+"after")))
	}
	for _, text := range texts {
		require.NotEmpty(t, secrecyFind(text, secrecyPassword), text)
	}
}

// secrecyFind returns the text around a secret, in any usual encoding, or "".
func secrecyFind(text, secret string) string {
	inJSON, _ := json.Marshal(secret)
	quoted := fmt.Sprintf("%q", secret)
	spellings := []string{
		secret, url.QueryEscape(secret), hex.EncodeToString([]byte(secret)),
		string(inJSON[1 : len(inJSON)-1]), quoted[1 : len(quoted)-1],
	}
	for skip := range 3 { // base64 depends on where in a group of three the secret starts
		whole := secret[skip:][:(len(secret)-skip)/3*3]
		spellings = append(spellings, base64.StdEncoding.EncodeToString([]byte(whole)))
	}
	for _, spelling := range spellings {
		if i := strings.Index(text, spelling); i >= 0 {
			return text[max(0, i-200):min(len(text), i+200)]
		}
	}
	return ""
}

// secrecyEcho refuses a call with an error entry that repeats the given texts.
func secrecyEcho(w http.ResponseWriter, texts ...string) {
	message, _ := json.Marshal("echo " + secrecyCanary + " " + strings.Join(texts, " "))
	w.WriteHeader(http.StatusBadRequest)
	_, _ = fmt.Fprintf(w, `{"errors":[{"status":"400","message":%s,"details":{"sent":%[1]s}}]}`, message)
}

// secrecyCommands gathers what commands print, used rightly and wrongly.
func secrecyCommands(s accountsStack) string {
	var printed strings.Builder
	down := testenv.FreeAddress(s.t)
	for _, c := range []struct{ setting, command string }{
		{"", "doctor"},
		{"", "doctor --json"},
		{"", "status --json"},
		{"", "notify test"},
		{"JOORSYNC_NOTIFY_URL=smtp://user:" + secrecyOther + "%zz@" + down, "serve"},
		{"", "reconcile --dry-run"},
		{"", "secret list --account " + secrecyCanary},
		{"", "secret set JOOR_PASSWORD " + secrecyOther},
		{"", "secret set JOOR_PASSWORD --" + secrecyOther},
		{"", "secret set JOOR_PASSWORD=" + secrecyOther},
		{"", "secret set JOOR_EXPORT_URL"},
		{"", "account add other --from -"},
		{"JOORSYNC_MASTER_KEY=" + secrecyOther, "serve"},
		{"JOORSYNC_PUBLIC_URL=http://user:" + secrecyOther + "@" + down, "account list"},
		{"JOORSYNC_PUBLIC_URL=http://user:" + secrecyOther + "@" + down, "doctor"},
		{"DATABASE_URL=postgres://user:" + secrecyOther + "@" + down, "doctor"},
		{"DATABASE_URL=postgres://user:" + secrecyOther + "%zz@" + down, "migrate"},
	} {
		result := s.runWith("ftp://"+secrecyOther, strings.Fields(c.setting), strings.Fields(c.command)...)
		require.NotEqual(s.t, 2, result.Code, "%s: %s", c.command, result.Stderr)
		printed.WriteString(result.Stdout + result.Stderr)
	}
	return printed.String()
}

// secrecyHistories gathers every workflow's events and pending activities, as
// Temporal stores them.
func secrecyHistories(s accountsStack) string {
	var all []byte
	ctx := s.t.Context()
	keep := func(message proto.Message, err error) {
		require.NoError(s.t, err)
		all, err = proto.MarshalOptions{}.MarshalAppend(all, message)
		require.NoError(s.t, err)
	}
	list, err := s.Temporal.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{})
	keep(list, err)
	for _, info := range list.GetExecutions() {
		id, run := info.GetExecution().GetWorkflowId(), info.GetExecution().GetRunId()
		keep(s.Temporal.DescribeWorkflowExecution(ctx, id, run))
		for events := s.Temporal.GetWorkflowHistory(ctx, id, run, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
			keep(events.Next())
		}
	}
	return string(all)
}

func secrecyMetrics(t *testing.T, p *testenv.Process) string {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, p.AdminURL+"/metrics", nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+secrecyAdmin)
	reply, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	return string(text)
}

// secrecyDump copies out every table, as pg_dump does.
func secrecyDump(t *testing.T, db *pgxpool.Pool) string {
	rows, _ := db.Query(t.Context(), `SELECT format('%I.%I', schemaname, relname) FROM pg_stat_user_tables`)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	var dump bytes.Buffer
	for _, table := range tables {
		require.NoError(t, db.AcquireFunc(t.Context(), func(conn *pgxpool.Conn) error {
			_, err := conn.Conn().PgConn().CopyTo(t.Context(), &dump, "COPY (TABLE "+table+") TO STDOUT")
			return err
		}))
	}
	return dump.String()
}
