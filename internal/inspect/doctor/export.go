package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"joorsync/internal/config"
	"joorsync/internal/joor"
)

func (d doctor) reconciliation(ctx context.Context, a config.Account, c *joor.Client) []Finding {
	var productID string
	export, stopped := unavailable(a, config.Export)
	if !stopped {
		limited, cancel := context.WithTimeout(ctx, d.Timeout)
		listed, _ := c.ListProducts(limited, nil) // the products check reports a failure
		cancel()
		export = d.check(ctx, "export", func(ctx context.Context) (f Finding) {
			trial, err := c.TryExport(ctx, len(listed))
			c = trial.Client
			f, productID = judgeTrial(trial, err)
			return withLinesToSet(f, trial.Set, a)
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

// judgeTrial also returns the ID of one product, if the export has any.
func judgeTrial(trial joor.Trial, err error) (f Finding, productID string) {
	var bad int
	var firstFault error
	for _, row := range trial.Rows {
		if product, fault := trial.Client.Fields().Product(row); fault == nil {
			productID = product.ProductID
		} else if bad++; bad == 1 {
			firstFault = fmt.Errorf("row %d: %w", row.Position, fault)
		}
	}
	const shape = "Each row must be a product in the webhook's shape, with id and version_at: see docs/integrations/joor.md."
	switch rows := len(trial.Rows); {
	case err != nil:
		return callFailed(err, "JOOR_EXPORT_URL"), ""
	case rows == 0:
		return warned("the export is empty", "Unless the catalog is empty too, check JOOR_EXPORT_URL and JOOR_ACCOUNT_ID."), ""
	case bad == rows:
		return failed(fmt.Errorf("none of the first rows is a product: %w", firstFault), shape), ""
	case trial.UnmetPromise != "":
		return failed(fmt.Errorf("the export has more than its first page, and no usual way of paging reaches it: %s", trial.UnmetPromise),
			"Ask JOOR how it is paged, and set JOOR_EXPORT_PAGING and JOOR_FIELDS: see docs/integrations/joor.md."), productID
	case bad > 0:
		return warned(fmt.Sprintf("%d of the first %d rows cannot be used: %s", bad, rows, firstFault), shape), productID
	default:
		return passed("the first rows (%d) are products, and %s", rows, trial.Paging), productID
	}
}

// withLinesToSet turns a finding into a failure if the trial needed settings that the account lacks.
func withLinesToSet(f Finding, lines []string, a config.Account) Finding {
	if lines == nil {
		return f
	}
	remedy := "Set these lines, and run doctor again:"
	if a.Name != config.DefaultAccount {
		remedy = "Set these lines for every account, or for this one with joorsync secret set, and run doctor again:"
	}
	if f.Status != OK {
		remedy = f.Remedy + " " + remedy
	}
	return Finding{Status: Fail, Detail: "the export needs other settings; with them, " + f.Detail, Remedy: remedy, Set: lines}
}

func rewalk(ctx context.Context, c *joor.Client, productID string) Finding {
	const remedy = "If the export's filter has another name, set JOOR_FIELDS=product_ids=NAME."
	rows, err := c.FirstRows(ctx, []string{productID})
	isOther := func(row joor.Row) bool {
		product, _ := c.Fields().Product(row)
		return product.ProductID != productID
	}
	switch {
	case err != nil:
		return callFailed(err, "JOOR_EXPORT_URL")
	case slices.ContainsFunc(rows, isOther):
		return warned("the export ignores its product_ids filter, so checking one product costs a whole export", remedy)
	case len(rows) == 0:
		return failed(errors.New("asked for its own product "+productID+" alone, the export is empty"), remedy)
	}
	return passed("the export can be asked for one product")
}

func liveProducts(ctx context.Context, c *joor.Client, productID string) Finding {
	listed, err := c.ListProducts(ctx, []string{productID})
	if err != nil {
		return callFailed(err, "JOOR_ENV or JOOR_API_URL")
	}
	if !slices.Contains(listed, productID) {
		return warned("GET /products does not list the export's product "+productID,
			"Unless it was deleted just now, check that JOOR_EXPORT_URL and JOOR_ACCOUNT_ID are for the same brand.")
	}
	return passed("GET /products lists the export's product %s", productID)
}
