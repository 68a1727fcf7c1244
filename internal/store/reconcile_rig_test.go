package store_test

import (
	"crypto/rand"
	"fmt"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/catalogtest"
	"joorsync/internal/reconcile"
	"joorsync/internal/store/discrepancies"
	"joorsync/internal/store/exports"
)

func exportedAt(product, second int, fields string) string {
	return fmt.Sprintf(`{"id":%d,"version_at":%q,%s}`, product, catalogtest.At(second).Format(time.RFC3339), fields)
}

// picturing is a delivery that is made, and arrives, at a second, and sets a product's images.
func picturing(product, second int, images string) catalog.Delivery {
	return catalog.Delivery{Account: "default", ID: rand.Text(), ReceivedAt: catalogtest.At(second), Body: fmt.Appendf(nil,
		`{"event":"product.updated","changes":["images"],"data":{"product":%s}}`, exportedAt(product, second, `"images":`+images))}
}

func (m testMirror) beginRun(run reconcile.Run) *reconcile.Run {
	m.t.Helper()
	run.Account, run.WorkflowID, run.ExecutionID = "default", "run", rand.Text()
	open, err := m.Runs.Begin(m.t.Context(), run)
	require.NoError(m.t, err)
	return open
}

func (m testMirror) stage(stager *exports.Stager, rows ...string) {
	m.t.Helper()
	reply := time.Now().UnixNano()
	for i, text := range rows {
		event, err := catalog.ParseRow([]byte(text))
		require.NoError(m.t, err)
		row := reconcile.Row{Event: event, Position: i + 1, Reply: reply}
		stager.Survey(&row)
		require.NoError(m.t, stager.Add(m.t.Context(), row))
	}
	require.NoError(m.t, stager.Flush(m.t.Context()))
}

func (m testMirror) stageFile(rows ...string) string {
	m.t.Helper()
	id, err := m.Exports.StageFile(m.t.Context(), func(stager *exports.Stager) (exports.StagedFile, error) {
		m.stage(stager, rows...)
		return exports.StagedFile{}, nil
	})
	require.NoError(m.t, err)
	return id
}

// plannedRun is a run that has compared, and not written yet.
type plannedRun struct {
	m      testMirror
	run    *reconcile.Run
	export reconcile.Export
	plan   reconcile.Plan
}

// plan takes an export that has rows for whole. It does each step twice, as after a crash.
func (m testMirror) plan(kind reconcile.Run, rows ...string) *plannedRun {
	m.t.Helper()
	ctx := m.t.Context()
	if kind.FileID != "" {
		kind.FileID = m.stageFile(rows...)
	}
	p := &plannedRun{m: m, run: m.beginRun(kind)}
	for range 2 {
		if kind.FileID == "" {
			m.stage(m.Exports.Stager(p.run), rows...)
		}
		counts, err := m.Exports.Count(ctx, p.run)
		require.NoError(m.t, err)
		require.Equal(m.t, len(rows), counts.Products)
		_, err = m.Exports.StageAbsent(ctx, p.run, len(rows) > 0)
		require.NoError(m.t, err)

		p.export, err = m.Exports.Get(ctx, p.run)
		require.NoError(m.t, err)
		p.export.Whole, p.plan = len(rows) > 0, reconcile.Plan{}
		for _, id := range p.batches(false) {
			plan, err := m.Exports.Compare(ctx, p.run, p.export, id)
			require.NoError(m.t, err)
			p.plan.Add(plan)
		}
	}
	return p
}

func (p *plannedRun) batches(toWrite bool) []int64 {
	ids, err := p.m.Exports.Batches(p.m.t.Context(), p.run, toWrite, 0, 100)
	require.NoError(p.m.t, err)
	return ids
}

// finish writes the plan, unless the run is a dry one, and returns its counts without examples.
func (p *plannedRun) finish() reconcile.Tally {
	ctx, tally := p.m.t.Context(), p.plan.Total()
	for try := 0; try < 2 && !p.run.DryRun; try++ {
		tally = reconcile.Tally{}
		tally.Add(p.plan.NoWrite)
		for _, id := range p.batches(true) {
			written, err := p.m.Exports.Apply(ctx, p.run, p.export, id)
			require.NoError(p.m.t, err)
			tally.Add(written.Tally)
		}
	}
	require.NoError(p.m.t, p.m.Runs.SaveFindings(ctx, p.run, reconcile.Findings{}))
	require.NoError(p.m.t, p.m.Runs.End(ctx, p.run.ID, reconcile.RunEnd{Ending: reconcile.Complete}))
	tally.Examples = nil
	return tally
}

// export reconciles with a complete export that began at a second.
func (m testMirror) export(second int, rows ...string) reconcile.Tally {
	m.t.Helper()
	return m.exportAs(reconcile.Run{BeganAt: catalogtest.At(second)}, rows...)
}

func (m testMirror) exportAs(kind reconcile.Run, rows ...string) reconcile.Tally {
	m.t.Helper()
	return m.plan(kind, rows...).finish()
}

func (m testMirror) openDiscrepancies() string {
	m.t.Helper()
	return m.value(`SELECT coalesce(string_agg(product_id || ' ' || kind, ', ' ORDER BY product_id), '') FROM joor.discrepancies`)
}

func (m testMirror) inDoubt() []string {
	m.t.Helper()
	doubts, err := m.Products.InDoubt(m.t.Context(), "default", nil, 10)
	require.NoError(m.t, err)
	return doubts.IDs
}

func (m testMirror) decideAll(verb discrepancies.Verb) int {
	m.t.Helper()
	all := discrepancies.Selection{Account: "default", Dismissed: verb == discrepancies.Reopened}
	impact, err := m.Discrepancies.Impact(m.t.Context(), all)
	require.NoError(m.t, err)
	decision := discrepancies.Decision{Selection: all, Verb: verb, ListedAt: impact.At, WorkflowID: rand.Text(), DryRun: true}
	dry, _, err := m.Discrepancies.Decide(m.t.Context(), decision)
	require.NoError(m.t, err)
	decision.DryRun = false
	for range 2 { // as after a crash
		decided, _, err := m.Discrepancies.Decide(m.t.Context(), decision)
		require.NoError(m.t, err)
		require.Equal(m.t, dry, decided)
	}
	return dry
}
