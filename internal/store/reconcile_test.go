package store_test

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/catalogtest"
	"joorsync/internal/store"
)

func exportedAt(product, second int, fields string) string {
	return fmt.Sprintf(`{"id":%d,"version_at":%q,%s}`, product, catalogtest.At(second).Format(time.RFC3339), fields)
}

// picturing is a delivery that is made, and arrives, at a second, and sets a product's images.
func picturing(product, second int, images string) catalog.Delivery {
	return catalog.Delivery{Account: "default", ID: rand.Text(), ReceivedAt: catalogtest.At(second), Body: fmt.Appendf(nil,
		`{"event":"product.updated","changes":["images"],"data":{"product":%s}}`, exportedAt(product, second, `"images":`+images))}
}

func (m testMirror) beginRun(run store.Run) *store.Run {
	m.t.Helper()
	run.Account, run.WorkflowID, run.ExecutionID = "default", "run", rand.Text()
	open, err := m.BeginRun(m.t.Context(), run)
	require.NoError(m.t, err)
	return open
}

func (m testMirror) parseRows(rows ...string) (batch []store.ExportRow) {
	m.t.Helper()
	for _, row := range rows {
		event, err := catalog.ParseRow([]byte(row))
		require.NoError(m.t, err)
		batch = append(batch, store.ExportRow{Event: event})
	}
	return batch
}

// export reconciles with a complete export that began at a second.
func (m testMirror) export(second int, rows ...string) catalog.Tally {
	m.t.Helper()
	return m.exportAs(store.Run{BeganAt: catalogtest.At(second)}, rows...)
}

func (m testMirror) exportAs(kind store.Run, rows ...string) catalog.Tally {
	m.t.Helper()
	run, ctx := m.beginRun(kind), m.t.Context()
	gaps := store.Gaps{Absence: len(rows) > 0}
	batch := m.parseRows(rows...)
	for _, row := range batch {
		gaps.Keys |= row.Named
	}
	for range 2 { // as after a crash
		require.NoError(m.t, m.ReconcileRows(ctx, run, batch))
		require.NoError(m.t, m.ReconcileGaps(ctx, run, gaps))
	}
	run.Ending = "complete"
	require.NoError(m.t, m.SaveRun(ctx, run))
	run, err := m.EndRun(ctx, run.ID, "")
	require.NoError(m.t, err)
	return run.Tally
}

func (m testMirror) openDiscrepancies() string {
	m.t.Helper()
	return m.value(`SELECT coalesce(string_agg(product_id || ' ' || kind, ', ' ORDER BY product_id), '') FROM joor.discrepancies`)
}

func (m testMirror) inDoubt() []string {
	m.t.Helper()
	doubts, err := m.ProductsInDoubt(m.t.Context(), "default", 10)
	require.NoError(m.t, err)
	return doubts.IDs
}

func (m testMirror) acceptAll() int {
	m.t.Helper()
	all := store.Selection{Account: "default"}
	stakes, err := m.Stakes(m.t.Context(), all)
	require.NoError(m.t, err)
	accepted, err := m.Accept(m.t.Context(), all, stakes.At, rand.Text())
	require.NoError(m.t, err)
	return accepted
}

func TestARepairKeepsBothValuesAndAnEqualRowIsNotEvenLocked(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	m.apply(renaming("a", 1, 1), renaming("b", 2, 1))
	const rowVersion = `SELECT xmin::text || xmax::text FROM joor.product_state WHERE product_id = '2'`
	before := m.value(rowVersion)

	tally := m.export(10, exportedAt(1, 5, `"name":"v5"`), exportedAt(2, 1, `"name":"v1"`), exportedAt(3, 1, `"name":"new"`))
	require.Equal(t, catalog.Tally{Unchanged: 1, Repaired: 1, Created: 1, RepairedIDs: []string{"1"}, CreatedIDs: []string{"3"}}, tally)
	require.Equal(t, before, m.value(rowVersion))
	require.Equal(t, "{1,3}", m.value(`SELECT array_agg(product_id ORDER BY seq) FROM joor.changes WHERE seq > 2`))
	repairs, err := m.Repairs(t.Context(), "default", "1", 10)
	require.NoError(t, err)
	require.Len(t, repairs, 1)
	require.JSONEq(t, `{"name":"v1"}`, string(repairs[0].Ours))
	require.JSONEq(t, `{"name":"v5"}`, string(repairs[0].Theirs))
}

func TestARowThatPostgreSQLRefusesStopsNoOther(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	m.apply(renaming("a", 1, 1), deleting("b", 2, 2))
	const huge = `"price":1e999999`
	require.Equal(t, 1, m.export(10, exportedAt(1, 5, huge), exportedAt(2, 1, huge), exportedAt(3, 5, `"name":"fine"`)).Created)
	require.Empty(t, m.openDiscrepancies(), "a product with a bad row is not missing")
}

