package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestContrastShowsWhatDiffers(t *testing.T) {
	t.Parallel()
	long := `"` + strings.Repeat("é", 200) + `"`
	for _, c := range []struct {
		was, now string
		full     bool
		want     string
	}{
		{`[1, 2.50]`, `[1, 2.5]`, false, `was 2.50|now 2.5`},
		{`{"a": 1, "b": 2}`, `{"a": 1, "b": 3}`, false, `was "b": 2|now "b": 3`},
		{`[1, 2]`, `[1]`, false, `was 2|now nothing in their place`},
		{`[1]`, `[]`, false, `was 1|now nothing`},
		{`[1, 2]`, `[2, 1]`, false, `the same entries, in another order or number`},
		{`{"a": 1}`, `null`, false, `was present|now absent`},
		{`null`, `{"a": 1}`, false, `was absent|now present`},
		{`[]`, `[1, 2, 3, 4, 5]`, false, `was nothing|now 1|now 2|now 3|now and 2 more`},
		{`[]`, `[1, 2, 3, 4, 5]`, true, `was nothing|now 1|now 2|now 3|now 4|now 5`},
		{`[]`, `[` + long + `]`, false, `was nothing|now "` + strings.Repeat("é", 119) + "…"},
	} {
		require.Equal(t, c.want, strings.Join(contrast("was", json.RawMessage(c.was), "now", json.RawMessage(c.now), c.full), "|"))
	}
}
