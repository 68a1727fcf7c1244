package mirror

import (
	"context"
	"time"

	"joorsync/internal/catalog"
	"joorsync/internal/store"
	"joorsync/internal/store/products"
)

// A staged export belongs to an account only through its run.
const stagedExports = `(SELECT unnest(ARRAY[execution_id, file_id]) FROM joor.reconcile_runs WHERE account = $1)`

// PurgedTables is what a purge erases from the mirror, in order. Two tables with an account's rows are
// not here: joor.changes keeps them for the feed's readers, and joor.account_secrets loses them with the account.
var PurgedTables = []store.AccountRows{
	// A live product stays until its delete is in the feed. A trigger erases a product's history with its row.
	{Table: "joor.product_state", Where: `account = $1 AND NOT live`, Batch: 100},
	withoutProduct("joor.revisions"),
	withoutProduct("joor.past_values"),
	withoutProduct("joor.search"),
	// What a destination holds is not forgotten while the product's delete is still to come.
	{Table: "joor.destination_products", Where: `destination IN (SELECT id FROM joor.destinations) AND ` + withoutProduct("joor.destination_products").Where, Batch: 1000},
	store.RowsOf("joor.ledger"),
	store.RowsOf("joor.dropped_events"),
	store.RowsOf("joor.stopped_deliveries"),
	store.RowsOf("joor.unwritten"),
	store.RowsOf("joor.repairs"),
	store.RowsOf("joor.disputes"),
	store.RowsOf("joor.decisions"),
	{Table: "joor.export_batches", Where: `export_id IN ` + stagedExports, Batch: 10}, // each holds hundreds of products
	{Table: "joor.exports", Where: `id IN ` + stagedExports, Batch: 1},
	{Table: "joor.reconcile_runs", Where: `account = $1 AND NOT EXISTS (SELECT FROM joor.exports WHERE id IN (execution_id, file_id))`, Batch: 1000},
	store.RowsOf("joor.subscriptions"),
	store.RowsOf("joor.failed_deliveries"),
	store.RowsOf("joor.sync_errors"),
	store.RowsOf("joor.api_credits"),
	store.RowsOf("joor.api_holds"),
}

// withoutProduct is the rows of a history's table that have outlasted their product's row.
func withoutProduct(table string) store.AccountRows {
	rows := store.RowsOf(table)
	rows.Where += ` AND NOT EXISTS (SELECT FROM joor.product_state AS p WHERE p.account = $1 AND p.product_id = ` + table + `.product_id)`
	return rows
}

// CountLive counts all of an account's live products.
func (s *Store) CountLive(ctx context.Context, account string) (int, error) {
	return s.CountRows(ctx, []store.AccountRows{store.RowsOf("joor.products")}, account)
}

// DeleteLive deletes each live product of an account as a webhook would, so that the feed tells of it. It calls
// deleted after each batch, and stops if that fails. A product that cannot be written stays live, and goes to setAside.
func (s *Store) DeleteLive(ctx context.Context, account string, deleted func(n int) error, setAside func(productID string, cause error)) error {
	batch := products.Batch[string]{
		Store:   s.Products,
		Product: func(id string) store.Key { return store.Key{Account: account, ID: id} },
		Edit:    deleteLocked,
		SetAside: func(id string, cause error) error {
			setAside(id, cause)
			return nil
		},
	}
	for after := ""; ; {
		ids, err := store.Values[string](s.Query(ctx, `
			SELECT product_id FROM joor.products WHERE account = $1 AND product_id > $2 ORDER BY product_id LIMIT 1000`, account, after))
		if err == nil {
			err = batch.WriteInChunks(ctx, ids)
		}
		if err != nil || len(ids) == 0 {
			return store.Wrap(err, "delete the products of account %s", account)
		}
		if err := deleted(len(ids)); err != nil {
			return err
		}
		after = ids[len(ids)-1]
	}
}

func deleteLocked(tx *products.Tx, _ []string) error {
	now := catalog.Arrival(time.Now())
	for key, product := range tx.Products {
		if product.Live() {
			product.Apply(catalog.Change{
				Event:     catalog.Event{Kind: catalog.Deleted, ProductID: key.ID},
				ArrivedAt: catalog.Latest(now, product.AliveAt.Add(time.Microsecond)), // an ingress's clock may be ahead of ours
				Source:    "purge", Accepted: true,
			})
		}
	}
	return nil
}

// EraseStagedFile deletes a saved export that no run has taken yet.
func (s *Store) EraseStagedFile(ctx context.Context, id string) error {
	_, err := s.Exec(ctx, `DELETE FROM joor.exports WHERE id = $1`, id)
	return store.Wrap(err, "erase a staged file")
}