func TestAFinishedRewalkClearsOnlyEarlierDoubt(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	m.apply(deleting("a", 1, 1), picturing(2, 2, `[1]`), deleting("c", 3, 20), deleting("d", 4, 3))
	rewalk := store.Run{BeganAt: catalogtest.At(10), ProductIDs: []string{"1", "2", "3"}}
	dry, file := rewalk, rewalk
	dry.DryRun, file.FileID = true, "file"
	m.exportAs(dry)
	m.exportAs(file)
	require.Equal(t, []string{"1", "2", "4", "3"}, m.inDoubt())
	m.exportAs(rewalk)
	require.Equal(t, []string{"4", "3"}, m.inDoubt())
}

// Product 1 stands for a creation that waited out an outage while its delete expired.
func TestAProductThatAFullRunCouldNotCheckIsInDoubt(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	m.export(10, exportedAt(2, 5, `"name":"v5"`))
	m.exportAs(store.Run{BeganAt: catalogtest.At(20), DryRun: true})
	m.exportAs(store.Run{BeganAt: catalogtest.At(20), FileID: "file"})
	m.exportAs(store.Run{BeganAt: catalogtest.At(20), ProductIDs: []string{"9"}})

	m.apply(renaming("unexported", 1, 5), renaming("exported", 2, 5), renaming("newer", 3, 15))
	require.Equal(t, []string{"1"}, m.inDoubt())

	m.exportAs(store.Run{BeganAt: catalogtest.At(30), ProductIDs: []string{"1", "2"}}, exportedAt(2, 5, `"name":"v5"`))
	require.Equal(t, "1 missing", m.openDiscrepancies())
	require.Empty(t, m.inDoubt())
}

func TestAKeyIsMissingOnlyIfOtherRowsHaveIt(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	m.apply(picturing(1, 1, `[1]`), picturing(2, 1, `[2]`))
	bare, pictured := exportedAt(1, 1, `"name":"a"`), exportedAt(2, 1, `"name":"b","images":[2]`)
	m.export(10, bare, pictured)
	require.Equal(t, "1 missing_key", m.openDiscrepancies())
	m.export(20, bare, exportedAt(2, 1, `"name":"b"`))
	require.Empty(t, m.openDiscrepancies())

	m.export(30, bare, pictured)
	require.Equal(t, 1, m.acceptAll())
	require.Equal(t, "[]", m.value(`SELECT images FROM joor.products WHERE product_id = '1'`))
}

// disputed is a mirror with four kinds of discrepancy, and a fifth product that is right.
func disputed(t *testing.T) (m testMirror, right string) {
	m, right = newTestMirror(t), exportedAt(5, 1, `"name":"v1"`)
	m.apply(renaming("a", 1, 1), deleting("b", 2, 5), picturing(3, 1, `[1]`), renaming("d", 4, 5), renaming("e", 5, 1))
	m.export(10, exportedAt(2, 1, `"price":1.10e1`), exportedAt(3, 2, `"images":[]`), exportedAt(4, 2, `"name":"v2"`), right)
	require.Equal(t, "1 missing, 2 deleted, 3 emptied, 4 older", m.openDiscrepancies())
	return m, right
}

func TestAcceptingTakesJOORsSide(t *testing.T) {
	t.Parallel()
	m, right := disputed(t)
	require.Equal(t, `{"name": "v5"} {"name": "v2"}`, m.value(`SELECT ours::text || ' ' || theirs::text FROM joor.discrepancies WHERE kind = 'older'`))
	require.Equal(t, 4, m.acceptAll())
	require.Equal(t, catalog.Tally{Unchanged: 4},
		m.export(20, exportedAt(2, 1, `"price":1.10e1`), exportedAt(3, 2, `"images":[]`), exportedAt(4, 2, `"name":"v2"`), right))

	late := renaming("f", 4, 3)
	require.Equal(t, catalog.OutcomeApplied, m.apply(late)[0].Outcome, "the version that was given up no longer outranks JOOR's")
}

func TestDismissingBesideARunDoesNotDeadlock(t *testing.T) {
	t.Parallel()
	m, ctx := newTestMirror(t), t.Context()
	m.apply(picturing(1, 1, `[1]`), picturing(2, 1, `[2]`))
	first, second := exportedAt(1, 1, `"images":[]`), exportedAt(2, 1, `"images":[]`)
	m.export(10, first, second)
	m.dawdleAt("UPDATE ON joor.disputes")

	run := m.beginRun(store.Run{BeganAt: catalogtest.At(20)})
	backwards := m.parseRows(second, first)
	var together errgroup.Group
	together.Go(func() error { return m.ReconcileRows(ctx, run, backwards) })
	dismissed, err := m.Dismiss(ctx, store.Selection{Account: "default"})
	require.NoError(t, errors.Join(err, together.Wait()))
	require.Equal(t, 2, dismissed)
	require.Empty(t, m.openDiscrepancies())
}

