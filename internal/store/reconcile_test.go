package store_test

import (
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/catalogtest"
	"joorsync/internal/reconcile"
	"joorsync/internal/store/discrepancies"
	"joorsync/internal/store/exports"
	"joorsync/internal/store/runs"
)

func TestARepairKeepsBothValuesAndAnEqualRowIsNotEvenLocked(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	m.apply(renaming("a", 1, 1), renaming("b", 2, 1))
	const rowVersion = `SELECT xmin::text || xmax::text FROM joor.product_state WHERE product_id = '2'`
	before := m.value(rowVersion)

	tally := m.export(10, exportedAt(1, 5, `"name":"v5"`), exportedAt(2, 1, `"name":"v1"`), exportedAt(3, 1, `"name":"new"`))
	require.Equal(t, reconcile.Tally{Unchanged: 1, Repaired: 1, Created: 1, RepairedIDs: []string{"1"}, CreatedIDs: []string{"3"}}, tally)
	require.Equal(t, before, m.value(rowVersion))
	require.Equal(t, "{1,3}", m.value(`SELECT array_agg(product_id ORDER BY seq) FROM joor.changes WHERE seq > 2`))
	repairs, err := m.Discrepancies.Repairs(t.Context(), "default", "1", 10)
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
	rewalk := reconcile.Run{BeganAt: catalogtest.At(10), ProductIDs: []string{"1", "2", "3"}}
	dry, file := rewalk, rewalk
	dry.DryRun, file.FileID = true, "file"
	row := exportedAt(2, 2, `"images":[1]`)
	m.exportAs(dry, row)
	m.exportAs(file, row)
	m.exportAs(rewalk)
	require.Equal(t, []string{"1", "2", "4", "3"}, m.inDoubt())
	m.exportAs(rewalk, row)
	require.Equal(t, []string{"4", "3"}, m.inDoubt())
}

func TestProductsThatARewalkLeftInDoubtGoLast(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	m.apply(deleting("a", 1, 1))
	last := &reconcile.Run{BeganAt: catalogtest.At(10), ProductIDs: []string{"1"}}
	doubts, err := m.Products.InDoubt(t.Context(), "default", last, 1)
	require.NoError(t, err)
	require.False(t, doubts.Untried)

	m.apply(deleting("b", 2, 5))
	doubts, err = m.Products.InDoubt(t.Context(), "default", last, 1)
	require.NoError(t, err)
	require.True(t, doubts.Untried)
	require.Equal(t, []string{"2"}, doubts.IDs)
}

func TestARowIsJudgedAgainUnderItsLock(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	m.apply(renaming("a", 1, 1))
	planned := m.plan(reconcile.Run{BeganAt: catalogtest.At(10)}, exportedAt(1, 4, `"name":"v4"`))
	require.Equal(t, 1, planned.plan.ToWrite.Repaired)
	m.apply(renaming("b", 1, 11))
	require.Equal(t, reconcile.Tally{Outdated: 1}, planned.finish())
	require.Equal(t, "v11", m.value(`SELECT core->>'name' FROM joor.products`))
}

func TestAProductThatCannotBeWrittenIsInDoubtUntilItIs(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	m.apply(renaming("a", 1, 1), renaming("b", 2, 1))
	m.exec(`ALTER TABLE joor.product_state ADD CONSTRAINT mine CHECK (core->>'name' <> 'refused');
		UPDATE joor.product_state SET state = '[]', revision = revision + 1 WHERE product_id = '2'`)
	rows := []string{exportedAt(1, 5, `"name":"refused"`), exportedAt(2, 5, `"name":"damaged"`), exportedAt(3, 5, `"name":"refused"`), exportedAt(4, 5, `"name":"fine"`)}
	tally := m.export(10, rows...)
	require.Equal(t, []int{1, 3}, []int{tally.Created, tally.Bad})
	require.Contains(t, tally.BadRows[0].Reason, `"mine"`)
	require.Contains(t, tally.BadRows[1].Reason, "cannot be read")
	require.ElementsMatch(t, []string{"1", "3"}, m.inDoubt())

	m.exec(`ALTER TABLE joor.product_state DROP CONSTRAINT mine`)
	require.Equal(t, 1, m.export(20, rows[0], rows[1], rows[3]).Repaired)
	require.Empty(t, m.inDoubt(), "one is written, and the other proved absent")
}

func TestARewalkGoesByTheFieldsOfTheLastFullRun(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	m.apply(renaming("a", 1, 1))
	rewalk, nameless := reconcile.Run{BeganAt: catalogtest.At(20), ProductIDs: []string{"1"}}, exportedAt(1, 1, `"size":null`)
	m.exportAs(rewalk, nameless)
	require.Empty(t, m.openDiscrepancies())
	m.export(10, exportedAt(1, 1, `"name":"v1"`))
	m.exportAs(rewalk, nameless)
	require.Equal(t, "1 missing_key", m.openDiscrepancies())
}

