package reconcile

import (
	"cmp"
	"fmt"
	"slices"

	"joorsync/internal/catalog"
)

// Row is one entry of an export.
type Row struct {
	catalog.Event
	Page     int    // 0 in a file
	Position int    // from 1, within the page or file
	Reply    int64  // tells apart the replies that rows came in; a later one has a greater number
	Fault    string // why it cannot be applied, if it cannot
}

// BadRow names a row that cannot be applied, or a product that cannot be written.
type BadRow struct {
	Page      int    `json:"page,omitempty"`
	Position  int    `json:"position"` // 0 for a product that has no row
	ProductID string `json:"product_id,omitempty"`
	Reason    string `json:"reason"`
}

// Bad reports the row's fault.
func (r *Row) Bad() BadRow {
	return BadRow{Page: r.Page, Position: r.Position, ProductID: r.ProductID, Reason: r.Fault}
}

// Bytes is the size of the row's content.
func (r *Row) Bytes() (n int) {
	for _, content := range r.Content {
		n += len(content.JSON)
	}
	return n
}

// BestRows chooses one row for each product that an export has more than once:
// the newer version, and then the later reply. The zero value is ready to use.
type BestRows struct{ byProduct map[string]Row }

// Offer adds rows to choose from. It keeps none of their content.
func (b *BestRows) Offer(rows []Row) {
	if b.byProduct == nil {
		b.byProduct = map[string]Row{}
	}
	for _, row := range rows {
		for part := range catalog.NumParts {
			row.Content[part].JSON = nil
		}
		if earlier, found := b.byProduct[row.ProductID]; found {
			row = preferredRow(earlier, row)
		}
		b.byProduct[row.ProductID] = row
	}
}

// Keep returns those of rows that were chosen. Call it once all rows have been offered.
func (b *BestRows) Keep(rows []Row) (kept []Row) {
	for _, row := range rows {
		if best := b.byProduct[row.ProductID]; best.Reply == row.Reply && best.Page == row.Page && best.Position == row.Position {
			row.Fault = best.Fault
			kept = append(kept, row)
		}
	}
	return kept
}

// preferredRow chooses between two rows of one product. A bad row wins, since it may be
// the newer one. Two rows in one reply with the same version and different content, as in
// an export with a row for each colour, are ambiguous, so the result is a bad row.
func preferredRow(a, b Row) Row {
	order := cmp.Or(a.Version.Compare(b.Version), cmp.Compare(a.Reply, b.Reply))
	switch {
	case a.Fault != "":
	case b.Fault != "" || order < 0:
		return b
	case order == 0 && !a.sameContent(b):
		a.Fault = fmt.Sprintf("row %d has the same id and version_at, and other content", b.Position)
	}
	return a
}

func (r *Row) sameContent(other Row) bool {
	return slices.EqualFunc(r.Content[:], other.Content[:], func(a, b catalog.Content) bool { return a.Hash == b.Hash })
}
