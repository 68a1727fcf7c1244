package store_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"joorsync/internal/catalog"
	"joorsync/internal/testenv"
)

func TestTheFeedHasARowOnlyForARealChange(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	for _, d := range []catalog.Delivery{
		renaming("new", 1, 2), renaming("same", 1, 2), renaming("older", 1, 1), renaming("newer", 1, 3),
		deleting("gone", 1, 4), deleting("gone again", 1, 5),
	} {
		m.apply(d)
	}
	require.Equal(t, "{core,images,skus,collection_membership} false; {core} false; {} true",
		m.value(`SELECT string_agg(sections::text || ' ' || deleted, '; ' ORDER BY seq) FROM joor.changes`))
}

func TestNoChangeOvertakesOneThatHasYetToCommit(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	// The trigger stalls product 1's transaction once it has taken its seq.
	m.exec(`
		CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
		CREATE TRIGGER stall AFTER INSERT ON joor.changes FOR EACH ROW WHEN (NEW.product_id = '1') EXECUTE FUNCTION stall()`)
	holder, err := m.db.Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = holder.Rollback(t.Context()) }()
	_, err = holder.Exec(t.Context(), `SELECT pg_advisory_xact_lock(1)`)
	require.NoError(t, err)

	var writers errgroup.Group
	for product, settled := range []string{"1", "2"} {
		writers.Go(func() error {
			_, err := m.Deliveries.Apply(t.Context(), []catalog.Delivery{renaming(settled, product+1, 1)})
			return err
		})
		testenv.Eventually(t, func() error {
			if settled != m.value(`SELECT (SELECT count(*) FROM joor.changes) +
				(SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory')`) {
				return errors.New("a writer has neither committed nor begun to wait")
			}
			return nil
		})
	}
	require.Equal(t, "0", m.value(`SELECT count(*) FROM joor.changes`), "a reader would move its cursor past seq 1")

	require.NoError(t, holder.Rollback(t.Context()))
	require.NoError(t, writers.Wait())
	require.Equal(t, "1,2", m.value(`SELECT string_agg(product_id, ',' ORDER BY seq) FROM joor.changes`))
}
