package store_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/catalogtest"
)

func TestEveryOrderAndBatchingGivesTheStateOfTheRule(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	ctx, round := t.Context(), 0
	rapid.Check(t, func(t *rapid.T) {
		round++
		account := fmt.Sprint("a", round)
		deliveries := catalogtest.Deliveries(t)
		for i := range deliveries {
			deliveries[i].Account = account
		}
		shuffled := rapid.Permutation(slices.Concat(deliveries, deliveries[:len(deliveries)/2])).Draw(t, "order")
		var together errgroup.Group
		together.SetLimit(rapid.IntRange(1, 3).Draw(t, "workers"))
		for batch := range slices.Chunk(shuffled, rapid.IntRange(1, 5).Draw(t, "batch")) {
			together.Go(func() error {
				_, err := m.Apply(ctx, batch)
				return err
			})
		}
		require.NoError(t, together.Wait())

		rows, _ := m.db.Query(ctx, `
			SELECT product_id, version_at, ARRAY(SELECT replace(part::text, ' ', '') FROM unnest(ARRAY[core, images, colors, prices, collections]) AS part)
			FROM joor.products WHERE account = $1`, account)
		var (
			id  string
			row catalogtest.Row
		)
		mirror := map[string]catalogtest.Row{}
		_, err := pgx.ForEachRow(rows, []any{&id, &row.Version, &row.Parts}, func() error {
			mirror[id] = catalogtest.Row{Version: row.Version.UTC(), Parts: row.Parts}
			return nil
		})
		require.NoError(t, err)
		require.Equal(t, catalogtest.Fold(t, deliveries), mirror)
	})
}

func TestBatchesInOppositeOrderSurfaceNoDeadlock(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	var together errgroup.Group
	for lane := range 4 {
		together.Go(func() error {
			for round := range 10 {
				var batch []catalog.Delivery
				for product := range 20 + 5*round { // some exist, and some are new
					batch = append(batch, renaming(fmt.Sprint(lane, "-", round, "-", product), product, round))
				}
				if lane%2 == 1 {
					slices.Reverse(batch)
				}
				if _, err := m.Apply(t.Context(), batch); err != nil {
					return err
				}
			}
			return nil
		})
	}
	require.NoError(t, together.Wait())
	require.Equal(t, "65", m.value(`SELECT count(*) FROM joor.products WHERE core->>'name' = 'v9'`))
}

// These twins find no product row to lock, so only the order of their writes keeps them apart.
func TestTwinsInOppositeOrderDoNotDeadlock(t *testing.T) {
	t.Parallel()
	ignored := func(id string) catalog.Delivery {
		return catalog.Delivery{Account: "default", ID: id, ReceivedAt: catalogtest.At(1), Body: []byte(`{"event":"ping"}`)}
	}
	for name, batches := range map[string][2][]catalog.Delivery{
		"of new products":   {{renaming("a", 1, 1), renaming("b", 2, 1)}, {renaming("b", 2, 1), renaming("a", 1, 1)}},
		"without a product": {{ignored("a"), ignored("b")}, {ignored("b"), ignored("a")}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newTestMirror(t)
			m.dawdleAt("INSERT ON joor.ledger")
			var together errgroup.Group
			for _, batch := range batches {
				together.Go(func() error {
					_, err := m.Apply(t.Context(), batch)
					return err
				})
			}
			require.NoError(t, together.Wait())
			require.Equal(t, "2", m.value(`SELECT count(*) FROM joor.deliveries`))
		})
	}
}

func TestABadDeliveryDoesNotHoldUpItsBatch(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	notJSON, hugeNumber := renaming("not-json", 2, 1), renaming("huge", 3, 1)
	notJSON.Body = []byte("\x00oops")
	hugeNumber.Body = []byte(`{"event":"product.created","data":{"product":{"id":3,"version_at":"2026-03-01T00:00:00Z","prices":[1e999999]}}}`)

	receipts := m.apply(renaming("first", 1, 1), notJSON, hugeNumber, renaming("last", 4, 1))
	require.Contains(t, receipts[1].Reason, "not valid JSON")
	require.Contains(t, receipts[2].Reason, "data.product.prices: PostgreSQL cannot store it")
	require.Equal(t, "first applied, huge failed, last applied, not-json failed",
		m.value(`SELECT string_agg(delivery_id || ' ' || outcome, ', ' ORDER BY delivery_id) FROM joor.deliveries`))
	kept, err := m.Get(t.Context(), "default", "not-json")
	require.NoError(t, err)
	require.Equal(t, notJSON, kept)
}

func TestALockedProductDoesNotHoldUpItsBatch(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	m.apply(renaming("a", 1, 1))
	holder, err := m.db.Begin(t.Context())
	require.NoError(t, err)
	_, err = holder.Exec(t.Context(), `SELECT FROM joor.products FOR UPDATE`)
	require.NoError(t, err)

	receipts := m.apply(renaming("b", 1, 2), renaming("c", 2, 2))
	require.True(t, receipts[0].Busy)
	require.Equal(t, catalog.OutcomeApplied, receipts[1].Outcome)

	require.NoError(t, holder.Rollback(t.Context()))
	require.Equal(t, catalog.OutcomeApplied, m.apply(renaming("b", 1, 2))[0].Outcome)
}

func TestAFailedDeliveryIsTriedAgainUnderItsFirstStamp(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	first := renaming("a", 1, 1)
	first.Body = nil
	require.Equal(t, catalog.OutcomeFailed, m.apply(first)[0].Outcome)

	require.Equal(t, catalog.OutcomeApplied, m.apply(renaming("a", 1, 9))[0].Outcome)
	record, err := m.LedgerEntry(t.Context(), "default", "a")
	require.NoError(t, err)
	require.Equal(t, first.ReceivedAt, record.ReceivedAt)

	repeat := m.apply(renaming("a", 1, 20))[0]
	require.True(t, repeat.Repeat)
	require.Equal(t, record.Result, repeat.Result)
	require.Equal(t, "v9", m.value(`SELECT core->>'name' FROM joor.products`))
}
