package store_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/catalogtest"
	"joorsync/internal/catalog/match"
	"joorsync/internal/store"
	"joorsync/internal/store/search"
)

// find reads every page of a search, and returns the keys as ACCOUNT/ID.
func (m testMirror) find(f search.Filter, maxRows, maxBytes int) (found []string) {
	m.t.Helper()
	for after := new(store.Key); after != nil; {
		page, err := search.Find(m.t.Context(), m.DB, f, *after, maxRows, maxBytes)
		require.NoError(m.t, err)
		require.LessOrEqual(m.t, len(page.Products), maxRows)
		for _, p := range page.Products {
			found = append(found, p.Account+"/"+p.ProductID)
		}
		after = page.Next
	}
	return found
}

func TestASearchIsRightHoweverFarTheIndexIsBehind(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	type product struct {
		name, collection string
		deleted          bool
	}
	second := 0
	rapid.Check(t, func(t *rapid.T) {
		m.exec(`DELETE FROM joor.product_state`)
		products, then, at := map[string]product{}, map[string]product(nil), time.Time{}
		for range rapid.IntRange(1, 12).Draw(t, "changes") {
			second++
			account, id := rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "account"), rapid.IntRange(1, 3).Draw(t, "id")
			key := fmt.Sprint(account, "/", id)
			d := deleting(fmt.Sprint(second), id, second)
			p, known := products[key]
			if p.deleted = known && rapid.IntRange(0, 3).Draw(t, "delete") == 0; !p.deleted {
				p.name = rapid.SampledFrom([]string{"linen shirt", "silk shirt", "linen xl"}).Draw(t, "name")
				p.collection = rapid.SampledFrom([]string{"fall", "resort"}).Draw(t, "collection")
				d.Body = fmt.Appendf(nil, `{"event":"product.created","data":{"product":%s}}`,
					exportedAt(id, second, fmt.Sprintf(`"name":%q,"collections":[%q]`, strings.ToUpper(p.name), p.collection)))
			}
			d.Account, products[key] = account, p
			m.apply(d)
			switch rapid.IntRange(0, 5).Draw(t, "then") {
			case 0, 1:
				m.index()
			case 2:
				at, then = m.now(), maps.Clone(products)
			}
		}
		if then != nil {
			products = then
		}

		words, collection := rapid.SampledFrom([]string{"", "linen", "shirt lin", "xl"}).Draw(t, "words"), rapid.SampledFrom([]string{"", "fall"}).Draw(t, "in")
		query, err := match.Parse(words, collection)
		require.NoError(t, err)
		f := search.Filter{Query: query, At: at, State: rapid.SampledFrom([]search.State{search.Live, search.Deleted}).Draw(t, "state"),
			Accounts: rapid.SampledFrom([][]string{{"b"}, {"c", "a"}, {"a", "b", "c"}}).Draw(t, "accounts")}
		var want []string
		for key, p := range products {
			lacks := func(word string) bool { return !strings.Contains(p.name, word) }
			if slices.Contains(f.Accounts, key[:1]) && p.deleted == (f.State == search.Deleted) &&
				!slices.ContainsFunc(strings.Fields(words), lacks) && (collection == "" || collection == p.collection) {
				want = append(want, key)
			}
		}
		slices.Sort(want)
		require.Equal(t, want, m.find(f, rapid.IntRange(1, 4).Draw(t, "rows"), rapid.SampledFrom([]int{1, 1 << 20}).Draw(t, "bytes")))
	})
}

func TestARareWordIsFoundFarIntoTheCatalog(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	var deliveries []catalog.Delivery
	for id := 1000; id < 3500; id++ { // more than the rows that a search walks before it asks the index
		deliveries = append(deliveries, catalog.Delivery{Account: "default", ID: fmt.Sprint(id), ReceivedAt: catalogtest.At(1), Body: fmt.Appendf(nil,
			`{"event":"product.created","data":{"product":%s}}`, exportedAt(id, 1, fmt.Sprintf(`"name":"Écharpe №%d","collections":["Drop %d of 2027"]`, id, id)))})
	}
	m.apply(deliveries...)
	m.index()
	for _, asked := range [][2]string{{"ECHARPE no3499", ""}, {"", "drop 3499"}, {"ec 499", "drop 3499"}} {
		query, err := match.Parse(asked[0], asked[1])
		require.NoError(t, err)
		query.Beginning = true
		require.Equal(t, []string{"default/3499"}, m.find(search.Filter{Accounts: []string{"default"}, Query: query}, 10, 1<<20), asked)
	}
}

func TestAProductIsReadWithEveryDigit(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	m.apply(renaming("a", 1, 1), picturing(1, 2, `[12345678901234567890.10]`), renaming("b", 2, 1))
	product, err := search.Get(t.Context(), m.DB, store.Key{Account: "default", ID: "1"}, search.Live, time.Time{})
	require.NoError(t, err)
	require.Equal(t, `{"name": "v1"} [12345678901234567890.10]`, string(product.Core)+" "+string(product.Images))
	page, err := search.Find(t.Context(), m.DB, search.Filter{Accounts: []string{"default"}}, store.Key{}, 1, 1<<20)
	require.NoError(t, err)
	require.Equal(t, search.Page{Products: []search.Product{product}, Next: new(product.Key())}, page)
	_, err = search.Get(t.Context(), m.DB, store.Key{Account: "default", ID: "3"}, search.Live, time.Time{})
	require.Equal(t, store.ErrNotFound, err)
}
