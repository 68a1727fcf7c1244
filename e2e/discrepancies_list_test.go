package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/testenv"
)

func TestDiscrepanciesAreListedForEveryAccountAndDecidedForOne(t *testing.T) {
	t.Parallel()
	s := newAccountsStack(t, testenv.Options{})
	s.Start("serve")
	disagree := func(account string) { // the second file has another price at the same version
		for _, price := range []string{"60.00", "62.00"} {
			file := filepath.Join(t.TempDir(), "export.json")
			require.NoError(t, os.WriteFile(file, []byte(`[{"id": 42, "version_at": "2026-03-02T09:00:00Z", "name": "Shirt",
				"prices": [{"color": "Camel", "currency": "EUR", "wholesale_value": `+price+`}]}]`), 0o600))
			s.MustRun("reconcile", "--account", account, "--file", file, "--complete")
		}
	}
	const row = `42 +tie +prices +\S+ +wholesale_value 60.00 → 62.00 \(Camel, EUR\)\n`

	disagree("default")
	require.Regexp(t, `^PRODUCT .*\n`+row+`$`, s.MustRun("discrepancies", "list"))
	require.Regexp(t, `(?s)"ours": .*"differences": .*"before": 60.00,\s+"after": 62.00`, s.MustRun("discrepancies", "list", "--json"))

	s.MustRun("account", "add", "acme")
	disagree("acme")
	require.Regexp(t, `^ACCOUNT .*\nacme +`+row+`default +`+row+`$`, s.MustRun("discrepancies", "list"))
	require.Regexp(t, `^ACCOUNT .*\ndefault +`+row+`$`, s.MustRun("discrepancies", "list", "--account", "default"))
	for _, mistake := range [][]string{{"list", "--account=acne"}, {"list", "--account="}, {"dismiss", "--all", "--account="}} {
		require.NotZero(t, s.Run(append([]string{"discrepancies"}, mistake...)...).Code, mistake)
	}

	require.Contains(t, s.MustRun("discrepancies", "dismiss", "--all"), "Dismissed 1.")
	require.Regexp(t, `^ACCOUNT .*\nacme +`+row+`$`, s.MustRun("discrepancies", "list"))
}
