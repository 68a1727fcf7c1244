package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/catalog"
)

// recordedDispute is a row of joor.disputes, without its two values.
type recordedDispute struct {
	catalog.Dispute
	seenAt    time.Time
	openedAt  time.Time
	fromFile  bool
	dismissed bool
}

// rowSource is a pool or a connection.
type rowSource interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

func readDisputes(ctx context.Context, db rowSource, account string, ids []string) (map[string][]recordedDispute, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	rows, _ := db.Query(ctx, `
		SELECT k.id, d.* FROM unnest($2::text[]) AS k (id), LATERAL (
			SELECT part, kind, version_at, ours_at, values_hash, seen_at, opened_at, from_file, dismissed_at IS NOT NULL
			FROM joor.disputes WHERE account = $1 AND product_id = k.id OFFSET 0) AS d`, account, ids)
	var (
		disputes = map[string][]recordedDispute{}
		d        recordedDispute
		id, part string
		values   int64
	)
	_, err := pgx.ForEachRow(rows, []any{&id, &part, &d.Kind, &d.Version, &d.OursAt, &values, &d.seenAt, &d.openedAt, &d.fromFile, &d.dismissed}, func() error {
		d.Part, d.Values = catalog.PartOfSubject(part), uint64(values)
		disputes[id] = append(disputes[id], d)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read joor.disputes: %w", err)
	}
	return disputes, nil
}

// disputeMarks tells a verdict's open disputes from those that were dismissed before.
func disputeMarks(v catalog.Verdict, known []recordedDispute) (marks catalog.Marks) {
	for _, d := range v.Disputes {
		if slices.ContainsFunc(known, func(k recordedDispute) bool { return k.dismissed && k.Part == d.Part && k.Values == d.Values }) {
			marks |= catalog.MarkDismissed
		} else {
			marks |= catalog.MarkDisputed
		}
	}
	return marks
}

// queueDisputes brings a product's recorded disputes in line with a verdict.
func (t *productTx) queueDisputes(k key, export catalog.Export, v catalog.Verdict, known []recordedDispute) {
	var kept catalog.Parts
	for _, old := range known {
		switch {
		// A file may be older than what JOOR's API said, unless its version shows otherwise.
		case export.File && !old.fromFile && !v.Version.After(old.Version):
			kept = kept.With(old.Part)
		case v.Settles.Has(old.Part) && !slices.ContainsFunc(v.Disputes, func(d catalog.Dispute) bool { return d.Part == old.Part }):
			t.queueClose(k, old.Part)
		}
	}
	for _, d := range v.Disputes {
		if kept.Has(d.Part) {
			continue
		}
		t.writes.Queue(`
			INSERT INTO joor.disputes AS old
				(account, product_id, part, ours, kind, theirs, version_at, ours_at, values_hash, from_file, workflow_id, seen_at)
			VALUES ($1, $2, $3, `+ourValue+`, $4, $5, $6, $7, $8, $9, $10, $11)
			ON CONFLICT (account, product_id, part) DO UPDATE
			SET ours = excluded.ours, kind = $4, theirs = $5, version_at = $6, ours_at = $7, values_hash = $8,
			    from_file = $9, workflow_id = $10, seen_at = $11,
			    opened_at = CASE WHEN old.values_hash = $8 THEN old.opened_at ELSE excluded.opened_at END,
			    dismissed_at = CASE WHEN old.values_hash = $8 THEN old.dismissed_at END`,
			k.account, k.id, d.Part.Subject(), string(d.Kind), d.Theirs, d.Version, d.OursAt, int64(d.Values),
			export.File, export.Source, export.BeganAt)
	}
}

func (t *productTx) queueClose(k key, part catalog.Part) {
	t.writes.Queue(`DELETE FROM joor.disputes WHERE account = $1 AND product_id = $2 AND part = $3`, k.account, k.id, part.Subject())
}

// concede takes JOOR's side of each chosen dispute of the locked products,
// unless ours has changed since. It returns the products that it changed.
func (t *productTx) concede(ctx context.Context, account string, ids []string, source string, chosen func(recordedDispute) bool) ([]string, error) {
	known, err := readDisputes(ctx, t.conn, account, ids)
	if err != nil {
		return nil, err
	}
	var changed []string
	for _, id := range ids {
		k := key{account, id}
		p, before := &t.products[k].Product, t.product(k)
		for _, d := range known[id] {
			if !chosen(d) || !d.Holds(&before) {
				continue
			}
			if d.Kind != catalog.DisputeMissing {
				err := t.conn.QueryRow(ctx, `SELECT theirs FROM joor.disputes WHERE account = $1 AND product_id = $2 AND part = $3`,
					account, id, d.Part.Subject()).Scan(&d.Theirs)
				if err != nil {
					return nil, err
				}
			}
			change, err := catalog.Export{Source: source, BeganAt: d.seenAt.UTC()}.Concede(p, d.Dispute)
			if err != nil {
				return nil, fmt.Errorf("product %q: %w", id, err)
			}
			t.queueRepair(k, d.Part, d.Theirs, source)
			t.queueClose(k, d.Part)
			t.apply(k, change)
			changed = append(changed, id)
		}
	}
	return changed, nil
}

// Revive brings back products of Buried, which JOOR has confirmed to exist,
// from the rows that their discrepancies hold.
func (s *Store) Revive(ctx context.Context, run *Run, ids []string) error {
	for ids := range slices.Chunk(ids, decisionBatch) {
		err := s.withProducts(ctx, keysOf(run.Account, ids), func(t *productTx) (err error) {
			revived := ids
			if !run.DryRun {
				revived, err = t.concede(ctx, run.Account, ids, run.WorkflowID, func(d recordedDispute) bool {
					return d.Kind == catalog.DisputeDeleted
				})
			}
			marks := map[string]catalog.Marks{}
			for _, id := range revived {
				marks[id] = catalog.MarkCreated
			}
			t.queueMarks(run.ID, marks)
			return err
		})
		if err != nil {
			return fmt.Errorf("bring products back: %w", err)
		}
	}
	return nil
}
