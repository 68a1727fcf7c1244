package e2e

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"

	"joorsync/internal/catalog"
	"joorsync/internal/joorsim"
	"joorsync/internal/starter"
	"joorsync/internal/store/subscriptions"
	"joorsync/internal/testenv"
)

// inspection is a stack on which a test runs explain and delivery.
type inspection struct {
	*testenv.Stack
	serve *testenv.Process
}

// send posts a delivery and waits until the ledger has it.
func (s inspection) send(t *testing.T, id, body string) {
	t.Helper()
	s.post(t, id, body)
	testenv.Eventually(t, func() error {
		return s.DB.QueryRow(t.Context(), `SELECT FROM joor.deliveries WHERE delivery_id = $1`, id).Scan()
	})
}

func (s inspection) post(t *testing.T, id, body string) {
	t.Helper()
	testenv.Eventually(t, func() error {
		if answer := joorsim.Post(t.Context(), s.serve.WebhookURL, joorsim.Delivery{ID: id, Body: []byte(body)}); !answer.Accepted() {
			return fmt.Errorf("%d %s", answer.Status, answer.Text)
		}
		return nil
	})
}

// says runs a command and checks its output, without regard to alignment.
func (s inspection) says(t *testing.T, args []string, phrases ...string) string {
	t.Helper()
	result := s.Run(args...)
	t.Logf("joorsync %q\n%s%s", args, result.Stdout, result.Stderr)
	require.Zero(t, result.Code)
	text := strings.Join(strings.Fields(result.Stdout), " ")
	for _, phrase := range phrases {
		require.Contains(t, text, phrase)
	}
	return text
}

func inspectEvent(event, productID string, day int, section, members string) string {
	id, _ := json.Marshal(productID)
	return fmt.Sprintf(`{"event":"product.%s","changes":[%s],"data":{"product":{"id":%s,"version_at":"2026-03-%02dT09:00:00Z",%s}}}`,
		event, section, id, day, members)
}

// inspectedLinks is the part of explain's JSON that leads into the Temporal UI.
type inspectedLinks struct {
	HistoryURL string `json:"history_url"`
	Parts      []struct {
		SetBy struct{ URL string } `json:"set_by"`
	}
}

func inspectLinks(t *testing.T, report string) (links inspectedLinks) {
	require.NoError(t, json.Unmarshal([]byte(report), &links))
	return links
}

