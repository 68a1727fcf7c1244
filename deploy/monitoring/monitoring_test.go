package monitoring_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/inspect/problems"
	"joorsync/internal/testenv"
)

func promtool(t *testing.T, args ...string) {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), testenv.Tool(t, "promtool"), args...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func TestAlertsFireAndStayQuietAsTheirCasesSay(t *testing.T) {
	t.Parallel()
	read(t, "alerts.yml") // so that go test's cache notices an edit
	read(t, "alerts_test.yml")
	promtool(t, "test", "rules", "alerts_test.yml")
}

func TestEveryAlertHasBothCasesAndARunbookSection(t *testing.T) {
	t.Parallel()
	rules, cases, runbook := read(t, "alerts.yml"), read(t, "alerts_test.yml"), read(t, "../../docs/runbook.md")
	alerts := regexp.MustCompile(`- alert: (\w+)`).FindAllStringSubmatch(rules, -1)
	require.NotEmpty(t, alerts)
	for _, match := range alerts {
		alert := match[1]
		require.Regexp(t, `alertname: `+alert+`\s+exp_alerts:\s+- exp_labels`, cases, "no case fires it")
		require.Regexp(t, `alertname: `+alert+`, exp_alerts: \[\]`, cases, "no case keeps it quiet")
		require.Regexp(t, `runbook: docs/runbook.md#`+strings.ToLower(alert)+`\s`, rules)
		require.Regexp(t, `(?m)^### `+alert+`\s`, runbook)
	}
}

func TestTheRulesCoverEveryKindOfProblemAndNoOther(t *testing.T) {
	t.Parallel()
	var covered []problems.Kind
	for _, match := range regexp.MustCompile(`kind=~?"([^"]+)"`).FindAllStringSubmatch(read(t, "alerts.yml"), -1) {
		for kind := range strings.SplitSeq(match[1], "|") {
			covered = append(covered, problems.Kind(kind))
		}
	}
	require.ElementsMatch(t, problems.Kinds, covered)
	for _, kind := range problems.Kinds {
		require.Contains(t, read(t, "../../docs/monitoring.md"), "\n| `"+string(kind)+"` |")
	}
}

func TestTheDashboardsQueriesAreValidPromQL(t *testing.T) {
	t.Parallel()
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	require.NoError(t, json.Unmarshal([]byte(read(t, "dashboard.json")), &dashboard))

	var rules []string
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			query := strings.ReplaceAll(target.Expr, "$__rate_interval", "5m")
			rules = append(rules, fmt.Sprintf("{record: query%d, expr: %q}", len(rules), query))
		}
	}
	require.NotEmpty(t, rules)
	file := filepath.Join(t.TempDir(), "queries.yml")
	require.NoError(t, os.WriteFile(file, []byte("groups: [{name: dashboard, rules: ["+strings.Join(rules, ", ")+"]}]"), 0o600))
	promtool(t, "check", "rules", file)
}
