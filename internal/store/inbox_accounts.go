package store

import (
	"context"
	"fmt"
)

// KeepAccounts replaces the inbox's copy of the mirror's accounts. An equal copy costs no write.
func (in *Inbox) KeepAccounts(ctx context.Context, accounts []Account) error {
	if _, err := in.pool.Exec(ctx, `UPDATE joor.accounts_copy SET accounts = $1 WHERE accounts <> $1`, accounts); err != nil {
		return fmt.Errorf("copy the accounts to the inbox: %w", err)
	}
	return nil
}

// Accounts returns the copy. It is empty until the first KeepAccounts.
func (in *Inbox) Accounts(ctx context.Context) (accounts []Account, err error) {
	if err := in.pool.QueryRow(ctx, `SELECT accounts FROM joor.accounts_copy`).Scan(&accounts); err != nil {
		return nil, fmt.Errorf("read the inbox's copy of the accounts: %w", err)
	}
	return accounts, nil
}
