package destinations

import (
	"context"

	"github.com/jackc/pgx/v5"

	"joorsync/internal/store"
	"joorsync/internal/store/accounts"
)

// Sealed is encrypted secrets to store, by key. A key whose value is nil is deleted.
type Sealed map[string][]byte

// OwnerPrefix goes before a destination's name where an account's would stand in an accounts.Secret. No account can have such a name.
const OwnerPrefix = "destination/"

func (secrets Sealed) store(ctx context.Context, tx pgx.Tx, name string) error {
	var batch pgx.Batch
	batch.Queue(`UPDATE joor.destinations SET `+tryAtOnce+` WHERE name = $1`, name)
	for key, sealed := range secrets {
		batch.Queue(`DELETE FROM joor.destination_secrets WHERE destination = $1 AND key = $2`, name, key)
		if sealed != nil {
			batch.Queue(`INSERT INTO joor.destination_secrets (destination, key, sealed, set_at) VALUES ($1, $2, $3, now())`, name, key, sealed)
		}
	}
	return tx.SendBatch(ctx, &batch).Close()
}

// SetSecrets stores or deletes some of a destination's secrets, all or nothing.
func (s *Store) SetSecrets(ctx context.Context, name string, secrets Sealed) error {
	return s.edit(ctx, name, func(tx pgx.Tx, _ Destination) error { return secrets.store(ctx, tx, name) })
}

// Secrets returns a destination's secrets, or those of all if the name is empty.
func (s *Store) Secrets(ctx context.Context, name string) ([]accounts.Secret, error) {
	secrets, err := store.All[accounts.Secret](s.DB.Query(ctx, `
		SELECT $2 || destination, key, sealed, set_at FROM joor.destination_secrets WHERE $1 IN ('', destination) ORDER BY destination, key`, name, OwnerPrefix))
	return secrets, store.Wrap(err, "read the destinations' secrets")
}

// ReencryptSecret swaps in another encryption of the same value. It reports false,
// and changes nothing, if the secret was set or deleted since it was read.
func (s *Store) ReencryptSecret(ctx context.Context, read accounts.Secret, sealed []byte) (swapped bool, err error) {
	n, err := store.Affected(s.DB.Exec(ctx, `
		UPDATE joor.destination_secrets SET sealed = $5 WHERE $1 || destination = $2 AND key = $3 AND sealed = $4`,
		OwnerPrefix, read.Account, read.Key, read.Sealed, sealed))
	return n > 0, err
}
