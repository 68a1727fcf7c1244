// Package accounts stores the accounts and their encrypted settings.
package accounts

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"joorsync/internal/store"
)

// Store is the accounts in the mirror.
type Store struct{ DB *store.DB }

// ErrNoTables says that the database answers, but is not migrated yet.
var ErrNoTables = errors.New("the tables of the stored accounts are missing: run joorsync migrate")

// Account is an account with what is stored for it.
type Account struct {
	Name    string   `json:"name"`
	Secrets []Secret `json:"secrets"`
}

// Secret is one encrypted value. The store never sees it in the clear.
type Secret struct {
	Account string    `json:"account"`
	Key     string    `json:"key"`
	Sealed  []byte    `json:"sealed"`
	SetAt   time.Time `json:"set_at"`
}

// All returns every account, by name, as of one moment.
func (s *Store) All(ctx context.Context) ([]Account, error) {
	joined, err := store.All[Secret](s.DB.Query(ctx, `
		SELECT a.name, coalesce(s.key, ''), s.sealed, coalesce(s.set_at, 'epoch')
		FROM joor.accounts a LEFT JOIN joor.account_secrets s ON s.account = a.name
		ORDER BY a.name, s.key`))
	if store.HasCode(err, store.UndefinedTable) {
		return nil, ErrNoTables
	}
	var accounts []Account
	for i, secret := range joined {
		if i == 0 || joined[i-1].Account != secret.Account {
			accounts = append(accounts, Account{Name: secret.Account})
		}
		if last := &accounts[len(accounts)-1]; secret.Key != "" {
			last.Secrets = append(last.Secrets, secret)
		}
	}
	return accounts, store.Wrap(err, "read the stored accounts")
}

const (
	insertAccount = `
		WITH unpurged AS (DELETE FROM joor.purged_accounts WHERE name = $1)
		INSERT INTO joor.accounts (name) VALUES ($1) ON CONFLICT DO NOTHING`
	upsertSecret = `
		INSERT INTO joor.account_secrets (account, key, sealed, set_at)
		SELECT name, $2, $3, clock_timestamp() FROM joor.accounts WHERE name = $1
		ON CONFLICT (account, key) DO UPDATE SET sealed = excluded.sealed, set_at = excluded.set_at`
)

// Exists reports whether there is an account of this name.
func (s *Store) Exists(ctx context.Context, name string) (bool, error) {
	exists, err := store.Value[bool](s.DB.Query(ctx, `SELECT EXISTS (SELECT FROM joor.accounts WHERE name = $1)`, name))
	return exists, store.Wrap(err, "look for account %s", name)
}

// Add reports false, and changes nothing, if the account exists.
func (s *Store) Add(ctx context.Context, name string) (added bool, err error) {
	return s.changed(ctx, insertAccount, name)
}

// AddWithSecrets is Add and a SetSecret for each key, in one transaction.
func (s *Store) AddWithSecrets(ctx context.Context, name string, sealed map[string][]byte) (added bool, err error) {
	var batch pgx.Batch // one implicit transaction
	batch.Queue(insertAccount, name).Exec(func(tag pgconn.CommandTag) error {
		added = tag.RowsAffected() > 0
		return nil
	})
	for _, key := range slices.Sorted(maps.Keys(sealed)) { // the same order of locks in every command
		batch.Queue(upsertSecret, name, key, sealed[key])
	}
	err = s.DB.SendBatch(ctx, &batch).Close()
	return added, store.Wrap(err, "store account %s", name)
}

// Remove deletes an account, its secrets and the monitor's record of its subscription.
// What was mirrored for it stays. It reports false if there is no such account.
func (s *Store) Remove(ctx context.Context, name string) (removed bool, err error) {
	return s.changed(ctx, `
		WITH unwatched AS (DELETE FROM joor.subscriptions WHERE account = $1)
		DELETE FROM joor.accounts WHERE name = $1`, name)
}

// MarkPurged records that a removed account is being purged. Adding it again undoes that.
func (s *Store) MarkPurged(ctx context.Context, name string) error {
	_, err := s.DB.Exec(ctx, `INSERT INTO joor.purged_accounts (name) VALUES ($1) ON CONFLICT DO NOTHING`, name)
	return store.Wrap(err, "record the purge of account %s", name)
}

// IsPurged reports whether MarkPurged holds for a name.
func (s *Store) IsPurged(ctx context.Context, name string) (bool, error) {
	purged, err := store.Value[bool](s.DB.Query(ctx, `SELECT EXISTS (SELECT FROM joor.purged_accounts WHERE name = $1)`, name))
	return purged, store.Wrap(err, "look for a purge of account %s", name)
}

// SetSecret stores a value. It reports false if there is no such account.
func (s *Store) SetSecret(ctx context.Context, account, key string, sealed []byte) (stored bool, err error) {
	return s.changed(ctx, upsertSecret, account, key, sealed)
}

// UnsetSecret reports false if there was nothing to delete.
func (s *Store) UnsetSecret(ctx context.Context, account, key string) (deleted bool, err error) {
	return s.changed(ctx, `DELETE FROM joor.account_secrets WHERE account = $1 AND key = $2`, account, key)
}

// ReencryptSecret swaps in another encryption of the same value. It reports false,
// and changes nothing, if the secret was set or unset since it was read.
func (s *Store) ReencryptSecret(ctx context.Context, read Secret, sealed []byte) (swapped bool, err error) {
	return s.changed(ctx, `UPDATE joor.account_secrets SET sealed = $4 WHERE account = $1 AND key = $2 AND sealed = $3`,
		read.Account, read.Key, read.Sealed, sealed)
}

func (s *Store) changed(ctx context.Context, statement string, args ...any) (bool, error) {
	n, err := store.Affected(s.DB.Exec(ctx, statement, args...))
	return n > 0, err
}
