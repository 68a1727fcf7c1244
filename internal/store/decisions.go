package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/catalog"
	"joorsync/internal/reconcile"
)

// Verb is what a person does to a discrepancy.
type Verb string

// The verbs, as joor.decisions has them.
const (
	Accepted  Verb = "accepted"  // JOOR's side is taken
	Dismissed Verb = "dismissed" // ours is kept, until either value changes
	Reopened  Verb = "reopened"  // a dismissal is undone
)

// Stakes counts a selection.
type Stakes struct {
	At            time.Time `json:"at"` // by the database's clock
	Discrepancies int       `json:"discrepancies"`
	Deletes       int       `json:"deletes"` // products that accepting would delete
	Losses        int       `json:"losses"`  // those, and products in which it would replace content
	LiveProducts  int       `json:"live_products"`
}

// Stakes counts a selection.
func (s *Store) Stakes(ctx context.Context, sel Selection) (Stakes, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT now(), count(*), count(*) FILTER (WHERE kind = 'missing'), count(DISTINCT product_id) FILTER (WHERE kind <> 'deleted'),
		       (SELECT count(*) FROM joor.products WHERE account = $1)`+sel.sql(), sel.args()...)
	stakes, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Stakes])
	if err != nil {
		return stakes, fmt.Errorf("count discrepancies: %w", err)
	}
	return stakes, nil
}

// Decision is one verb for many discrepancies.
type Decision struct {
	Selection
	Verb       Verb
	OpenAt     time.Time // those that were opened or changed later are left out, as nobody has seen them
	By         string
	WorkflowID string
	DryRun     bool
}

// Decided is what became of a Decision.
type Decided struct {
	Count     int
	Unwritten []reconcile.BadRow // the first few products that could not be written
}

// Decide carries out a decision, a batch of products at a time. An acceptance
// skips the discrepancies where the mirror has changed since they were recorded.
// A second call does what is left, and counts the work of both.
func (s *Store) Decide(ctx context.Context, d Decision) (Decided, error) {
	const productsAtATime = 100
	var (
		decided Decided
		tally   reconcile.Tally
	)
	chosen, err := s.chosenParts(ctx, d.Selection)
	write := batchWrite[string]{
		store:   s,
		product: func(id string) (key, bool) { return key{d.Account, id}, true },
		together: func(ids []string) error {
			n, err := s.decideTogether(ctx, d, ids, chosen)
			decided.Count += n
			return err
		},
		setAside: func(id string, cause error) error {
			tally.CountBad(reconcile.BadRow{ProductID: id, Reason: cause.Error()})
			return nil
		},
	}
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(chosen)), productsAtATime) {
		if err == nil {
			err = write.run(ctx, ids)
		}
	}
	if err == nil && !d.DryRun {
		err = s.pool.QueryRow(ctx, `SELECT count(*) FROM joor.decisions WHERE decided_at >= $1 AND workflow_id = $2`, d.OpenAt, d.WorkflowID).Scan(&decided.Count)
	}
	if err != nil {
		return decided, fmt.Errorf("record discrepancies as %s: %w", d.Verb, err)
	}
	decided.Unwritten = tally.BadRows
	return decided, nil
}

// chosenParts says where each product has a discrepancy of the selection.
func (s *Store) chosenParts(ctx context.Context, sel Selection) (map[string]catalog.Parts, error) {
	var (
		chosen   = map[string]catalog.Parts{}
		id, part string
	)
	rows, _ := s.pool.Query(ctx, `SELECT product_id, part`+sel.sql(), sel.args()...)
	_, err := pgx.ForEachRow(rows, []any{&id, &part}, func() error {
		chosen[id] = chosen[id].With(catalog.PartOfSubject(part))
		return nil
	})
	return chosen, err
}

// decideTogether relies on a product's lock to cover its discrepancies too.
func (s *Store) decideTogether(ctx context.Context, d Decision, ids []string, parts map[string]catalog.Parts) (count int, err error) {
	err = s.withProducts(ctx, keysOf(d.Account, ids), func(t *productTx) error {
		known, err := readDiscrepancies(ctx, t.conn, d.Account, ids, d.Verb == Accepted)
		count = 0
		for id, recorded := range known {
			k := key{d.Account, id}
			chosen := slices.DeleteFunc(recorded, func(one reconcile.Discrepancy) bool {
				return !parts[id].Has(one.Part) || one.Dismissed != d.Dismissed || one.OpenedAt.After(d.OpenAt) ||
					(d.Verb == Accepted && !one.Holds(&t.products[k].Product))
			})
			if count += len(chosen); d.DryRun {
				continue
			}
			if err := t.decide(k, d, chosen); err != nil {
				return fmt.Errorf("product %q: %w", id, err)
			}
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	return count, nil
}

func (t *productTx) decide(k key, d Decision, chosen []reconcile.Discrepancy) error {
	for _, one := range chosen {
		t.writes.Queue(`
			INSERT INTO joor.decisions (account, product_id, part, kind, decision, decided_by, workflow_id) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
			k.account, k.id, one.Part.Subject(), string(one.Kind), string(d.Verb), d.By, d.WorkflowID)
		if d.Verb != Accepted {
			t.writes.Queue(`
				UPDATE joor.disputes SET dismissed_at = CASE WHEN $4 THEN now() END, dismissed_by = CASE WHEN $4 THEN $5 ELSE '' END
				WHERE account = $1 AND product_id = $2 AND part = $3`, k.account, k.id, one.Part.Subject(), d.Verb == Dismissed, d.By)
		}
	}
	if d.Verb != Accepted {
		return nil
	}
	verdict, err := reconcile.Accept(t.products[k].Product, chosen, d.WorkflowID)
	t.writeVerdict(k, &verdict, d.WorkflowID, true)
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
	rows, _ := s.pool.Query(ctx, `
		SELECT decision, kind, part, decided_by, workflow_id, decided_at
		FROM joor.decisions WHERE account = $1 AND product_id = $2 ORDER BY id DESC LIMIT $3`, account, productID, limit)
	decisions, err := pgx.CollectRows(rows, pgx.RowToStructByPos[PastDecision])
	if err != nil {
		return nil, fmt.Errorf("read joor.decisions: %w", err)
	}
	return decisions, nil
}
