package shell_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/cli/shell"
)

func TestAShellReadsAQuotedTextAsThatOneWord(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"", "dlv-1", "a b", "it's", `$HOME "x" \`, "a*", "~", "é\n"} {
		out, err := exec.CommandContext(t.Context(), "sh", "-c", "set -- "+shell.Quote(text)+`; printf '%s:%s' "$#" "$1"`).Output()
		require.NoError(t, err)
		require.Equal(t, "1:"+text, string(out))
	}
}
