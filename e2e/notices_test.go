package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/testenv"
)

// notice is a message as a person gets it.
type notice struct{ Title, Message string }

// mailbox is a real SMTP server that asks for a password.
type mailbox struct{ url, api string }

func newMailbox(t *testing.T) mailbox {
	smtp, api := testenv.FreeAddress(t), testenv.FreeAddress(t)
	testenv.NewProcess(t, nil, testenv.Tool(t, "mailpit"), "--smtp", smtp, "--listen", api, "--database", t.TempDir()+"/mail.db",
		"--smtp-auth-accept-any", "--smtp-auth-allow-insecure", "--smtp-disable-rdns", "--disable-version-check").Start()
	m := mailbox{"smtp://joorsync:hunter2@" + smtp + "/?from=joorsync@example.com&to=ops@example.com", "http://" + api + "/api/v1/"}
	testenv.Eventually(t, func() error { return m.get("messages", &struct{}{}) })
	return m
}

func (m mailbox) get(path string, into any) error {
	reply, err := http.Get(m.api + path)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	return json.NewDecoder(reply.Body).Decode(into)
}

func (m mailbox) notices(t *testing.T) (all []notice) {
	var list struct{ Messages []struct{ ID string } }
	require.NoError(t, m.get("messages", &list))
	for _, listed := range slices.Backward(list.Messages) {
		var mail struct{ Subject, Text string }
		require.NoError(t, m.get("message/"+listed.ID, &mail))
		all = append(all, notice{mail.Subject, strings.TrimSpace(mail.Text)})
	}
	return all
}

// hook is a plain webhook.
type hook struct {
	url      string
	mu       sync.Mutex
	received []notice
}

func newHook(t *testing.T) *hook {
	h := &hook{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var n notice
		if body, _ := io.ReadAll(r.Body); json.Unmarshal(body, &n) != nil {
			w.WriteHeader(http.StatusBadRequest)
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		h.received = append(h.received, n)
	}))
	t.Cleanup(server.Close)
	h.url = "generic+" + server.URL + "/hook?template=json"
	return h
}

func (h *hook) notices(*testing.T) []notice {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.received)
}

func TestNoticesReachAMailboxAndAWebhook(t *testing.T) {
	t.Parallel()
	mail, webhook := newMailbox(t), newHook(t)
	receivers := []func(*testing.T) []notice{mail.notices, webhook.notices}
	s := testenv.NewStack(t, testenv.Options{PrivatePostgres: true, Proxies: true, Env: map[string]string{
		"JOORSYNC_NOTIFY_URL": mail.url + " " + webhook.url, "JOORSYNC_MONITOR_INTERVAL": "1s",
	}})
	// heard waits until both have a text, and returns how often each has it.
	heard := func(text string) (times []int) {
		t.Helper()
		testenv.Eventually(t, func() error {
			times = nil
			for _, notices := range receivers {
				all := fmt.Sprint(notices(t))
				if times = append(times, strings.Count(all, text)); slices.Contains(times, 0) {
					return fmt.Errorf("no notice has %q: %s", text, all)
				}
			}
			return nil
		})
		return times
	}
	once := []int{1, 1}

	require.Equal(t, "Sent a test notice to smtp (URL 1).\nSent a test notice to generic (URL 2).\n", s.MustRun("notify", "test"))
	for _, notices := range receivers {
		require.Equal(t, []notice{{"joorsync: a test", "This is a test. joorsync's notices of problems will come here."}}, notices(t))
	}

	t.Log("two processes send one notice between them, and their restart none")
	const failed = "Problem: unapplied (failed), account default"
	serve, ingress := s.Serve(), s.Start("ingress")
	r := route{s, t, serve.WebhookURL}
	r.post("bad", "not JSON")
	heard(failed)
	heard("What to do: The failed ApplyDelivery")
	ingress.Stop()
	serve.Stop()
	stoppedAt := time.Now()
	serve.Start()
	testenv.Eventually(t, func() error { // until it has read what each has been told
		var unread int
		err := s.InboxDB.QueryRow(t.Context(), `SELECT count(*) FROM joor.notices WHERE held_until NOT BETWEEN $1 AND now()`, stoppedAt).Scan(&unread)
		if err == nil && unread > 0 {
			err = fmt.Errorf("%d records are unread", unread)
		}
		return err
	})

	t.Log("with PostgreSQL and Temporal both down")
	s.TemporalProxy.Cut()
	s.CrashPostgres()
	for _, backEnd := range []string{"mirror", "inbox", "temporal"} {
		heard("Problem: backend_down (" + backEnd + ")")
	}

	s.StartPostgres()
	s.TemporalProxy.Restore()
	for _, backEnd := range []string{"mirror", "inbox", "temporal"} {
		heard("Ended: backend_down (" + backEnd + ")")
	}
	require.Equal(t, once, heard(failed))
	for _, notices := range receivers {
		require.NotContains(t, fmt.Sprint(notices(t)), "Ended: unapplied", "it was only out of sight")
	}
	require.NotContains(t, serve.Logs()+ingress.Logs(), "hunter2")
}

func TestStandaloneTellsOnceADayThatItHasEndedWithItsPostgreSQL(t *testing.T) {
	t.Parallel()
	hook, dir := newHook(t), t.TempDir()
	for range 2 {
		s := newStandalone(t, dir, "--disposable")
		s.Env = append(s.Env, "JOORSYNC_NOTIFY_URL="+hook.url)
		s.Start()
		s.AwaitLog("  Commands")
		require.NoError(t, syscall.Kill(s.postgresPid(), syscall.SIGQUIT))
		require.Error(t, s.Wait())
	}
	told := hook.notices(t)
	require.Len(t, told, 2)
	require.Contains(t, told[0].Message, "Problem: backend_down (postgres)")
	require.Contains(t, told[1].Message, "Ended: backend_down (postgres)")
}
