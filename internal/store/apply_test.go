package store_test

import (
	"bytes"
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
		shuffled := catalogtest.WithRepeats(t, deliveries)
		var together errgroup.Group
		together.SetLimit(rapid.IntRange(1, 3).Draw(t, "workers"))
		for batch := range slices.Chunk(shuffled, rapid.IntRange(1, 5).Draw(t, "batch")) {
			together.Go(func() error {
				_, err := m.Deliveries.Apply(ctx, batch)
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
				if _, err := m.Deliveries.Apply(t.Context(), batch); err != nil {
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
					_, err := m.Deliveries.Apply(t.Context(), batch)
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
	kept, err := m.Deliveries.Get(t.Context(), "default", "not-json")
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
	require.True(t, receipts[0].Postponed)
	require.Equal(t, catalog.OutcomeApplied, receipts[1].Outcome)

	require.NoError(t, holder.Rollback(t.Context()))
	require.Equal(t, catalog.OutcomeApplied, m.apply(renaming("b", 1, 2))[0].Outcome)
}

func TestAFailedDeliveryIsTriedAgainUnderItsFirstStamp(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	first := renaming("a", 1, 1)
	m.apply(first)
	m.exec(`TRUNCATE joor.product_state; -- as an earlier version would have left it, if it could not read the body
		UPDATE joor.ledger SET outcome = 'failed', result = '{"outcome": "failed"}'`)
	again := first
	again.ReceivedAt = catalogtest.At(9)

	require.Equal(t, catalog.OutcomeDropped, m.apply(renaming("a", 1, 5))[0].Outcome)
	require.Equal(t, catalog.OutcomeApplied, m.apply(again)[0].Outcome)
	record, err := m.Deliveries.Entry(t.Context(), "default", "a")
	require.NoError(t, err)
	require.Equal(t, first.ReceivedAt, record.ReceivedAt)

	require.Equal(t, record.Repeated(record.AppliedAt), m.apply(again)[0].Result)
	require.Equal(t, "v1", m.value(`SELECT core->>'name' FROM joor.products`))
}

func TestAStartFreesAProductThatAVersionFarAheadHasFrozen(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	frozen := renaming("frozen", 1, 1)
	frozen.Body = bytes.Replace(frozen.Body, []byte("2026"), []byte("2099"), 1)
	m.apply(renaming("later", 1, 2))
	m.exec(`TRUNCATE joor.product_state`) // its ledger row stays, as that of a delivery that was discarded
	m.apply(frozen, renaming("other", 2, 1))
	m.exec(`UPDATE joor.product_state SET revision = revision + 1, doubt_at = NULL, version_at = '2099-03-01', -- as 0.1.0 stored it
		state = replace(state::text, '"version_at":"2026', '"version_at":"2099')::json WHERE product_id = '1'`)

	require.NoError(t, m.Migrate(t.Context()))
	require.Equal(t, "v2 02", m.value(`SELECT core->>'name' || to_char(version_at, ' SS') FROM joor.products WHERE product_id = '1'`))
	require.Contains(t, m.history(), `1 core {"name": "v1"} > {"name": "v2"} delivery later`)
	require.Equal(t, m.value(everyRow(`joor.products`)), m.value(productsAt(m.now())))
	require.Equal(t, "1", m.value(`SELECT string_agg(product_id, ' ') FROM joor.doubts`))
	require.Equal(t, catalog.OutcomeApplied, m.apply(renaming("next", 1, 3))[0].Outcome)
}

func TestTheFirstToArriveOfTwoEventsUnderOneIDIsApplied(t *testing.T) {
	t.Parallel()
	first, second, byHand := renaming("a", 1, 5), renaming("a", 2, 6), renaming("a", 3, 1)
	byHand.Unchecked = true
	for _, batches := range [][][]catalog.Delivery{{{first, second}}, {{second, first}}, {{second}, {first}, {second}}} {
		m := newTestMirror(t)
		for _, batch := range append(batches, []catalog.Delivery{byHand}) {
			m.apply(batch...)
		}
		require.Equal(t, "v5", m.value(`SELECT core->>'name' FROM joor.deliveries JOIN joor.products USING (product_id)`))
		require.Equal(t, "2 3", m.value(`SELECT string_agg(product_id, ' ' ORDER BY product_id) FROM joor.dropped_events`))
	}
}
