package notify

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/inspect"
	"joorsync/internal/inspect/problems"
	"joorsync/internal/store/inbox"
	"joorsync/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var (
	suspended = problems.Problem{Kind: problems.Subscription, Account: "acme", Sentence: "It is suspended.", Remedy: "Resume it."}
	inboxDown = problems.Problem{Kind: problems.BackEndDown, Subject: "inbox"}
)

// rig is two processes that share a real inbox and a webhook, on a clock that the test moves.
type rig struct {
	t         *testing.T
	to        Recipient
	inbox     *inbox.Store
	proxy     *testenv.Proxy
	processes []*Notifier
	now       time.Time
	unread    inspect.Errors

	mu       sync.Mutex
	refusing bool
	tries    int
	received []string
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{t: t, now: time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)}
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.tries++; r.refusing {
			w.WriteHeader(http.StatusBadGateway)
		} else {
			r.received = append(r.received, string(body))
		}
	}))
	t.Cleanup(hook.Close)
	var url string
	r.proxy, url = testenv.ProxyDatabase(t, testenv.Database(t))
	r.to, r.inbox = only(t, "generic+"+hook.URL), testenv.InboxAt(t, url)
	r.restart()
	return r
}

func (r *rig) restart() {
	r.processes = nil
	for range 2 {
		r.processes = append(r.processes, NewNotifier(r.to, r.inbox, time.Minute, slog.New(slog.DiscardHandler)))
	}
}

// pass has the processes look at once, so many times, and returns the notices that this sent.
func (r *rig) pass(looks int, each time.Duration, found ...problems.Problem) []string {
	r.received = nil
	for range looks {
		var group sync.WaitGroup
		for _, process := range r.processes {
			group.Go(func() { _ = process.Tell(r.t.Context(), found, r.unread, r.now) })
		}
		group.Wait()
		r.now = r.now.Add(each)
	}
	return r.received
}

func headings(notices []string) (first []string) {
	for _, notice := range notices {
		heading, _, _ := strings.Cut(notice, ":")
		first = append(first, heading)
	}
	return first
}

func TestAProblemIsToldOnceDailyAndAtItsEnd(t *testing.T) {
	r := newRig(t)
	require.Equal(t, []string{
		"Problem: subscription, account acme\nIt is suspended.\nSince 2027-01-02 12:00 UTC.\nWhat to do: Resume it.",
	}, r.pass(10, time.Minute, suspended))

	r.restart()
	require.Empty(t, r.pass(23, time.Hour, suspended))
	require.Equal(t, []string{"Still a problem", "Still a problem"}, headings(r.pass(26, time.Hour, suspended)))
	require.Equal(t, []string{
		"Ended: subscription, account acme\nIt was: It is suspended.\nFrom 2027-01-02 12:00 UTC to 2027-01-04 12:10 UTC.",
	}, r.pass(30, time.Hour))
}

func TestAProblemThatPassesAtOnceIsNotTold(t *testing.T) {
	r := newRig(t)
	for range 3 {
		require.Empty(t, r.pass(2, time.Minute, suspended))
		require.Empty(t, r.pass(6, time.Minute))
	}
}

func TestAFlappingProblemDoesNotFlood(t *testing.T) {
	for _, period := range []time.Duration{2 * time.Minute, 20 * time.Minute, time.Hour, 4 * time.Hour, 12 * time.Hour} {
		told, r, start := 0, record{}, time.Now()
		for at := time.Duration(0); at < day; at += time.Minute {
			found := map[bool][]problems.Problem{true: {suspended}}[at%period < period/2]
			items := r.update(found, inspect.Errors{}, start.Add(at), time.Minute)
			markTold(items, start.Add(at))
			told += len(items)
		}
		require.Positive(t, told, period)
		require.LessOrEqual(t, told, 7, period)
	}
}

func TestAProblemWhoseSourceCannotBeReadHasNotEnded(t *testing.T) {
	r := newRig(t)
	require.Len(t, r.pass(3, time.Minute, suspended), 1)
	r.unread.Mirror = "connection refused"
	require.Empty(t, r.pass(30, time.Hour))
	r.unread.Mirror = ""
	require.Equal(t, []string{"Still a problem"}, headings(r.pass(3, time.Minute, suspended)))
}

func TestANoticeThatWasNotSentIsTriedAgain(t *testing.T) {
	r := newRig(t)
	r.refusing = true
	r.pass(60, time.Minute, suspended)
	require.Greater(t, r.tries, 2)
	require.Less(t, r.tries, 30, "the tries come ever more slowly")
	r.refusing = false
	require.Equal(t, []string{"Problem"}, headings(r.pass(12, time.Minute, suspended)))

	t.Log("one that began and ended meanwhile is told too")
	r.refusing = true
	r.pass(3, time.Minute, suspended, inboxDown)
	r.pass(10, time.Minute, suspended)
	r.refusing = false
	require.Equal(t, []string{"Ended"}, headings(r.pass(12, time.Minute, suspended)))
}

func TestWithoutTheInboxEachProcessTellsOnlyWhatIsNew(t *testing.T) {
	r := newRig(t)
	require.Len(t, r.pass(3, time.Minute, suspended), 1)
	for _, process := range r.processes { // so that neither has missed its turn at the record
		require.NoError(t, process.Tell(t.Context(), []problems.Problem{suspended}, r.unread, r.now))
	}

	r.proxy.Cut()
	notices := r.pass(10, time.Minute, inboxDown, suspended)
	require.Len(t, notices, len(r.processes))
	require.NotContains(t, strings.Join(notices, ""), "subscription")

	r.proxy.Restore()
	require.Equal(t, []string{"Ended"}, headings(r.pass(30, time.Minute, suspended)))
}

func TestProcessesTakeTurnsThroughAPooler(t *testing.T) {
	r := newRig(t)
	r.inbox = testenv.InboxAt(t, testenv.PgBouncer(t, testenv.Database(t)))
	r.restart()
	require.Len(t, r.pass(10, time.Minute, suspended), 1)
}

func TestAProblemThatOneProcessAloneSeesLasts(t *testing.T) {
	r := newRig(t)
	for range 20 {
		require.NoError(t, r.processes[0].Tell(t.Context(), []problems.Problem{suspended}, r.unread, r.now))
		require.NoError(t, r.processes[1].Tell(t.Context(), nil, r.unread, r.now))
		r.now = r.now.Add(time.Minute)
	}
	require.Equal(t, []string{"Problem"}, headings(r.received))
}
