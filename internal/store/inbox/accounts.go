package inbox

import (
	"context"

	"joorsync/internal/store"
	"joorsync/internal/store/accounts"
)

// KeepAccounts replaces the inbox's copy of the mirror's accounts. An equal copy costs no write.
func (s *Store) KeepAccounts(ctx context.Context, all []accounts.Account) error {
	_, err := s.Exec(ctx, `UPDATE joor.accounts_copy SET accounts = $1 WHERE accounts <> $1`, all)
	return store.Wrap(err, "copy the accounts to the inbox")
}

// Accounts returns the copy. It is empty until the first KeepAccounts.
func (s *Store) Accounts(ctx context.Context) ([]accounts.Account, error) {
	all, err := store.Value[[]accounts.Account](s.Query(ctx, `SELECT accounts FROM joor.accounts_copy`))
	return all, store.Wrap(err, "read the inbox's copy of the accounts")
}
