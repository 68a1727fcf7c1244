package discrepancies

import (
	"context"
	"slices"
	"time"

	"joorsync/internal/reconcile"
	"joorsync/internal/store"
	"joorsync/internal/store/products"
)

// Verb is what a person does to a discrepancy.
type Verb string

// The verbs, as joor.decisions has them.
const (
	Accepted  Verb = "accepted"  // JOOR's side is taken
	Dismissed Verb = "dismissed" // ours is kept, until either value changes
	Reopened  Verb = "reopened"  // a dismissal is undone
)

// Impact is how much accepting a selection would change.
type Impact struct {
	At            time.Time `json:"at"` // by the database's clock
	Discrepancies int       `json:"discrepancies"`
	Deletes       int       `json:"deletes"` // products that accepting would delete
	Losses        int       `json:"losses"`  // those, and products in which it would replace content
	LiveProducts  int       `json:"live_products"`
}

// Impact counts a selection.
func (s *Store) Impact(ctx context.Context, sel Selection) (Impact, error) {
	impact, err := store.One[Impact](sel.query(ctx, s.DB, `
		now(), count(*), count(*) FILTER (WHERE kind = 'missing'), count(DISTINCT product_id) FILTER (WHERE kind <> 'deleted'),
		(SELECT count(*) FROM joor.products WHERE account = $1)`, ``))
	return impact, store.Wrap(err, "count discrepancies")
}

// Decision applies a Verb to a Selection.
type Decision struct {
	Selection
	Verb       Verb
	ListedAt   time.Time // those that were opened or changed later are left out, as nobody has seen them
	By         string
	WorkflowID string
	DryRun     bool
}

// Decide carries out a decision. It returns how many discrepancies it decided, and the
// first products that it could not write. Safe to call twice: the count covers both calls.
func (s *Store) Decide(ctx context.Context, d Decision) (count int, unwritten []reconcile.BadRow, err error) {
	var bad reconcile.Tally
	decided := map[string]int{} // by product
	ids, err := store.Values[string](d.query(ctx, s.DB, `DISTINCT product_id`, `ORDER BY product_id`))
	if err == nil {
		err = products.Batch[string]{
			Store:   s.Products,
			Product: func(id string) store.Key { return store.Key{Account: d.Account, ID: id} },
			Edit:    func(tx *products.Tx, ids []string) error { return d.decideAll(ctx, tx, ids, decided) },
			SetAside: func(id string, cause error) error {
				delete(decided, id)
				bad.CountBad(reconcile.BadRow{ProductID: id, Reason: cause.Error()})
				return nil
			},
		}.WriteInChunks(ctx, ids)
	}
	for _, n := range decided {
		count += n
	}
	if err == nil && !d.DryRun {
		count, err = store.Value[int](s.DB.Query(ctx, `SELECT count(*) FROM joor.decisions WHERE decided_at >= $1 AND workflow_id = $2`, d.ListedAt, d.WorkflowID))
	}
	return count, bad.BadRows, store.Wrap(err, "record discrepancies as %s", d.Verb)
}

// decideAll decides the selected discrepancies of some locked products, and notes how
// many each had. The selection is read again here, since the locks keep it from changing.
func (d Decision) decideAll(ctx context.Context, tx *products.Tx, ids []string, decided map[string]int) error {
	type place struct{ ProductID, Part string }
	d.ProductIDs = ids
	selected, err := store.All[place](d.query(ctx, tx.Conn, `product_id, part`, `AND opened_at <= $5`, d.ListedAt))
	if err != nil {
		return err
	}
	recorded, err := Recorded(ctx, tx.Conn, d.Account, ids, d.Verb == Accepted)
	for id, all := range recorded {
		k := store.Key{Account: d.Account, ID: id}
		chosen := slices.DeleteFunc(all, func(one reconcile.Discrepancy) bool {
			return !slices.Contains(selected, place{id, one.Part.Subject()}) || (d.Verb == Accepted && one.OursChanged(&tx.Products[k].Product))
		})
		decided[id] = len(chosen)
		if !d.DryRun && err == nil {
			err = store.Wrap(d.decide(tx, k, chosen), "product %q", id)
		}
	}
	return err
}

func (d Decision) decide(tx *products.Tx, k store.Key, chosen []reconcile.Discrepancy) error {
	for _, one := range chosen {
		tx.Writes.Queue(`
			INSERT INTO joor.decisions (account, product_id, part, kind, decision, decided_by, workflow_id) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
			k.Account, k.ID, one.Part.Subject(), string(one.Kind), string(d.Verb), d.By, d.WorkflowID)
		if d.Verb != Accepted {
			tx.Writes.Queue(`
				UPDATE joor.disputes SET dismissed_at = CASE WHEN $4 THEN now() END, dismissed_by = CASE WHEN $4 THEN $5 ELSE '' END
				WHERE account = $1 AND product_id = $2 AND part = $3`, k.Account, k.ID, one.Part.Subject(), d.Verb == Dismissed, d.By)
		}
	}
	if d.Verb != Accepted {
		return nil
	}
	verdict, err := reconcile.Accept(tx.Products[k].Product, chosen, d.WorkflowID)
	WriteVerdict(tx, k, &verdict, d.WorkflowID, true)
	return err
}

// PastDecision is a row of joor.decisions.
type PastDecision struct {
	Decision   Verb           `json:"decision"`
	Kind       reconcile.Kind `json:"kind"`
	Part       string         `json:"part"`
	By         string         `json:"by"`
	WorkflowID string         `json:"workflow_id"`
	DecidedAt  time.Time      `json:"decided_at"`
}

// Decisions returns the latest decisions about a product, newest first.
func (s *Store) Decisions(ctx context.Context, account, productID string, limit int) ([]PastDecision, error) {
	decisions, err := store.All[PastDecision](s.DB.Query(ctx, `
		SELECT decision, kind, part, decided_by, workflow_id, decided_at
		FROM joor.decisions WHERE account = $1 AND product_id = $2 ORDER BY id DESC LIMIT $3`, account, productID, limit))
	return decisions, store.Wrap(err, "read joor.decisions")
}
