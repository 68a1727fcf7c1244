package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"joorsync/internal/catalog"
	"joorsync/internal/joorsim"
	"joorsync/internal/standalone/child"
	"joorsync/internal/store/mirror"
)

// history fills a mirror with products and their changes, and times the questions that people ask of it.
// A second account has the products for the workbook.
func history(ctx context.Context, b *bench) error {
	return withRig(ctx, func(r *rig) error {
		m := &sizedMirror{rig: r, products: b.scaled(200_000)}
		m.sim = joorsim.New(joorsim.Options{Seed: b.seed, Products: m.products})
		defer m.sim.Close()
		midway, err := m.fillHistory(ctx, b, b.scaled(2_000_000))
		if err != nil {
			return err
		}
		began := time.Now()
		if m.server, err = m.serve(ctx, "serve", nil); err != nil {
			return err
		}
		if err := m.awaitSearchIndex(ctx); err != nil {
			return err
		}
		b.record("search_index_s", time.Since(began).Seconds())
		if err := m.recordSizes(ctx, b); err != nil {
			return err
		}
		return m.timeQuestions(ctx, b, midway)
	})
}

// fillHistory applies deliveries in this process, which takes a fraction of the time that
// sending them would. It returns a time at which half of the history had been written.
func (m *sizedMirror) fillHistory(ctx context.Context, b *bench, rows int) (midway time.Time, _ error) {
	store, err := mirror.Open(m.DatabaseURL, 2)
	if err != nil {
		return midway, err
	}
	defer store.Close()
	apply := func(account string, n int, next func(int) joorsim.Delivery) error {
		var group errgroup.Group
		group.SetLimit(1) // the next batch is made meanwhile
		for from := 0; from < n; from += 500 {
			batch := make([]catalog.Delivery, min(500, n-from))
			for i := range batch {
				d := next(from + i)
				batch[i] = catalog.Delivery{Account: account, ID: d.ID, Body: d.Body, ReceivedAt: catalog.Arrival(time.Now())}
			}
			group.Go(func() error { _, err := store.Deliveries.Apply(ctx, batch); return err })
		}
		if err := group.Wait(); err != nil {
			return err
		}
		_, err := m.db.Exec(ctx, `TRUNCATE joor.ledger`) // its bodies would take gigabytes
		return err
	}

	outlet := joorsim.NewCatalog(b.seed+1, m.products/10, nil)
	if _, err := m.run(ctx, "account", "add", "outlet"); err != nil {
		return midway, err
	}
	if err := apply("outlet", m.products/10, func(i int) joorsim.Delivery { return outlet.Publish(productID(i)) }); err != nil {
		return midway, err
	}
	if err := apply("default", m.products, func(i int) joorsim.Delivery { return m.sim.Publish(productID(i)) }); err != nil {
		return midway, err
	}
	random := rand.New(rand.NewPCG(b.seed, 0))
	sections := []joorsim.Section{joorsim.Core, joorsim.Images, joorsim.SKUs, joorsim.Collections}
	for written := 0; written < rows; {
		err := apply("default", rows/40, func(int) joorsim.Delivery {
			random.Shuffle(len(sections), func(i, j int) { sections[i], sections[j] = sections[j], sections[i] })
			return m.sim.Edit(productID(random.IntN(m.products)), sections[:1+random.IntN(len(sections))]...)
		})
		if err == nil {
			err = m.db.QueryRow(ctx, `SELECT count(*) FROM joor.history`).Scan(&written)
		}
		if err != nil {
			return midway, err
		}
		if midway.IsZero() && written >= rows/2 {
			midway = time.Now()
		}
	}
	return midway, m.checkEquals(ctx, m.sim.Catalog)
}

