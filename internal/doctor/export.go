package doctor

import (
	"context"
	"errors"
	"fmt"

	"joorsync/internal/catalog"
	"joorsync/internal/config"
	"joorsync/internal/joor"
)

func (d doctor) reconciliation(ctx context.Context, a config.Account, c *joor.Client) []Finding {
	var productID string
	export, stopped := unavailable(a, config.Export)
	if !stopped {
		export = d.check(ctx, "export", func(ctx context.Context) (f Finding) {
			f, productID = sampleExport(ctx, c)
			return f
		})
	}
	if productID == "" {
		return append([]Finding{export.as("export")}, skipped("needs a product from the export", "rewalk", "products")...)
	}
	return []Finding{
		export,
		d.check(ctx, "rewalk", func(ctx context.Context) Finding { return rewalk(ctx, c, productID) }),
		d.check(ctx, "products", func(ctx context.Context) Finding { return liveProducts(ctx, c, productID) }),
	}
}

func rewalk(ctx context.Context, c *joor.Client, productID string) Finding {
	const remedy = "If the export's filter has another name, set JOOR_FIELDS=product_ids=NAME."
	var found bool
	_, err := c.ExportPage(ctx, joor.ExportCursor{}, []string{productID}, func(row joor.Row) error {
		if product, _ := catalog.ParseRow(row.JSON); product.ProductID != productID {
			return errSampled
		}
		found = true
		return nil
	})
	switch {
	case errors.Is(err, errSampled):
		return warned("the export ignores its product_ids filter, so checking one product costs a whole export", remedy)
	case err != nil:
		return callFailed(err, "JOOR_EXPORT_URL")
	case !found:
		return failed(fmt.Errorf("asked for its own product %s alone, the export is empty", productID), remedy)
	}
	return passed("the export can be asked for one product")
}

func liveProducts(ctx context.Context, c *joor.Client, productID string) Finding {
	listed, err := c.Listed(ctx, []string{productID})
	if err != nil {
		return callFailed(err, "JOOR_ENV or JOOR_API_URL")
	}
	if !listed[productID] {
		return warned("GET /products does not list the export's product "+productID,
			"Unless it was deleted just now, check that JOOR_EXPORT_URL and JOOR_ACCOUNT_ID are for the same brand.")
	}
	return passed("GET /products lists the export's product %s", productID)
}

// sampleRows is how much of the export is read.
const sampleRows = 20

var errSampled = errors.New("enough rows")

// sampleExport parses the first rows, and returns the ID of one product.
func sampleExport(ctx context.Context, c *joor.Client) (f Finding, productID string) {
	var rows, bad int
	var firstFault error
	_, err := c.ExportPage(ctx, joor.ExportCursor{}, nil, func(row joor.Row) error {
		product, fault := catalog.Event{}, row.Err
		if fault == nil {
			product, fault = catalog.ParseRow(row.JSON)
		}
		if fault == nil {
			productID = product.ProductID
		} else if bad++; bad == 1 {
			firstFault = fmt.Errorf("row %d: %w", row.Position, fault)
		}
		if rows++; rows == sampleRows {
			return errSampled
		}
		return nil
	})
	const shape = "Each row must be a product in the webhook's shape, with id and version_at: see docs/integrations/joor.md."
	switch {
	case err != nil && !errors.Is(err, errSampled):
		return callFailed(err, "JOOR_EXPORT_URL"), ""
	case rows == 0:
		return warned("the export is empty", "Unless the catalog is empty too, check JOOR_EXPORT_URL and JOOR_ACCOUNT_ID."), ""
	case bad == rows:
		return failed(fmt.Errorf("none of the first rows is a product: %w", firstFault), shape), ""
	case bad > 0:
		return warned(fmt.Sprintf("%d of the first %d rows cannot be used: %s", bad, rows, firstFault), shape), productID
	}
	return passed("the first rows (%d) are products", rows), productID
}
