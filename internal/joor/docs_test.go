package joor

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDocsListEveryAssumedName(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/integrations/joor.md")
	require.NoError(t, err)
	for name, value := range assumed {
		require.Contains(t, string(page), "| `"+name+"` | `"+value+"` |")
	}
}
