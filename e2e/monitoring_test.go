package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"joorsync/internal/inspect"
	"joorsync/internal/joorsim"
	"joorsync/internal/testenv"
)

// TestMonitoring gives a joorsync one of everything that can be reported, and
// then holds the rules, the dashboard and the docs against what it exports.
func TestMonitoring(t *testing.T) {
	t.Parallel()
	sim := joorsim.New(joorsim.Options{Seed: 1, Products: 20})
	t.Cleanup(sim.Close)
	s := testenv.NewStack(t, testenv.Options{Env: sim.Env()})
	serve := s.Serve("JOORSYNC_MONITOR_INTERVAL=1s", "JOORSYNC_CREDIT_BUDGET=300", statusKey)
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(receiver.Close)
	statusAddDestination(t, s, "pim", receiver.URL)
	sim.DeliverTo(serve.WebhookURL)
	monitoringAwait(t, serve, `joorsync_last_reconciliation_timestamp_seconds{account="default"}`)

	edit := sim.Edit(sim.IDs()[0], joorsim.SKUs)
	for _, d := range []joorsim.Delivery{edit, edit, {ID: "unreadable", Body: []byte("not JSON")}} {
		sim.Send(d)
		require.NoError(t, sim.Wait(t.Context()))
	}
	sim.Lose(sim.Delete(sim.IDs()[1]))
	monitoringAwait(t, serve, `joorsync_open_discrepancies{account="default"} 1`, `joorsync_resync_pending{account="default"} 0`)
	sim.Suspend() // and with no public URL, joorsync leaves it so
	exported := monitoringAwait(t, serve,
		`joorsync_subscription_state{account="default",state="suspended"} 1`,
		`joorsync_expired_24h{account="default"} 1`,
		`joorsync_failed_deliveries{account="default"} 1`,
		`joorsync_problem{account="default",kind="subscription",subject=""} 1`,
		`joorsync_backend_up{backend="temporal"} 1`,
		`joorsync_destination_held_products{destination="pim"} 20`,
		"temporal_request_failure_total", // from the repeated delivery
		"joorsync_workflows_open 0")

	t.Run("EveryMetricThatWeNameIsExported", func(t *testing.T) {
		name := regexp.MustCompile(`[^:\w]((?:joorsync|temporal|process)_\w+)`) // a recorded rule's name has colons
		for _, file := range []string{"deploy/monitoring/alerts.yml", "deploy/monitoring/dashboard.json", "docs/monitoring.md", "docs/runbook.md"} {
			for _, metric := range monitoringFind(t, name, monitoringRead(t, file)) {
				found := regexp.MustCompile(`(?m)^(# TYPE )?` + metric + `[ {]`).MatchString(exported)
				assert.True(t, found, "%s names %s", file, metric)
			}
		}
	})

	t.Run("EveryLabelThatTheRulesSelectIsExported", func(t *testing.T) {
		matcher := regexp.MustCompile(`\b(reason=~?"[^"]+)"`)
		for _, match := range monitoringFind(t, matcher, monitoringRead(t, "deploy/monitoring/alerts.yml")) {
			label, values, _ := strings.Cut(strings.Replace(match, "~", "", 1), `="`)
			for value := range strings.SplitSeq(values, "|") {
				assert.True(t, strings.Contains(exported, label+`="`+value+`"`), "no series has %s=%s", label, value)
			}
		}
		assert.True(t, strings.Contains(exported, `joorsync_ingress_answer_seconds_bucket{le="3"}`), "JoorsyncAnswersSlow needs this bucket")
	})

	docs := monitoringRead(t, "docs/monitoring.md")
	t.Run("EveryMetricOfOursIsDocumented", func(t *testing.T) {
		for _, metric := range monitoringFind(t, regexp.MustCompile(`# TYPE (joorsync_\w+)`), exported) {
			assert.True(t, strings.Contains(docs, "`"+metric+"`"), metric)
		}
	})

	t.Run("StatusAgreesWithTheMetrics", func(t *testing.T) {
		printed := s.MustRun("status", "--json")
		var report inspect.Status
		require.NoError(t, json.Unmarshal([]byte(printed), &report))
		require.Len(t, report.Accounts, 1)
		account := report.Accounts[0]
		require.Equal(t, "suspended", string(account.Subscription.State))
		require.Equal(t, new(1), account.Subscription.Expired24h)
		require.Equal(t, 1, account.OpenDiscrepancies)
		require.Equal(t, 1, account.Failed.Deliveries)
		require.Equal(t, 19, account.Reconciliation.Last.Read)
		require.Empty(t, account.FeaturesOff)
		for _, field := range monitoringFind(t, regexp.MustCompile(`"(\w+)":`), printed) {
			assert.True(t, regexp.MustCompile("[`.]"+field+"[`.[]").MatchString(docs), "the field %s is not documented", field)
		}

		table := s.MustRun("status")
		for _, row := range []string{`Subscription +suspended for`, `Expired in 24 h +1,`, `19 read`, `Discrepancies +1\n`, `Features off +none`} {
			require.Regexp(t, row, table)
		}
	})

	t.Run("StatusShowsTheRestWhileTheMirrorIsDown", func(t *testing.T) {
		command := s.Command("status")
		command.Env = append(command.Env, "DATABASE_URL=postgres://joorsync:hunter2@"+testenv.FreeAddress(t)+"/mirror")
		result := testenv.Finish(t, command)
		require.Equal(t, 1, result.Code)
		require.Contains(t, result.Stdout, "Accounts unknown")
		require.Regexp(t, `not applied +0\n`, result.Stdout)
		require.Contains(t, result.Stderr, "the mirror cannot be read")
		require.NotContains(t, result.Stderr, "hunter2")
	})

	t.Run("StatusNamesTheKeyThatTurnsAFeatureOn", func(t *testing.T) {
		command := s.Command("status")
		command.Env = append(command.Env, "JOOR_EXPORT_URL=")
		require.Regexp(t, `Features off .*export.*JOOR_EXPORT_URL`, testenv.Finish(t, command).Stdout)
	})
}

// monitoringAwait scrapes until one scrape has every wanted series, and returns it.
func monitoringAwait(t *testing.T, p *testenv.Process, wanted ...string) (scrape string) {
	t.Helper()
	testenv.Eventually(t, func() error {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, p.AdminURL+"/metrics", nil)
		require.NoError(t, err)
		reply, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer reply.Body.Close()
		body, err := io.ReadAll(reply.Body)
		require.NoError(t, err)
		scrape = string(body)
		for _, series := range wanted {
			if !strings.Contains(scrape, "\n"+series) {
				return fmt.Errorf("the metrics lack %s", series)
			}
		}
		return nil
	})
	return scrape
}

func monitoringRead(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile("../" + file)
	require.NoError(t, err)
	return string(text)
}

// monitoringFind returns the first group of every match, and requires that there is one.
func monitoringFind(t *testing.T, pattern *regexp.Regexp, text string) (found []string) {
	t.Helper()
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	require.NotEmpty(t, found, pattern)
	return found
}
