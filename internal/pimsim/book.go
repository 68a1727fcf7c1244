package pimsim

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// book is what a receiver has been sent and what it holds.
type book struct {
	requests, taken []Event
	bodies          map[string][sha256.Size]byte // by ID
	takenIDs        map[string]bool
	seqs            map[Key]int64
	products        map[Key]Product
	faults          []string
}

func newBook() book {
	return book{bodies: map[string][sha256.Size]byte{}, takenIDs: map[string]bool{}, seqs: map[Key]int64{}, products: map[Key]Product{}}
}

func (b *book) fault(format string, args ...any) {
	b.faults = append(b.faults, fmt.Sprintf(format, args...))
}

func (b *book) note(e Event, body []byte) {
	hash := sha256.Sum256(body)
	if earlier, seen := b.bodies[e.ID]; seen && earlier != hash {
		b.fault("%s stands for two different bodies", e.ID)
	}
	b.bodies[e.ID], b.requests = hash, append(b.requests, e)
}

func (b *book) take(e Event) {
	key := e.Key()
	if b.takenIDs[e.ID] {
		return
	}
	if e.Data.Seq <= b.seqs[key] {
		b.fault("%v: seq %d came after %d", key, e.Data.Seq, b.seqs[key])
	}
	b.takenIDs[e.ID], b.seqs[key], b.taken = true, e.Data.Seq, append(b.taken, e)
	switch held := b.products[key]; {
	case e.Type == "product.deleted":
		delete(b.products, key)
	case e.Type == "product.created" || held == nil: // with start: now, an update can be the first
		b.products[key] = maps.Clone(e.Data.Product)
	default:
		for _, part := range e.Data.Parts {
			held[part] = e.Data.Product[part]
		}
	}
}

// Requests returns every request that had a valid signature, in order.
func (r *Receiver) Requests() []Event { return copyOf(r, &r.requests) }

// Taken returns the events that it has applied, in order and without repeats.
func (r *Receiver) Taken() []Event { return copyOf(r, &r.taken) }

// Faults lists the promises that the sender has broken: a bad signature, an ID used for other content, or a seq that did not rise.
func (r *Receiver) Faults() []string { return copyOf(r, &r.faults) }

func copyOf[T any](r *Receiver, list *[]T) []T {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(*list)
}

// Products returns what it holds.
func (r *Receiver) Products() map[Key]Product {
	r.mu.Lock()
	defer r.mu.Unlock()
	products := map[Key]Product{}
	for key, product := range r.products {
		products[key] = maps.Clone(product)
	}
	return products
}

// Differences lists the products that it does not hold exactly as joor.products has them, or should not hold at all.
func (r *Receiver) Differences(ctx context.Context, mirror *pgxpool.Pool) (wrong []Key, _ error) {
	held := r.Products()
	var (
		key   Key
		parts [5]string
	)
	rows, _ := mirror.Query(ctx, `SELECT account, product_id, core::text, images::text, colors::text, prices::text, collections::text FROM joor.products`)
	_, err := pgx.ForEachRow(rows, []any{&key.Account, &key.ProductID, &parts[0], &parts[1], &parts[2], &parts[3], &parts[4]}, func() error {
		p := held[key]
		if parts != [5]string{string(p["core"]), string(p["images"]), string(p["colors"]), string(p["prices"]), string(p["collections"])} {
			wrong = append(wrong, key)
		}
		delete(held, key)
		return nil
	})
	return slices.AppendSeq(wrong, maps.Keys(held)), err
}
