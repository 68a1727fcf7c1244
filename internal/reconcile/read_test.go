package reconcile_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/reconcile"
)

func TestOneRowStandsForAProductThatCameTwice(t *testing.T) {
	t.Parallel()
	at := func(reply int64, position, version int, fields string) reconcile.Row {
		r := *row(t, version, fields)
		r.Reply, r.Position = reply, position
		return r
	}
	for name, c := range map[string]struct {
		rows     []reconcile.Row
		position int
		fault    string
	}{
		"the newer version":     {[]reconcile.Row{at(1, 1, 20, same), at(2, 2, 10, renamed)}, 1, ""},
		"the later reply":       {[]reconcile.Row{at(1, 1, 10, same), at(2, 2, 10, renamed)}, 2, ""},
		"a plain repeat":        {[]reconcile.Row{at(1, 1, 10, same), at(1, 2, 10, same)}, 1, ""},
		"a row for each colour": {[]reconcile.Row{at(1, 1, 10, same), at(1, 2, 10, renamed)}, 1, "row 2 has the same id and version_at, and other content"},
	} {
		var best reconcile.BestRows
		best.Offer(c.rows)
		kept := best.Keep(c.rows)
		require.Len(t, kept, 1, name)
		require.Equal(t, c.position, kept[0].Position, name)
		require.Equal(t, c.fault, kept[0].Fault, name)
		require.NotEmpty(t, kept[0].Content[0].JSON)
	}
}

func TestKeysThatAreIDsCannotCrowdOutTheLists(t *testing.T) {
	t.Parallel()
	var survey reconcile.Survey
	for id := range 10_000 {
		survey.Add(row(t, 1, fmt.Sprintf(`"k%d":1,"stock":{"%d":1}`, id, id)).Event)
	}
	survey.Add(row(t, 1, `"prices":[]`).Event)
	require.Less(t, len(survey.Root.Fields)+len(survey.Root.Fields["stock"].Fields), 1000)
	require.Equal(t, 1, survey.Root.Fields["prices"].Present)
}
