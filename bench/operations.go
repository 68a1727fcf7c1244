package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"time"

	"joorsync/internal/joorsim"
)

// operation is something that a user does to a mirror, with a product that is drawn at random.
type operation struct {
	name    string
	times   int
	command bool // commands are reported, but do not count towards the growth figure
	do      func(ctx context.Context, m *sizedMirror, product int) error
}

var operations = []operation{
	{"delivery", 300, false, func(ctx context.Context, m *sizedMirror, product int) error {
		return m.deliverAndWatch(ctx, m.server, m.sim.Edit(productID(product), joorsim.SKUs))
	}},
	read("get_product", func(product int) string { return "/products/" + productID(product) }),
	read("list_products", func(product int) string { return "/products?limit=100&after=" + productID(product/2) }),
	read("changes", func(product int) string { return fmt.Sprint("/changes?limit=100&after=", product/2) }),
	command("status", func(int) []string { return []string{"status"} }),
	command("explain", func(product int) []string { return []string{"explain", productID(product)} }),
	command("delivery_command", func(product int) []string { return []string{"delivery", fmt.Sprint("past-", product+1)} }),
	command("discrepancies", func(int) []string { return []string{"discrepancies", "list"} }),
	command("replay_failed", func(int) []string { return []string{"replay", "--failed"} }),
	command("reconcile_product", func(product int) []string { return []string{"reconcile", "--product", productID(product)} }),
	command("account_list", func(int) []string { return []string{"account", "list"} }),
	command("migrate", func(int) []string { return []string{"migrate"} }),
}

func productID(index int) string { return fmt.Sprint(100001 + index) }

func read(name string, path func(product int) string) operation {
	return operation{name, 300, false, func(ctx context.Context, m *sizedMirror, product int) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, m.server.adminURL+path(product), nil)
		if err != nil {
			return err
		}
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		defer reply.Body.Close()
		body, err := io.ReadAll(reply.Body)
		if reply.StatusCode != http.StatusOK {
			return fmt.Errorf("%s: %s %s", request.URL, reply.Status, body)
		}
		return err
	}}
}

func command(name string, args func(product int) []string) operation {
	return operation{name, 5, true, func(ctx context.Context, m *sizedMirror, product int) error {
		_, err := m.run(ctx, args(product)...)
		return err
	}}
}

// compare times each operation on both mirrors in turn, so that a change in the machine's speed affects both.
func (b *bench) compare(ctx context.Context, mirrors [2]*sizedMirror) error {
	random := rand.New(rand.NewPCG(b.seed, 0))
	worst := 0.0
	for _, op := range operations {
		var times [2][]time.Duration
		for range op.times {
			for i, m := range mirrors {
				began := time.Now()
				if err := op.do(ctx, m, random.IntN(m.products)); err != nil {
					return err
				}
				times[i] = append(times[i], time.Since(began))
			}
		}
		small, large := quantile(times[0], .5), quantile(times[1], .5)
		b.record(op.name+"_small_ms", small)
		b.record(op.name+"_large_ms", large)
		if !op.command {
			worst = max(worst, large/small)
		}
	}
	b.record("growth", worst)
	return nil
}
