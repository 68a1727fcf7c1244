package config_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/config"
)

var update = flag.Bool("update", false, "rewrite the tables of docs/settings.md")

func TestTheSettingsPageMatchesTheCode(t *testing.T) {
	const path = "../../docs/settings.md"
	tables := map[string]string{
		"process": "| Variable | Default | Meaning |\n|---|---|---|\n",
		"joor":    "| Variable | Meaning | Account-owned |\n|---|---|---|\n",
	}
	for _, v := range config.Variables() {
		if v.Default != "" {
			v.Default = "`" + v.Default + "`"
		}
		tables["process"] += fmt.Sprintf("| `%s` | %s | %s |\n", v.Name, v.Default, v.Meaning)
	}
	for _, entry := range config.Catalog {
		owned := map[bool]string{true: "yes", false: "no"}[entry.Owned]
		tables["joor"] += fmt.Sprintf("| `%s` | %s | %s: %s |\n", entry.Key, entry.Meaning, owned, entry.Why)
	}

	page, err := os.ReadFile(path)
	require.NoError(t, err)
	want := page
	for name, table := range tables {
		start, end := "<!-- generated: "+name+" -->\n", "<!-- end -->"
		block := regexp.MustCompile(`(?s)` + start + `.*?` + end)
		require.Regexp(t, block, string(page))
		want = block.ReplaceAllLiteral(want, []byte(start+table+end))
	}
	if *update {
		require.NoError(t, os.WriteFile(path, want, 0o644))
		return
	}
	require.Equal(t, string(want), string(page), "run go test ./internal/config -update")
}
