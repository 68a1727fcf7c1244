package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"joorsync/internal/pimsim"
	"joorsync/internal/testenv"
)

// productState is the JSON of each part, in the order of partNames. The zero value is a product that is not there.
type productState [5]string

var partNames = []string{"core", "images", "colors", "prices", "collections"}

// courses is the states that each product went through. None follows itself, and the first is not the zero value.
type courses map[string][]productState

func (c courses) last(id string) (state productState) {
	if n := len(c[id]); n > 0 {
		state = c[id][n-1]
	}
	return state
}

func (c courses) add(id string, state productState) {
	if state != c.last(id) {
		c[id] = append(c[id], state)
	}
}

func (s productState) refused() bool { return s != productState{} && refusesCore([]byte(s[0])) }

// mirrorCourses reads joor.history, as a consumer would.
func (r *faultRun) mirrorCourses() courses {
	var (
		id     string
		parts  map[string]json.RawMessage
		mirror = courses{}
	)
	rows, _ := r.DB.Query(r.t.Context(), `
		SELECT product_id, CASE WHEN min(part) <> 'product' THEN jsonb_object_agg(part, after) ELSE (
			SELECT whole || jsonb_build_object('core', whole - '{id,version_at}'::text[] - $1::text[]) FROM (SELECT (array_agg(after))[1]) AS a (whole)) END
		FROM joor.history GROUP BY seq, product_id ORDER BY seq`, partNames[1:])
	_, err := pgx.ForEachRow(rows, []any{&id, &parts}, func() error {
		mirror.add(id, mirror.last(id).with(parts, partNames, parts == nil))
		parts = nil
		return nil
	})
	require.NoError(r.t, err)
	return mirror
}

// with returns the state after a change to some parts, or after a delete.
func (s productState) with(values map[string]json.RawMessage, parts []string, deleted bool) productState {
	if deleted {
		return productState{}
	}
	for _, part := range parts {
		if value, ok := values[part]; ok {
			s[slices.Index(partNames, part)] = string(value)
		}
	}
	return s
}

// courses is what the receiver held after each event that it took.
func (f *faultReceiver) courses() courses {
	held := courses{}
	for _, e := range f.Taken() {
		held.add(e.Data.ProductID, held.last(e.Data.ProductID).with(e.Data.Product, e.Data.Parts, e.Type == "product.deleted"))
	}
	return held
}

// requireReceiversFollowed is for when the mirror has stopped changing.
func (r *faultRun) requireReceiversFollowed() {
	mirror, acceptable := r.mirrorCourses(), courses{}
	var refused []string
	for id, states := range mirror {
		for _, state := range slices.DeleteFunc(slices.Clone(states), productState.refused) {
			acceptable.add(id, state)
		}
		if mirror.last(id).refused() {
			refused = append(refused, id)
		}
	}
	require.NotEmpty(r.t, refused, "no product is refused, so the run proves nothing about that")
	for _, f := range r.receivers() {
		r.awaitOnlyRefusedWait(f, refused)
	}
	r.awaitSetAside(refused)

	for _, f := range r.receivers() {
		require.Empty(r.t, f.Faults(), f.name)
		wrong, err := f.Differences(r.t.Context(), r.DB)
		require.NoError(r.t, err)
		var ids []string
		for _, key := range wrong {
			ids = append(ids, key.ProductID)
		}
		require.ElementsMatch(r.t, refused, ids, "the products in which %s differs from the mirror", f.name)
		r.reportReceiver(f, len(refused))
	}
	merged, every := r.merged.courses(), r.everyChange.courses()
	for id := range mirror {
		require.True(r.t, isSubsequence(merged[id], mirror[id]), "product %s went back in time, or through a state that the mirror never had", id)
		require.Equal(r.t, acceptable[id], every[id], "the history of product %s, as every_change gave it", id)
	}
}

func isSubsequence(some, all []productState) bool {
	for _, state := range all {
		if len(some) > 0 && some[0] == state {
			some = some[1:]
		}
	}
	return len(some) == 0
}

// awaitOnlyRefusedWait ends the receiver's spells, and waits until no change is left but the last of each refused product.
func (r *faultRun) awaitOnlyRefusedWait(f *faultReceiver, refused []string) {
	f.React(refuseByContent)
	awaitNoneLeft(r.t, "changes wait for "+f.name, testenv.Patience, func() ([]string, error) {
		rows, _ := r.DB.Query(r.t.Context(), `
			SELECT product_id FROM joor.destinations AS d, joor.revisions AS r
			LEFT JOIN LATERAL (SELECT next, latest, due_at FROM joor.destination_products
			                   WHERE destination = (SELECT id FROM joor.destinations WHERE name = $1) AND product_id = r.product_id AND account = r.account) AS p ON true
			WHERE name = $1 AND (r.seq > through OR due_at IS NOT NULL AND r.revision >= least(next, latest) AND (product_id <> ALL ($2) OR $3 AND r.revision < latest))`,
			f.name, refused, f == r.everyChange)
		return pgx.CollectRows(rows, pgx.RowTo[string])
	})
}

// awaitSetAside waits until just the refused products are set aside. That takes evidence that
// the receiver works, so one more product is sent: the last refusals may have had nothing after them.
func (r *faultRun) awaitSetAside(refused []string) {
	one := route{r.Stack, r.t, r.serve.WebhookURL}
	one.deliver("evidence", eventBody("created", 1, 1, `"core"`, `"name":"Parka"`))
	slices.Sort(refused)
	for _, f := range r.receivers() {
		testenv.Eventually(r.t, func() error {
			if f.Products()[pimsim.Key{Account: "default", ProductID: "1"}] == nil {
				return fmt.Errorf("%s lacks the last product", f.name)
			}
			return nil
		})
		one.awaitValue(fmt.Sprint(refused), `
			SELECT '[' || string_agg(product_id || CASE WHEN set_aside_at IS NULL OR p.answer NOT LIKE '422%' || $2 THEN '?' ELSE '' END, ' ' ORDER BY product_id) || ']'
			FROM joor.destination_products AS p JOIN joor.destinations AS d ON d.id = destination WHERE name = $1 AND due_at IS NOT NULL`, f.name, refusal)
	}
}

func (r *faultRun) reportReceiver(f *faultReceiver, setAside int) {
	require.ElementsMatch(r.t, slices.Collect(maps.Keys(receiverTroubles)), slices.Collect(maps.Keys(f.caused)), "the troubles of %s", f.name)
	requests, taken := f.Requests(), f.Taken()
	refusals := 0
	for _, e := range requests {
		if refuseByContent(e).Status != 0 {
			refusals++
		}
	}
	repeats := len(requests) - len(taken) - refusals - f.caused["500"] - f.caused["503"] - f.caused["429"] - f.caused["stall"]
	r.t.Logf("%s: %d requests, %d taken, %d dropped as repeats, %d refused, troubles %v; it holds %d products, and %d are set aside",
		f.name, len(requests), len(taken), repeats, refusals, f.caused, len(f.Products()), setAside)
}
