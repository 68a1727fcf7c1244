// Package catalogtest helps property tests of the apply rule: it draws
// deliveries that collide often, and applies them in memory.
package catalogtest

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"time"

	"pgregory.net/rapid"

	"joorsync/internal/catalog"
	"joorsync/internal/config"
)

// Seed makes rapid draw the same cases in every run, unless a flag says otherwise.
func Seed() {
	if flag.Parse(); flag.Lookup("rapid.seed").Value.String() == "0" {
		_ = flag.Set("rapid.seed", "1") // the flag exists, and takes any number
	}
}

// At is a second of a fixed day. Versions and arrivals share this clock.
func At(second int) time.Time { return time.Date(2026, 3, 1, 0, 0, second, 0, time.UTC) }

// versions are in seconds. One is far ahead of every arrival, and one only of the early ones.
var versions = []int{1, 2, 3, 4, 5, 6, 3, 4, 24*3600 + 5, 1e9}

// Deliveries draws a set of deliveries for two products, with few enough
// versions, stamps and contents that ties, deletes and returns are common.
func Deliveries(t *rapid.T) []catalog.Delivery {
	deliveries := make([]catalog.Delivery, rapid.IntRange(1, 10).Draw(t, "deliveries"))
	for i := range deliveries {
		event := rapid.SampledFrom([]string{"created", "updated", "updated", "deleted"}).Draw(t, "event")
		deliveries[i] = catalog.Delivery{
			Account:    config.DefaultAccount,
			ID:         fmt.Sprint("d", i),
			ReceivedAt: At(rapid.IntRange(1, 6).Draw(t, "arrival")),
			Body:       Body(t, event, rapid.IntRange(1, 2).Draw(t, "product"), At(rapid.SampledFrom(versions).Draw(t, "version"))),
		}
	}
	return deliveries
}

// WithRepeats adds copies of some deliveries, which arrive up to 6 s later, and shuffles them all.
func WithRepeats(t *rapid.T, deliveries []catalog.Delivery) []catalog.Delivery {
	repeats := rapid.SliceOfN(rapid.SampledFrom(deliveries), 0, 8).Draw(t, "repeats")
	for i := range repeats {
		repeats[i].ReceivedAt = repeats[i].ReceivedAt.Add(time.Duration(rapid.IntRange(0, 6).Draw(t, "later")) * time.Second)
	}
	return rapid.Permutation(slices.Concat(deliveries, repeats)).Draw(t, "order")
}

// Body draws the sections and content of one event.
func Body(t *rapid.T, event string, product int, version time.Time) []byte {
	if event == "deleted" {
		return fmt.Appendf(nil, `{"event":"product.deleted","data":{"product_id":%d}}`, product)
	}
	sections := rapid.SliceOfNDistinct(
		rapid.SampledFrom([]string{`"core"`, `"images"`, `"skus"`, `"collection_membership"`, `"videos"`}), 0, 4, rapid.ID,
	).Draw(t, "changes")
	fields := ""
	for _, key := range []string{"tags", "images", "colors", "prices", "collections"} {
		if n := rapid.IntRange(0, 2).Draw(t, key); n > 0 {
			fields += fmt.Sprintf(`,%q:[%d]`, key, n)
		}
	}
	return fmt.Appendf(nil, `{"event":"product.%s","changes":[%s],"data":{"product":{"id":%d,"version_at":%q%s}}}`,
		event, strings.Join(sections, ","), product, version.Format(time.RFC3339), fields)
}

// Row is a live product as a reader sees it. Its JSON has no spaces.
type Row struct {
	Version time.Time
	Parts   [catalog.NumParts]string
}

// Fold applies deliveries one by one, as the store does, and returns the live products by ID.
func Fold(t rapid.TB, deliveries []catalog.Delivery) map[string]Row {
	type held struct {
		catalog.Product
		content [catalog.NumParts]string
	}
	products, ledger := map[string]held{}, map[string]catalog.Change{}
	for _, d := range deliveries {
		event, err := catalog.Parse(d.Body)
		if err != nil {
			t.Fatalf("parse %s: %v", d.Body, err)
		}
		p, c := products[event.ProductID], catalog.Change{Event: event, ArrivedAt: d.ReceivedAt, Source: d.ID}
		first, repeat := ledger[d.ID]
		if repeat && !c.ArrivedAt.Before(first.ArrivedAt) {
			continue
		}
		if ledger[d.ID] = c; repeat {
			var again catalog.Rebuilt
			for _, other := range ledger {
				if other.ProductID == c.ProductID && !other.ArrivedAt.Before(c.RebuildFrom()) {
					again.Add(other)
				}
			}
			for part := range p.Backdate(first, &again).All() {
				p.content[part] = string(again.Content[part])
			}
		} else {
			_, replaced := p.Apply(c)
			for part := range replaced.All() {
				p.content[part] = string(event.Content[part].JSON)
			}
		}
		products[event.ProductID] = p
	}

	rows := map[string]Row{}
	for id, p := range products {
		for part := range (catalog.AllParts &^ p.Shown()).All() {
			p.content[part] = part.Empty()
		}
		if p.Live() {
			rows[id] = Row{p.Version, p.content}
		}
	}
	return rows
}
