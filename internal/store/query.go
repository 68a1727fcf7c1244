package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"joorsync/internal/catalog"
)

// ErrNotFound says that there is no such row.
var ErrNotFound = errors.New("not found")

// Querier is a pool, a connection or a transaction.
type Querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// The functions below take both results of Query. pgx reports a failed query
// through its rows as well, so they ignore the error.

// All reads each row into a struct, whose fields are in the order of the columns.
func All[T any](rows pgx.Rows, _ error) ([]T, error) {
	return pgx.CollectRows(rows, pgx.RowToStructByPos[T])
}

// One is like All for the first row. If there is none, it returns ErrNotFound.
func One[T any](rows pgx.Rows, _ error) (T, error) { return first(rows, pgx.RowToStructByPos[T]) }

// Optional is like One, but returns nil if there is no row.
func Optional[T any](rows pgx.Rows, _ error) (*T, error) {
	row, err := first(rows, pgx.RowToAddrOfStructByPos[T])
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return row, err
}

// Values reads a query that has one column.
func Values[T any](rows pgx.Rows, _ error) ([]T, error) { return pgx.CollectRows(rows, pgx.RowTo[T]) }

// Value is like Values for the first row. If there is none, it returns ErrNotFound.
func Value[T any](rows pgx.Rows, _ error) (T, error) { return first(rows, pgx.RowTo[T]) }

func first[T any](rows pgx.Rows, scan pgx.RowToFunc[T]) (T, error) {
	row, err := pgx.CollectOneRow(rows, scan)
	if errors.Is(err, pgx.ErrNoRows) {
		err = ErrNotFound
	}
	return row, err
}

// Affected takes both results of Exec, and counts the rows that it changed.
func Affected(tag pgconn.CommandTag, err error) (int, error) { return int(tag.RowsAffected()), err }

// Wrap prefixes an error with the operation. It returns nil for nil.
func Wrap(err error, doing string, args ...any) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", fmt.Sprintf(doing, args...), err)
}

// OrNull writes the zero time as NULL.
func OrNull(t time.Time) pgtype.Timestamptz { return pgtype.Timestamptz{Time: t, Valid: !t.IsZero()} }

// Key names a product or a delivery.
type Key struct{ Account, ID string }

// KeyOf names a delivery.
func KeyOf(d catalog.Delivery) Key { return Key{d.Account, d.ID} }

// Compare gives the order in which every transaction takes its locks, so that none deadlock.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Account, other.Account), cmp.Compare(k.ID, other.ID))
}

// Columns splits keys into the two arrays that unnest takes.
func Columns(keys []Key) (accounts, ids []string) {
	accounts, ids = make([]string, len(keys)), make([]string, len(keys))
	for i, k := range keys {
		accounts[i], ids[i] = k.Account, k.ID
	}
	return accounts, ids
}

// The SQLSTATE codes and classes that joorsync acts on.
const (
	DataException   = "22"
	NoSuchParent    = "23503"
	UniqueViolation = "23505"
	readOnly        = "25006"
	RolledBack      = "40" // a deadlock or a serialization failure
	noPrivilege     = "42501"
	UndefinedTable  = "42P01"
	LimitExceeded   = "54"
	LockTimedOut    = "55P03"
)

// HasCode reports whether PostgreSQL raised err with one of the codes or classes.
func HasCode(err error, codes ...string) bool {
	raised, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.ContainsFunc(codes, func(code string) bool { return strings.HasPrefix(raised.Code, code) })
}
