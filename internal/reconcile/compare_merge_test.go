package reconcile_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"joorsync/internal/catalog"
	"joorsync/internal/reconcile"
)

// fields writes a product's content as a row would have it.
func (m mirrored) fields() string {
	core := string(m.Ours[catalog.Core])
	fields := []string{core[1 : len(core)-1]}
	for _, part := range []catalog.Part{catalog.Colors, catalog.Prices} {
		if m.Ours[part] != nil {
			fields = append(fields, fmt.Sprintf(`%q:%s`, part, m.Ours[part]))
		}
	}
	return "{" + strings.Join(fields, ",") + "}"
}

func TestARowRemovesNoField(t *testing.T) {
	t.Parallel()
	const twoPrices = `"n":1,"prices":[{"w":1,"r":2},{"w":3,"r":4}]`
	for name, c := range map[string]struct {
		ours, theirs, another string
		verdict, notCarried   string
		repaired, accepted    string // empty for no change
	}{
		"no row has it": {
			ours: `"n":1,"d":"x"`, theirs: `"n":2`, verdict: "repair:core", notCarried: "d", repaired: `"n":2,"d":"x"`,
		},
		"no row has it, further down": {
			ours: `"badge":{"text":"a","color":"red"}`, theirs: `"badge":{"text":"b"}`,
			verdict: "repair:core", notCarried: "badge.color", repaired: `"badge":{"text":"b","color":"red"}`,
		},
		"rows are only a status": {
			ours: `"n":1,"prices":[1]`, theirs: `"status":"on"`, verdict: "repair:core", notCarried: "n prices", repaired: `"n":1,"status":"on","prices":[1]`,
		},
		"other rows have it": {
			ours: `"n":1,"d":"x","e":"y"`, theirs: `"n":2`, another: `"d":"z"`,
			verdict: "repair:core missing_key:core", notCarried: "e", repaired: `"n":2,"d":"x","e":"y"`, accepted: `"n":2,"e":"y"`,
		},
		"ours is only null":       {ours: `"n":1,"d":null`, theirs: `"n":1`, another: `"d":"z"`},
		"it is null in every row": {ours: `"d":"x"`, theirs: `"d":null`, another: `"d":""`, verdict: "missing_key:core", accepted: `"d":null`},
		"it is null in this row":  {ours: `"d":"x"`, theirs: `"d":null`, another: `"d":"z"`, verdict: "repair:core", repaired: `"d":null`},
		"other rows have the list": {
			ours: `"n":1,"prices":[1]`, theirs: `"n":1`, another: `"prices":[]`, verdict: "missing_key:prices", accepted: `"n":1,"prices":[]`,
		},
		"slim entries that agree": {ours: twoPrices, theirs: `"n":1,"prices":[{"w":1},{"w":3}]`, notCarried: "prices.r"},
		"slim entries that differ": {
			ours: twoPrices, theirs: `"n":1,"prices":[{"w":1},{"w":9}]`,
			verdict: "missing_key:prices", notCarried: "prices.r", accepted: `"n":1,"prices":[{"w":1},{"w":9}]`,
		},
		"one entry lacks it": {
			ours: twoPrices, theirs: `"n":1,"prices":[{"w":1,"r":2},{"w":3}]`, verdict: "missing_key:prices", accepted: `"n":1,"prices":[{"w":1,"r":2},{"w":3}]`,
		},
		"an entry goes": {ours: twoPrices, theirs: `"n":1,"prices":[{"w":1,"r":2}]`, verdict: "repair:prices", repaired: `"n":1,"prices":[{"w":1,"r":2}]`},
		"an entry comes without it": {
			ours: `"n":1,"prices":[{"w":1,"r":2}]`, theirs: `"n":1,"prices":[{"w":1,"r":2},{"w":3}]`,
			verdict: "repair:prices", repaired: `"n":1,"prices":[{"w":1,"r":2},{"w":3}]`,
		},
		"entries of entries": {
			ours: `"n":1,"colors":[{"c":1,"skus":[{"s":1,"ean":5}]}]`, theirs: `"n":1,"colors":[{"c":2,"skus":[{"s":1}]}]`,
			verdict: "missing_key:colors", notCarried: "colors.skus.ean", accepted: `"n":1,"colors":[{"c":2,"skus":[{"s":1}]}]`,
		},
		"entries are only names": {
			ours: `"n":1,"colors":[{"c":"red"}]`, theirs: `"n":1,"colors":["red"]`,
			verdict: "missing_key:colors", notCarried: "colors.c", accepted: `"n":1,"colors":["red"]`,
		},
		"a list inside core": {
			ours: `"n":1,"tags":[{"id":1,"t":"a"}]`, theirs: `"n":2,"tags":[{"id":2}]`,
			verdict: "repair:core missing_key:core", notCarried: "tags.t", repaired: `"n":2,"tags":[{"id":1,"t":"a"}]`, accepted: `"n":2,"tags":[{"id":2}]`,
		},
		"PostgreSQL wrote out an exponent": {ours: `"n":11.0,"d":1`, theirs: `"n":1.10e1`, notCarried: "d"},
	} {
		ours := mirrored{}.webhook(t, 10, 11, c.ours)
		var others []*reconcile.Row
		if c.another != "" {
			others = append(others, row(t, 1, c.another))
		}
		v, plan := ours.judge(fromAPI, row(t, 20, c.theirs), others...)
		require.Equal(t, c.verdict, inWords(v, plan), name)
		require.Equal(t, c.notCarried, strings.Join(plan.NotCarried, " "), name)
		if ours = ours.after(v); c.repaired == "" {
			c.repaired = c.ours
		}
		require.JSONEq(t, "{"+c.repaired+"}", ours.fields(), name)

		if c.accepted != "" {
			accepted, err := reconcile.Accept(ours.Product, ours.Known, "decision")
			require.NoError(t, err)
			require.JSONEq(t, "{"+c.accepted+"}", ours.after(accepted).fields(), name)
			require.Empty(t, inWords(ours.after(accepted).judge(fromAPI, row(t, 20, c.theirs), others...)), "%s, once accepted", name)
		}
	}
}

