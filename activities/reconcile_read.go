package activities

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"joorsync/internal/joor"
	"joorsync/internal/reconcile"
	"joorsync/internal/store/exports"
)

// PageRequest asks for the page that follows a place.
type PageRequest struct {
	RunID   int64      `json:"run"`
	Place   joor.Place `json:"after"`
	FromOne bool       `json:"from_one,omitempty"` // page 0 need not be tried
	Read    int        `json:"read,omitempty"`     // rows so far, for the progress bar

	// With a question, the export is asked for its products alone.
	Question Question `json:"by_id,omitzero"`
}

// Page is what one request brought.
type Page struct {
	reconcile.Reading
	Place joor.Place `json:"place"`

	// For a Question: the products and controls that JOOR returned, how many of
	// those products are older than the run, and whether it returned any others.
	Came      []string `json:"came,omitempty"`
	Controls  int      `json:"controls_came,omitempty"`
	FoundByID int      `json:"recalled,omitempty"`
	Unasked   bool     `json:"others_came,omitempty"`
}

var errUnasked = errors.New("a product came that was not asked for")

// ReadPage stages the rows of one page. It changes no product. A page that is
// read twice is staged twice, and CheckExport keeps one row for each product.
func (a *Exports) ReadPage(ctx context.Context, in PageRequest) (Page, error) {
	progress := reconcile.Progress{Step: "Reading", Done: in.Read, Total: in.Place.Total}
	return step(ctx, a, in.RunID, progress, func(run *reconcile.Run) (page Page, _ error) {
		client, err := a.JOOR.Client(run.Account)
		if err == nil && in.Place.NeedsNext() {
			in.Place.Next, err = a.Mirror.Exports.Link(ctx, run, in.Place.Requests)
		}
		if err != nil {
			return page, err
		}

		rows := newRowReader(a.Mirror.Exports.Stager(run), run.ProductIDs, &page.Reading)
		query, came := joor.Query{FromOne: in.FromOne}, map[string]bool{}
		if asked := in.Question.ProductIDs; asked != nil {
			query.ProductIDs, rows.wanted = in.Question.withControls(), setOf(asked)
			query.HasAll = func() bool { return len(came) == len(asked) }
		}
		page.Place, err = client.ExportPage(ctx, in.Place, query, func(raw joor.Row) error {
			row := rows.parse(client.Fields(), raw)
			switch id := row.ProductID; {
			case query.ProductIDs == nil || id == "":
			case slices.Contains(in.Question.Controls, id):
				page.Controls++
			case !rows.wanted[id]:
				return errUnasked
			case !came[id]:
				came[id] = true
				if row.Version.Before(run.BeganAt) {
					page.FoundByID++
				}
			}
			if progress.Done++; progress.Done%5000 == 0 { // one page may be the whole export
				_, _ = a.Mirror.Runs.NoteProgress(ctx, run.ID, progress)
			}
			return rows.stage(ctx, row)
		})
		if unstaged := rows.stager.Flush(ctx); unstaged != nil { // even if the page broke off, since its rows can still repair
			return page, unstaged
		}
		if errors.Is(err, errUnasked) {
			return Page{Unasked: true}, nil
		}
		if err == nil && page.Place.NeedsNext() {
			err = a.Mirror.Exports.SaveLink(ctx, run, page.Place.Requests, page.Place.Next)
		}
		page.Pages, page.Came = page.Place.Pages-in.Place.Pages, slices.Sorted(maps.Keys(came))
		page.Total, page.UnmetPromise = page.Place.Total, page.Place.UnmetPromise
		return page, err
	})
}

// rowReader parses and stages the rows of one reply or file.
type rowReader struct {
	stager  *exports.Stager
	wanted  map[string]bool // nil for every product
	reading *reconcile.Reading
	reply   int64
}

func newRowReader(stager *exports.Stager, productIDs []string, reading *reconcile.Reading) *rowReader {
	return &rowReader{stager: stager, wanted: setOf(productIDs), reading: reading, reply: time.Now().UnixNano()}
}

func (r *rowReader) parse(fields joor.Fields, raw joor.Row) reconcile.Row {
	product, fault := fields.Product(raw)
	row := reconcile.Row{Event: product, Page: raw.Page, Position: raw.Position, Reply: r.reply}
	if fault != nil {
		row.Fault = fault.Error()
	}
	return row
}

func (r *rowReader) stage(ctx context.Context, row reconcile.Row) error {
	r.reading.Count(&row)
	if row.Fault == "" {
		r.stager.Survey(&row)
	}
	if row.ProductID == "" || (r.wanted != nil && !r.wanted[row.ProductID]) {
		return nil
	}
	return r.stager.Add(ctx, row)
}

func setOf(ids []string) map[string]bool {
	if ids == nil {
		return nil
	}
	set := make(map[string]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set
}
