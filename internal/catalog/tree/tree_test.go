package tree_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog/tree"
)

func TestParseKeepsOrderAndEveryDigit(t *testing.T) {
	node, err := tree.Parse([]byte(`{"z": [19.90, "caf\u00e9", null], "a": true, "n": 12345678901234567890123}`))
	require.NoError(t, err)
	require.Equal(t, tree.Node{Kind: tree.Object, Children: []tree.Node{
		{Kind: tree.List, Key: "z", Children: []tree.Node{
			{Kind: tree.Number, Text: "19.90"}, {Kind: tree.String, Text: "café"}, {Kind: tree.Null, Text: "null"},
		}},
		{Kind: tree.Bool, Key: "a", Text: "true"},
		{Kind: tree.Number, Key: "n", Text: "12345678901234567890123"},
	}}, node)
}

func TestParseRefusesBrokenJSON(t *testing.T) {
	for _, broken := range []string{`{"a": [1, `, `{"a"}`, `[1 2]`, `nope`} {
		_, err := tree.Parse([]byte(broken))
		require.Error(t, err, broken)
	}
}
