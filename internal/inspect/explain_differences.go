package inspect

import (
	"context"
	"fmt"

	"joorsync/internal/catalog/diff"
	"joorsync/internal/store/discrepancies"
	"joorsync/internal/store/mirror"
)

// Discrepancy is a discrepancy with what accepting it would change.
type Discrepancy struct {
	discrepancies.Row
	Differences []diff.Entry `json:"differences"` // from ours to theirs
}

// Repair is a repair with what it changed.
type Repair struct {
	discrepancies.Repair
	Differences []diff.Entry `json:"differences"` // from ours to theirs
}

// Discrepancies returns up to limit of a selection, by account, product and part.
func Discrepancies(ctx context.Context, mirror *mirror.Store, sel discrepancies.Selection, limit int) ([]Discrepancy, error) {
	rows, err := mirror.Discrepancies.List(ctx, sel, limit)
	if err != nil {
		return nil, err
	}
	found := make([]Discrepancy, len(rows))
	for i, row := range rows {
		found[i].Row = row
		if found[i].Differences, err = diff.Compare(row.Ours, row.Theirs); err != nil {
			return nil, fmt.Errorf("compare the two sides of product %q: %w", row.ProductID, err)
		}
	}
	return found, nil
}

// latestRepairs returns up to limit of a product's repairs, newest first.
func latestRepairs(ctx context.Context, mirror *mirror.Store, account, productID string, limit int) ([]Repair, error) {
	rows, err := mirror.Discrepancies.Repairs(ctx, account, productID, limit)
	if err != nil {
		return nil, err
	}
	found := make([]Repair, len(rows))
	for i, row := range rows {
		found[i].Repair = row
		if found[i].Differences, err = diff.Compare(row.Ours, row.Theirs); err != nil {
			return nil, fmt.Errorf("compare product %q before and after a repair: %w", productID, err)
		}
	}
	return found, nil
}