func TestExplainAndDelivery(t *testing.T) {
	t.Parallel()
	stack := testenv.NewStack(t, testenv.Options{})
	s := inspection{stack, stack.Serve()}
	mirror := testenv.MirrorAt(t, s.DatabaseURL)

	late := inspectEvent("updated", "42", 2, `"skus"`, `"colors":[{"name":"Navy"}], "prices":[{"currency":"USD","wholesale":95.00}]`)
	s.send(t, "created", inspectEvent("created", "42", 1, `"core","images","skus"`, `"name":"Wool coat","prices":[{"currency":"USD","wholesale":90.00}]`))
	s.send(t, "newer", inspectEvent("updated", "42", 3, `"skus"`, `"prices":[{"currency":"USD","wholesale":120.50},{"currency":"EUR","wholesale":110.00}]`))
	s.send(t, "late", late)
	s.send(t, "renamed", inspectEvent("updated", "42", 4, `"core"`, `"name":"Wool overcoat"`))

	t.Run("explain says what set each part, and what lost", func(t *testing.T) {
		s.says(t, []string{"explain", "42"}, "State live, at version 2026-03-04T09:00:00.000Z", "delivery renamed", "collections - - nothing yet",
			"late product.updated discarded discarded colors, prices: version 2026-03-02T09:00:00Z is older than 2026-03-03T09:00:00Z, set by newer")
		prices := s.says(t, []string{"explain", "42", "--part", "prices"}, `"wholesale": 120.50`, "delivery newer", "late product.updated")
		require.NotContains(t, prices, "renamed")
		require.NotContains(t, prices, "raise --limit")
		require.NotContains(t, prices, "Warning")
		require.NotContains(t, s.says(t, []string{"explain", "42", "--limit", "1"}, "raise --limit"), "late product.updated")
		s.says(t, []string{"explain", "42", "--json"}, `"state": "live"`, `"wholesale": 120.50`, `"set_by": { "kind": "delivery", "id": "newer"`)
	})

	t.Run("explain tells of a delete, a return and the doubt", func(t *testing.T) {
		s.send(t, "first", inspectEvent("created", "43", 1, `"core","images"`, `"name":"Scarf","images":[{"url":"a.jpg"}]`))
		s.send(t, "gone", `{"event":"product.deleted","data":{"product_id":"43"}}`)
		s.says(t, []string{"explain", "43"}, "State deleted", "by delivery gone", "In doubt since")
		s.send(t, "back", inspectEvent("created", "43", 2, `"core"`, `"name":"Scarf"`))
		s.says(t, []string{"explain", "43"}, "State live", "by delivery gone, and came back", "delivery first, before the delete: reads as empty")
	})

	t.Run("an odd ID stays text in the terminal, the shell and the search", func(t *testing.T) {
		const id, widening = "O'Neil \x1b[2J", `x" OR JoorProduct="42`
		s.send(t, "odd/1", inspectEvent("created", id, 1, `"core"`, `"name":"Belt"`))
		s.send(t, "odd/2", inspectEvent("created", widening, 1, `"core"`, `"name":"Belt"`))
		require.NotContains(t, s.says(t, []string{"explain", id}, `--product='O'\''Neil`, "/workflows/"+url.PathEscape(starter.DeliveryWorkflowID("default", "odd/1"))), "\x1b")

		history := func(productID string) (workflowIDs []string) {
			link, err := url.Parse(inspectLinks(t, s.MustRun("explain", productID, "--json")).HistoryURL)
			require.NoError(t, err)
			found, err := s.Temporal.ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{Query: link.Query().Get("query")})
			require.NoError(t, err)
			for _, run := range found.GetExecutions() {
				workflowIDs = append(workflowIDs, run.GetExecution().GetWorkflowId())
			}
			return workflowIDs
		}
		testenv.Eventually(t, func() error {
			if odd, plain := history(id), history("42"); len(odd) != 1 || len(plain) != 4 {
				return fmt.Errorf("found %q and %q", odd, plain)
			}
			return nil
		})
		require.NotContains(t, history(widening), "late")
	})

	t.Run("explain shows only the entries that a repair or discrepancy is about", func(t *testing.T) {
		s.send(t, "stale", inspectEvent("created", "45", 1, `"core","images","skus"`,
			`"name":"Cape","images":[{"url":"cape.jpg"}],"prices":[{"currency":"EUR","wholesale":70.00},{"currency":"USD","wholesale":80.00}]`))
		export := filepath.Join(t.TempDir(), "export.json")
		require.NoError(t, os.WriteFile(export, []byte(`[{"id":"45","version_at":"2026-03-02T09:00:00Z","name":"Cape","images":[],
			"prices":[{"currency":"EUR","wholesale":70.00},{"currency":"USD","wholesale":85.00}]}]`), 0o600))
		s.MustRun("reconcile", "--file", export, "--product", "45")

		text := s.says(t, []string{"explain", "45"}, "export joorsync:reconcile/default/", "/history",
			"prices wholesale 80.00 → 85.00 (USD)", "images emptied removed cape.jpg")
		s.says(t, []string{"explain", "45", "--json"},
			`"differences": [ { "kind": "changed", "field": "wholesale", "where": [ "USD" ], "before": 80.00, "after": 85.00 } ]`)
		require.NotContains(t, text, "EUR")
		require.Regexp(t, `core \S+ \S+ delivery stale .* prices \S+ \S+ export `, text, "the export changed the prices, and only repeated the core")
		require.NotContains(t, s.says(t, []string{"explain", "45", "--part", "prices"}, "EUR", "80.00"), "emptied")
	})

	t.Run("delivery shows the result and the exact body", func(t *testing.T) {
		s.says(t, []string{"delivery", "late"}, "State discarded", "discarded colors, prices", "Next joorsync explain 42")
		s.says(t, []string{"delivery", "late", "--json"}, `"state": "discarded"`, `"joor": null`)
		require.Equal(t, late, s.MustRun("delivery", "late", "--body"))

		s.send(t, "broken", `{"event":"product.updated","changes":["core"],"data":{"product":{"id":"44"}}}`)
		s.says(t, []string{"delivery", "broken"}, "State failed", "version_at")
		s.says(t, []string{"explain", "44"}, "not in the mirror", "broken product.updated failed")
	})

	t.Run("delivery shows JOOR's record of one that never got in", func(t *testing.T) {
		_, err := mirror.Subscriptions.RecordFailedDeliveries(t.Context(), "default", []subscriptions.FailedDelivery{
			{DeliveryID: "lost", Expired: true, Attempts: []subscriptions.FailedAttempt{{Status: "failed", HTTPStatus: http.StatusBadGateway, At: time.Now()}, {Status: "expired"}}},
			{DeliveryID: "knocking", Attempts: []subscriptions.FailedAttempt{{Status: "failed", HTTPStatus: http.StatusServiceUnavailable}}},
		})
		require.NoError(t, err)
		s.says(t, []string{"delivery", "lost"}, "State expired", "failed, HTTP 502", "expired, no HTTP status")
		s.says(t, []string{"delivery", "knocking"}, "State retrying")
		s.says(t, []string{"explain", "42"}, "Warning deliveries to this account were lost")
	})

	t.Run("what was never seen is an error", func(t *testing.T) {
		for _, args := range [][]string{{"explain", "404"}, {"explain", "42", "--account=outlet"}, {"delivery", "404"}, {"delivery", "late", "--account=outlet"}} {
			result := s.Run(args...)
			require.Equal(t, 1, result.Code, args)
			require.Contains(t, result.Stderr, "check the ID and --account")
		}
	})

	t.Run("delivery shows what it can while a back end is down", func(t *testing.T) {
		cmd := s.Command("delivery", "late")
		cmd.Env = append(cmd.Env, "TEMPORAL_ADDRESS="+testenv.FreeAddress(t))
		result := testenv.Finish(t, cmd)
		require.Equal(t, 1, result.Code)
		require.Regexp(t, `(?s)State +discarded.*Workflow +cannot be reached`, result.Stdout)
		require.Contains(t, result.Stderr, "TEMPORAL_ADDRESS")
	})

	t.Run("delivery follows one that is held up, terminated and replayed", func(t *testing.T) {
		lock, err := s.DB.Begin(t.Context())
		require.NoError(t, err)
		defer func() { _ = lock.Rollback(t.Context()) }()
		_, err = lock.Exec(t.Context(), `SELECT FROM joor.product_state WHERE product_id = '42' FOR UPDATE`)
		require.NoError(t, err)

		body := inspectEvent("updated", "42", 5, `"core"`, `"name":"Greatcoat"`)
		held := catalog.Delivery{Account: "default", ID: "held", ReceivedAt: catalog.Arrival(time.Now()), Body: []byte(body)}
		_, err = starter.New(s.Temporal, s.Namespace.Name, slog.New(slog.DiscardHandler)).StartDelivery(t.Context(), held)
		require.NoError(t, err)
		testenv.Eventually(t, func() error {
			if out := s.MustRun("delivery", "held"); !strings.Contains(out, "is locked by another transaction") {
				return fmt.Errorf("no last error in:\n%s", out)
			}
			return nil
		})
		s.says(t, []string{"delivery", "held"}, "State pending", "Workflow Running")
		require.NoError(t, s.Temporal.TerminateWorkflow(t.Context(), "held", "", "by hand"))
		s.says(t, []string{"delivery", "held"}, "State stopped", "Next joorsync replay held")
		require.Equal(t, body, s.MustRun("delivery", "held", "--body"), "only the history has it")

		require.NoError(t, lock.Rollback(t.Context()))
		s.MustRun("replay", "held")
		s.says(t, []string{"delivery", "held"}, "State applied", "set core")

		_, err = s.DB.Exec(t.Context(), `DELETE FROM joor.ledger WHERE delivery_id = 'held'`)
		require.NoError(t, err)
		s.says(t, []string{"delivery", "held"}, "State unrecorded")
	})

	t.Run("delivery finds one that waits in the inbox", func(t *testing.T) {
		s.serve.Stop()
		inbox := testenv.InboxAt(t, s.InboxURL)
		require.NoError(t, inbox.Put(t.Context(), catalog.Delivery{Account: "default", ID: "queued", ReceivedAt: catalog.Arrival(time.Now()), Body: []byte(late)}))
		s.says(t, []string{"delivery", "queued"}, "State pending", "waits to be applied")
		require.Equal(t, late, s.MustRun("delivery", "queued", "--body"))
	})
}
