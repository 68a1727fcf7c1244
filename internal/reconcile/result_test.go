package reconcile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/reconcile"
)

func TestExcerptsShowWhereTwoValuesPart(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("é", 100)
	ours, theirs := reconcile.Excerpts(long+"30.00"+long, long+"31.00"+long, 20)
	require.Equal(t, []string{"…éééééé30.00ééééééé…", "…éééééé31.00ééééééé…"}, []string{ours, theirs})
	ours, theirs = reconcile.Excerpts("null", "[]", 20)
	require.Equal(t, []string{"-", "[]"}, []string{ours, theirs})
}