// Product 1 stands for a creation that waited out an outage while its delete expired.
func TestAProductThatAFullRunCouldNotCheckIsInDoubt(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	m.export(10, exportedAt(2, 5, `"name":"v5"`))
	m.exportAs(reconcile.Run{BeganAt: catalogtest.At(20), DryRun: true})
	m.exportAs(reconcile.Run{BeganAt: catalogtest.At(20), FileID: "file"})
	m.exportAs(reconcile.Run{BeganAt: catalogtest.At(20), ProductIDs: []string{"9"}})

	m.apply(renaming("unexported", 1, 5), renaming("exported", 2, 5), renaming("newer", 3, 15))
	require.Equal(t, []string{"1"}, m.inDoubt())

	m.exportAs(reconcile.Run{BeganAt: catalogtest.At(30), ProductIDs: []string{"1", "2"}}, exportedAt(2, 5, `"name":"v5"`))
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
	require.Equal(t, 1, m.decideAll(discrepancies.Accepted))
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
	require.Equal(t, 4, m.decideAll(discrepancies.Accepted))
	require.Equal(t, reconcile.Tally{Unchanged: 4},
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

	backwards := m.plan(reconcile.Run{BeganAt: catalogtest.At(20)}, second, first)
	batch := backwards.batches(true)[0]
	var together errgroup.Group
	together.Go(func() error {
		_, err := m.Exports.Apply(ctx, backwards.run, backwards.export, batch)
		return err
	})
	dismissed := m.decideAll(discrepancies.Dismissed)
	require.NoError(t, together.Wait())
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
	require.Equal(t, 2, m.decideAll(discrepancies.Accepted))
	require.Equal(t, "1 missing, 3 emptied", m.openDiscrepancies())
}

func TestTheNextRunClosesWhatAgreesButAnOldFileDoesNot(t *testing.T) {
	t.Parallel()
	m, right := disputed(t)
	agreeing := []string{exportedAt(1, 1, `"name":"v1"`), exportedAt(3, 1, `"images":[1]`), right}
	m.exportAs(reconcile.Run{BeganAt: catalogtest.At(20), FileID: "file"}, agreeing...)
	require.Equal(t, "1 missing, 2 deleted, 3 emptied, 4 older", m.openDiscrepancies())
	m.export(30, append(agreeing, exportedAt(4, 5, `"name":"v5"`))...)
	require.Equal(t, "0", m.value(`SELECT count(*) FROM joor.disputes`))
}

func TestPruningKeepsTheLastCompleteRun(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	m.export(10, exportedAt(1, 1, `"name":"a"`))
	m.export(20, exportedAt(1, 2, `"name":"b"`))
	m.exportAs(reconcile.Run{BeganAt: catalogtest.At(30), ProductIDs: []string{"1"}})
	m.exportAs(reconcile.Run{BeganAt: catalogtest.At(40), FileID: "file"}, exportedAt(1, 2, `"name":"b"`))
	m.stageFile()

	for _, c := range []struct{ days, pruned int }{{1, 0}, {3, 1}, {31, 2}, {91, 1}} {
		pruned, err := m.PruneReconciliations(t.Context(), time.Now().AddDate(0, 0, c.days), 100)
		require.NoError(t, err)
		require.Equal(t, c.pruned, pruned, "after %d days", c.days)
	}
	last, err := m.Runs.Last(t.Context(), "default", runs.WithoutFiles)
	require.NoError(t, err)
	require.WithinDuration(t, catalogtest.At(20), last.Complete.BeganAt, 0)
	last, err = m.Runs.Last(t.Context(), "default", runs.WithFiles)
	require.NoError(t, err)
	require.WithinDuration(t, catalogtest.At(40), last.Complete.BeganAt, 0)
}

func TestAFileIsStagedWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	_, err := m.Exports.StageFile(t.Context(), func(stager *exports.Stager) (exports.StagedFile, error) {
		m.stage(stager, exportedAt(1, 1, `"name":"a"`))
		require.Equal(t, "1", m.value(`SELECT count(*) FROM joor.export_batches`))
		return exports.StagedFile{}, io.ErrClosedPipe
	})
	require.ErrorIs(t, err, io.ErrClosedPipe)
	require.Equal(t, "0", m.value(`SELECT (SELECT count(*) FROM joor.exports) + count(*) FROM joor.export_batches`))
}

func TestAStepThatOutlivesItsRunReportsNothingMissing(t *testing.T) {
	t.Parallel()
	m, ctx := newTestMirror(t), t.Context()
	m.apply(renaming("a", 1, 1))
	p := m.plan(reconcile.Run{BeganAt: catalogtest.At(10)}, exportedAt(2, 1, `"name":"v1"`))
	absent := p.batches(true)[1]
	require.NoError(t, m.Runs.End(ctx, p.run.ID, reconcile.RunEnd{Failure: "canceled"}))

	_, counted := m.Exports.Count(ctx, p.run)
	_, staged := m.Exports.StageAbsent(ctx, p.run, true)
	_, applied := m.Exports.Apply(ctx, p.run, p.export, absent)
	for _, err := range []error{counted, staged, applied} {
		require.ErrorIs(t, err, runs.ErrEnded)
	}
	require.Empty(t, m.openDiscrepancies())
}
