package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// ErrNoAccountTables says that the database answers, but is not migrated yet.
var ErrNoAccountTables = errors.New("the tables of the stored accounts are missing: run joorsync migrate")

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

// Accounts returns every account, by name, as of one moment.
func (s *Store) Accounts(ctx context.Context) ([]Account, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT a.name, coalesce(s.key, ''), s.sealed, coalesce(s.set_at, 'epoch') AT TIME ZONE 'UTC'
		FROM joor.accounts a LEFT JOIN joor.account_secrets s ON s.account = a.name
		ORDER BY a.name, s.key`)
	joined, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Secret])
	if hasCode(err, undefinedTable) {
		return nil, ErrNoAccountTables
	} else if err != nil {
		return nil, fmt.Errorf("read the stored accounts: %w", err)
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
	return accounts, nil
}

// AddAccount reports false, and changes nothing, if the account exists.
func (s *Store) AddAccount(ctx context.Context, name string) (added bool, err error) {
	tag, err := s.pool.Exec(ctx, `INSERT INTO joor.accounts (name) VALUES ($1) ON CONFLICT DO NOTHING`, name)
	return tag.RowsAffected() > 0, err
}

// RemoveAccount deletes an account, its secrets and the monitor's view of its
// subscription, or returns ErrNotFound. What was mirrored for it stays.
func (s *Store) RemoveAccount(ctx context.Context, name string) error {
	tag, err := s.pool.Exec(ctx, `
		WITH unwatched AS (DELETE FROM joor.subscriptions WHERE account = $1)
		DELETE FROM joor.accounts WHERE name = $1`, name)
	if err == nil && tag.RowsAffected() == 0 {
		return ErrNotFound
	}
	return err
}

// ProductLimit is where CountAccountProducts stops, so that it costs the same on any mirror.
const ProductLimit = 1000

// CountAccountProducts counts the live products under a name, whether or not
// an account has that name now.
func (s *Store) CountAccountProducts(ctx context.Context, name string) (count int, err error) {
	err = s.pool.QueryRow(ctx, `SELECT count(*) FROM (SELECT FROM joor.products WHERE account = $1 ORDER BY product_id LIMIT $2) AS live`,
		name, ProductLimit).Scan(&count)
	return count, err
}

// SetSecret stores a value, or returns ErrNotFound if there is no such account.
func (s *Store) SetSecret(ctx context.Context, account, key string, sealed []byte) error {
	tag, err := s.pool.Exec(ctx, `
		INSERT INTO joor.account_secrets (account, key, sealed, set_at)
		SELECT name, $2, $3, clock_timestamp() FROM joor.accounts WHERE name = $1
		ON CONFLICT (account, key) DO UPDATE SET sealed = excluded.sealed, set_at = excluded.set_at`,
		account, key, sealed)
	if err == nil && tag.RowsAffected() == 0 {
		return ErrNotFound
	}
	return err
}

// UnsetSecret reports false if there was nothing to delete.
func (s *Store) UnsetSecret(ctx context.Context, account, key string) (deleted bool, err error) {
	tag, err := s.pool.Exec(ctx, `DELETE FROM joor.account_secrets WHERE account = $1 AND key = $2`, account, key)
	return tag.RowsAffected() > 0, err
}

// ResealSecret swaps in another encryption of the same value. It reports false,
// and changes nothing, if the secret was set or unset since it was read.
func (s *Store) ResealSecret(ctx context.Context, read Secret, sealed []byte) (swapped bool, err error) {
	tag, err := s.pool.Exec(ctx, `UPDATE joor.account_secrets SET sealed = $4 WHERE account = $1 AND key = $2 AND sealed = $3`,
		read.Account, read.Key, read.Sealed, sealed)
	return tag.RowsAffected() > 0, err
}