func TestALaterWebhookClosesADiscrepancyForGood(t *testing.T) {
	t.Parallel()
	m, _ := disputed(t)
	m.apply(deleting("f", 1, 11), renaming("g", 2, 11), picturing(3, 11, `[]`), renaming("h", 4, 11))
	require.Empty(t, m.openDiscrepancies())
	m.apply(renaming("i", 1, 12), deleting("j", 2, 12), picturing(3, 12, `[1]`))
	require.Empty(t, m.openDiscrepancies())
}

func TestAcceptingSkipsWhatChangedSince(t *testing.T) {
	t.Parallel()
	m, _ := disputed(t)
	retried, tied := renaming("f", 1, 2), picturing(3, 1, `[7]`)
	retried.ReceivedAt, tied.ReceivedAt = catalogtest.At(11), catalogtest.At(11)
	m.apply(retried, tied)
	require.Equal(t, 2, m.acceptAll())
	require.Equal(t, "1 missing, 3 emptied", m.openDiscrepancies())
}

func TestTheNextRunClosesWhatAgreesButAnOldFileDoesNot(t *testing.T) {
	t.Parallel()
	m, right := disputed(t)
	agreeing := []string{exportedAt(1, 1, `"name":"v1"`), exportedAt(3, 1, `"images":[1]`), right}
	m.exportAs(store.Run{BeganAt: catalogtest.At(20), FileID: "file"}, agreeing...)
	require.Equal(t, "1 missing, 2 deleted, 3 emptied, 4 older", m.openDiscrepancies())
	m.export(30, append(agreeing, exportedAt(4, 5, `"name":"v5"`))...)
	require.Equal(t, "0", m.value(`SELECT count(*) FROM joor.disputes`))
}

func TestPruningKeepsTheLastCompleteRun(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	m.export(10, exportedAt(1, 1, `"name":"a"`))
	m.export(20, exportedAt(1, 2, `"name":"b"`))
	m.exportAs(store.Run{BeganAt: catalogtest.At(30), ProductIDs: []string{"1"}})
	m.exportAs(store.Run{BeganAt: catalogtest.At(40), FileID: "file"}, exportedAt(1, 2, `"name":"b"`))
	_, err := m.StageFile(t.Context(), bytes.NewReader(nil))
	require.NoError(t, err)

	for _, c := range []struct{ days, pruned int }{{1, 0}, {3, 1}, {31, 2}, {91, 1}} {
		pruned, err := m.PruneReconciliations(t.Context(), time.Now().AddDate(0, 0, c.days), 100)
		require.NoError(t, err)
		require.Equal(t, c.pruned, pruned, "after %d days", c.days)
	}
	last, err := m.LastRuns(t.Context(), "default")
	require.NoError(t, err)
	require.WithinDuration(t, catalogtest.At(20), last.Complete.BeganAt, 0)
	last, err = m.LastRunsWithFiles(t.Context(), "default")
	require.NoError(t, err)
	require.WithinDuration(t, catalogtest.At(40), last.Complete.BeganAt, 0)
}

func TestAFileIsStagedWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	content := bytes.Repeat([]byte(rand.Text()), 100_000)
	_, err := m.StageFile(t.Context(), io.MultiReader(bytes.NewReader(content), iotest.ErrReader(io.ErrClosedPipe)))
	require.ErrorIs(t, err, io.ErrClosedPipe)
	require.Equal(t, "0", m.value(`SELECT count(*) FROM joor.export_files`))

	id, err := m.StageFile(t.Context(), bytes.NewReader(content))
	require.NoError(t, err)
	file, err := m.OpenFile(t.Context(), id)
	require.NoError(t, err)
	require.NoError(t, iotest.TestReader(file, content))
}

func TestAStepThatOutlivesItsRunReportsNothingMissing(t *testing.T) {
	t.Parallel()
	m, ctx := newTestMirror(t), t.Context()
	m.apply(renaming("a", 1, 1))
	run := m.beginRun(store.Run{BeganAt: catalogtest.At(10)})
	require.NoError(t, m.ReconcileRows(ctx, run, m.parseRows(exportedAt(1, 1, `"name":"v1"`))))

	_, err := m.EndRun(ctx, run.ID, "canceled")
	require.NoError(t, err)
	require.NoError(t, m.ReconcileGaps(ctx, run, store.Gaps{Absence: true}))
	require.Empty(t, m.openDiscrepancies())
}