func (m *sizedMirror) recordSizes(ctx context.Context, b *bench) error {
	if err := m.settle(ctx); err != nil {
		return err
	}
	var rows, history, search float64
	err := m.db.QueryRow(ctx, `
		SELECT count(*), pg_total_relation_size('joor.revisions') + pg_total_relation_size('joor.past_values'),
		       pg_total_relation_size('joor.search') / (SELECT count(*) FROM joor.search) FROM joor.history`).Scan(&rows, &history, &search)
	b.record("history_rows", rows)
	b.record("history_row_bytes", history/rows)
	b.record("search_product_bytes", search)
	return err
}

// searchFor draws what a person might type to find a product, or something like it.
func (m *sizedMirror) searchFor(product int) string {
	p, _ := m.sim.Product(productID(product))
	name, sku := strings.Fields(strings.ToLower(p.Name)), p.Colors[0].SKUs[0]
	searches := []string{
		p.Name, name[0], name[2] + " " + name[3], name[0] + " " + name[2] + " " + p.Colors[0].Name,
		p.Identifier, sku.Identifier, sku.Barcode, sku.Barcode[5:], "gabardine " + name[3],
	}
	return searches[product%len(searches)]
}

func (m *sizedMirror) timeQuestions(ctx context.Context, b *bench, midway time.Time) error {
	at := midway.UTC().Format(time.RFC3339Nano)
	random := rand.New(rand.NewPCG(b.seed, 1))
	for _, op := range []operation{
		read("search", func(product int) string { return "/products?q=" + url.QueryEscape(m.searchFor(product)) }),
		read("collection", func(product int) string {
			return "/products?collection=" + []string{"Resort+2028", "Pre-Fall", "Runway", "Holiday"}[product%4]
		}),
		read("product_at", func(product int) string { return "/products/" + productID(product) + "?at=" + at }),
		{"product_at_sql", 300, false, func(ctx context.Context, m *sizedMirror, product int) error {
			var row string
			return m.db.QueryRow(ctx, `SELECT p::text FROM joor.products_at('`+at+`') AS p WHERE account = 'default' AND product_id = '`+productID(product)+`'`).Scan(&row)
		}},
		read("products_at", func(product int) string { return "/products?at=" + at + "&after=" + productID(product/2) }),
		read("product_history", func(product int) string { return "/products/" + productID(product) + "/history" }),
		often(command("search_command", func(product int) []string { return []string{"products", "list", "--search", m.searchFor(product)} })),
		often(command("show_command", func(product int) []string {
			return []string{"products", "show", productID(product), "--at", at, "--account", "default"}
		})),
		often(command("changes_command", func(int) []string { return []string{"changes", "--since", "7d", "--part", "prices"} })),
	} {
		times := make([]time.Duration, op.times)
		for i := range times {
			began := time.Now()
			if err := op.do(ctx, m, random.IntN(m.products)); err != nil {
				return err
			}
			times[i] = time.Since(began)
		}
		b.record(op.name+"_p95_ms", quantile(times, .95))
	}
	return m.timeWorkbook(ctx, b)
}

func often(op operation) operation {
	op.times = 50
	return op
}

// timeWorkbook watches the command's memory as it runs. The peak that Linux reports at its end would include this process's.
func (m *sizedMirror) timeWorkbook(ctx context.Context, b *bench) (err error) {
	var out strings.Builder
	cmd := m.command(ctx, nil, m.binary, "products", "list", "--account", "outlet", "--output", filepath.Join(m.dir, "outlet.xlsx"))
	cmd.Stdout, cmd.Stderr = &out, &out
	began, peak, writer := time.Now(), 0.0, &process{}
	if writer.Process, err = child.Start(cmd); err != nil {
		return err
	}
	for ; !writer.Ended(); time.Sleep(10 * time.Millisecond) {
		now, _ := writer.peakMiB() // it may have just ended
		peak = max(peak, now)
	}
	if !strings.Contains(out.String(), fmt.Sprintf("(products: %d)", m.products/10)) {
		return fmt.Errorf("write the workbook: %s", &out)
	}
	b.record("workbook_s", time.Since(began).Seconds())
	b.record("workbook_rss_mib", peak)
	return nil
}
