package search

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"joorsync/internal/store"
)

// keyQuery asks for the first keys after a key, in the filter's accounts.
type keyQuery struct {
	Filter
	db    store.Querier
	after store.Key
	limit int
}

// inRange has one range of keys for an index to walk. With "account = ANY", PostgreSQL
// would start each page from the account's first product.
const (
	inRange = `(account, product_id) > ($1, $2) AND account <= $3 AND array_position($4::text[], account) IS NOT NULL`
	inOrder = ` ORDER BY account, product_id LIMIT $5`
)

func (q keyQuery) run(ctx context.Context, sql string, args ...any) ([]store.Key, error) {
	fixed := []any{store.PlanAnew, q.after.Account, q.after.ID, slices.Max(q.Accounts), q.Accounts, q.limit}
	return store.All[store.Key](q.db.Query(ctx, sql, append(fixed, args...)...))
}

// candidates lists, in order, up to limit products after a key that may pass the filter.
func (f Filter) candidates(ctx context.Context, db store.Querier, after store.Key, limit int) ([]store.Key, error) {
	if len(f.Accounts) == 0 {
		return nil, nil
	}
	if first := slices.Min(f.Accounts); after.Account < first {
		after = store.Key{Account: first}
	}
	q := keyQuery{f, db, after, limit}
	if f.Query.IsEmpty() {
		return q.everyProduct(ctx)
	}
	indexed, err := q.matchesInIndex(ctx)
	if err != nil {
		return nil, err
	}
	changed, err := q.changedSinceIndex(ctx)
	keys := slices.Compact(slices.SortedFunc(slices.Values(append(indexed, changed...)), store.Key.Compare))
	return keys[:min(limit, len(keys))], err
}

func (q keyQuery) everyProduct(ctx context.Context) ([]store.Key, error) {
	inState := q.State.condition()
	if !q.At.IsZero() {
		inState = LiveOrDeleted.condition()
	}
	return q.run(ctx, `SELECT account, product_id FROM joor.product_state WHERE `+inRange+inState+inOrder)
}

// matchesInIndex tries two ways, since PostgreSQL cannot guess how common a word is. A common one fills
// the page from the next few rows. For a rare one, the GIN indexes give all its rows, and those are sorted.
func (q keyQuery) matchesInIndex(ctx context.Context) ([]store.Key, error) {
	var (
		tests, narrowed []string
		args            []any
	)
	param := func(value any) string {
		args = append(args, value)
		return fmt.Sprint("$", 5+len(args))
	}
	for _, word := range q.Query.Words {
		tests = append(tests, `position(`+param([]byte(word))+`::bytea IN words) > 0`)
	}
	if q.Query.Collection != "" {
		tests = append(tests, `collections @> `+param([]int32{q.Query.CollectionKey()}))
	}
	const rowsForEachKey = 20
	keys, err := q.run(ctx, fmt.Sprintf(`
		SELECT account, product_id FROM (SELECT * FROM joor.search WHERE %s ORDER BY account, product_id LIMIT %d) AS next WHERE %s`,
		inRange, max(q.limit, 100)*rowsForEachKey, strings.Join(tests, ` AND `))+inOrder, args...)
	if err != nil || len(keys) == q.limit {
		return keys, err
	}

	if slices.ContainsFunc(q.Query.Words, func(word string) bool { return len(word) >= 3 }) {
		narrowed = []string{`joor.trigrams(words) @> joor.trigrams(` + param([]byte(strings.Join(q.Query.Words, " "))) + `)`}
	}
	return q.run(ctx, `
		WITH found AS MATERIALIZED (SELECT account, product_id FROM joor.search WHERE `+strings.Join(append(tests, narrowed...), ` AND `)+`)
		SELECT * FROM found WHERE `+inRange+inOrder, args...)
}

// changedSinceIndex lists the products for which the index may not have what the filter is about:
// those that changed after it was written, or after the filter's time.
func (q keyQuery) changedSinceIndex(ctx context.Context) ([]store.Key, error) {
	through, err := store.Value[int64](q.db.Query(ctx, `SELECT through FROM joor.search_progress`))
	if err != nil {
		return nil, err
	}
	return q.run(ctx, `SELECT DISTINCT account, product_id FROM joor.revisions WHERE (seq > $6 OR changed_at > $7) AND `+inRange+inOrder,
		through, store.OrNull(q.At))
}
