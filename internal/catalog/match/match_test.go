package match_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/match"
)

// The shapes inside these lists are made up.
func shirt(t *testing.T) match.Text {
	text, err := match.TextOf("100042", [catalog.NumParts][]byte{
		catalog.Core:        []byte(`{"name": "Søren Crêpe Over\u00adshirt", "note": "Men’s, Straße İzmir ＸＬ 麻のシャツ ΟΔΟΣ", "active": true}`),
		catalog.Colors:      []byte(`[{"skus": [{"code": "SH-007-M", "ean": 2000012300004}], "stock": {"AB-123": 4}}]`),
		catalog.Collections: []byte(`[{"id": 7001, "name": "Pre-Fall  2027"}, "Été/Hiver"]`),
	})
	require.NoError(t, err)
	return text
}

func TestASearchOverlooksCaseAndAccents(t *testing.T) {
	for search, want := range map[string]bool{
		"": true, "soren crepe": true, "CRÊPE søren": true, "cre\u0302pe": true, "shirt": true, "overshirt": true, `"crepe, soren"`: true,
		"men's": true, "STRASSE": true, "izmir": true, "xl": true, "シャツ": true, "οδός": true,
		"sh-007-m": true, "300004": true, "100042": true, "ab-123": true,
		"crepe linen": false, "sh-007-l": false, "name": false, "skus": false, "true": false, "%": false, "s_ren": false,
	} {
		q, err := match.Parse(search, "")
		require.NoError(t, err)
		require.Equal(t, want, q.Matches(shirt(t)), search)
	}
}

func TestACollectionIsNamedInFullOrByItsFirstWords(t *testing.T) {
	for name, want := range map[string][2]bool{
		"pre-fall 2027": {true, true}, "7001": {true, true}, "ETE/HIVER": {true, true},
		"Pre-Fall": {false, true}, "été": {false, true},
		"Fall": {}, "Fall 2027": {}, "Pre-Fall 202": {}, "700": {}, "Søren": {},
	} {
		for i, beginning := range []bool{false, true} {
			q, err := match.Parse("", name)
			require.NoError(t, err)
			q.Beginning = beginning
			require.Equal(t, want[i], q.Matches(shirt(t)), "%s, by its beginning: %t", name, beginning)
			require.Equal(t, want[i], slices.Contains(shirt(t).CollectionKeys(), q.CollectionKey()), name)
		}
	}
}

func TestParseRefusesWhatIsTooLongOrNotText(t *testing.T) {
	_, err := match.Parse(strings.Repeat("é", match.MaxLength), "")
	require.NoError(t, err)
	_, err = match.Parse(strings.Repeat("é", match.MaxLength+1), "")
	require.ErrorContains(t, err, "200 characters")
	_, err = match.Parse("", "\xff")
	require.ErrorContains(t, err, "UTF-8")
}
