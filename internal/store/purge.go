package store

import (
	"context"
)

// AccountRows is the rows that an account has in one table.
type AccountRows struct {
	Table string
	Where string // $1 is the account
	Batch int    // how many to delete in one transaction
}

// RowsOf is AccountRows for a table that has a column for the account.
func RowsOf(table string) AccountRows {
	return AccountRows{Table: table, Where: `account = $1`, Batch: 1000}
}

// CountRows counts an account's rows in some tables.
func (db *DB) CountRows(ctx context.Context, tables []AccountRows, account string) (total int, _ error) {
	for _, rows := range tables {
		n, err := Value[int](db.Query(ctx, `SELECT count(*) FROM `+rows.Table+` WHERE `+rows.Where, account))
		if err != nil {
			return 0, Wrap(err, "count the rows of account %s in %s", account, rows.Table)
		}
		total += n
	}
	return total, nil
}

// EraseRows deletes an account's rows from some tables, in order and a batch at a time. It calls
// erased after each batch, and stops if that fails. It leaves the rows that another transaction has locked.
func (db *DB) EraseRows(ctx context.Context, tables []AccountRows, account string, erased func(n int) error) error {
	for _, rows := range tables {
		for n := rows.Batch; n == rows.Batch; {
			var err error
			n, err = Affected(db.Exec(ctx, `
				DELETE FROM `+rows.Table+` WHERE ctid = ANY (ARRAY(
					SELECT ctid FROM `+rows.Table+` WHERE `+rows.Where+` LIMIT $2 FOR UPDATE SKIP LOCKED))`, account, rows.Batch))
			if err != nil {
				return Wrap(err, "erase the rows of account %s from %s", account, rows.Table)
			}
			if err := erased(n); err != nil {
				return err
			}
		}
	}
	return nil
}