func TestFieldsThatEveryRowAddsAreNoDifferenceFromAWebhook(t *testing.T) {
	t.Parallel()
	ours := mirrored{}.webhook(t, 10, 91, `"n":1,"images":[{"url":"a"}]`)
	const richer = `"n":1,"status":"on","note":null,"images":[{"url":"a","cdn":"eu"}]`
	require.Empty(t, inWords(ours.judge(fromAPI, row(t, 10, richer), row(t, 1, richer))))
	require.Equal(t, "tie:core", inWords(ours.judge(fromAPI, row(t, 10, richer), row(t, 1, `"n":2`))), "a lost webhook may have added it")
	require.Equal(t, "repair:core repair:images", inWords(ours.judge(fromAPI, row(t, 95, richer))))
}

func TestADelayedWebhookLandsOnASlimRowAndAsksForAnotherLook(t *testing.T) {
	t.Parallel()
	slim := row(t, 30, `"n":30`)
	ours := mirrored{}.webhook(t, 10, 11, `"n":10,"d":10`)
	v, _ := ours.judge(fromAPI, slim)
	ours = ours.after(v)
	require.Equal(t, "outdated", inWords(ours.judge(fromFile, row(t, 25, `"n":25`))), "the row's version is not forgotten")

	ours = ours.webhook(t, 20, 99, `"n":20,"d":20`)
	require.JSONEq(t, `{"n":20,"d":20}`, ours.fields())
	require.NotZero(t, ours.Product.DoubtAt)
	v, _ = ours.judge(fromAPI, slim)
	require.JSONEq(t, `{"n":30,"d":20}`, ours.after(v).fields())
}

// drawValue draws JSON from so few names that two values overlap. Nothing in it is empty.
func drawValue(t *rapid.T, depth int) string {
	switch shape := rapid.IntRange(0, 2).Draw(t, "shape"); {
	case depth == 0 || shape == 0:
		return fmt.Sprint(rapid.IntRange(1, 2).Draw(t, "number"))
	case shape == 1:
		return "{" + drawFields(t, depth-1) + "}"
	}
	entries := make([]string, rapid.IntRange(1, 2).Draw(t, "entries"))
	for i := range entries {
		entries[i] = "{" + drawFields(t, depth-1) + "}"
	}
	return "[" + strings.Join(entries, ",") + "]"
}

func drawFields(t *rapid.T, depth int) string {
	fields := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b", "c"}), 1, 3, rapid.ID).Draw(t, "names")
	for i, name := range fields {
		fields[i] = fmt.Sprintf("%q:%s", name, drawValue(t, depth))
	}
	return strings.Join(fields, ",")
}

func pathsIn(value json.RawMessage, prefix string) (paths []string) {
	var (
		object map[string]json.RawMessage
		list   []json.RawMessage
	)
	_, _ = json.Unmarshal(value, &object), json.Unmarshal(value, &list)
	for name, member := range object {
		paths = append(append(paths, prefix+name), pathsIn(member, prefix+name+".")...)
	}
	for _, entry := range list {
		paths = append(paths, pathsIn(entry, prefix)...)
	}
	return paths
}

func TestNoShapeOfRowRemovesAFieldThatTheExportLacks(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		draw := func() string { return drawFields(t, 2) + `,"prices":[{` + drawFields(t, 2) + `}]` }
		ours, theirs := mirrored{}.webhook(t, 10, 11, draw()), row(t, 20, draw())
		v, _ := ours.judge(fromAPI, theirs)
		repaired := ours.after(v)
		require.Subset(t, pathsIn([]byte(repaired.fields()), ""), pathsIn([]byte(ours.fields()), ""))

		again, _ := repaired.judge(fromAPI, theirs)
		require.Empty(t, again.Repairs)
		for part, content := range v.Content {
			if content != nil {
				canonical, err := catalog.ContentOf(content)
				require.NoError(t, err)
				require.Equal(t, canonical.Hash, v.Product.Parts[part].Hash)
			}
		}
	})
}
