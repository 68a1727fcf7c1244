package inbox

import (
	"context"
	"maps"
	"slices"
	"time"

	"joorsync/internal/store"
)

// PurgedTables is the tables from which a purge erases whole rows. Forget takes care of the others.
var PurgedTables = []store.AccountRows{store.RowsOf("joor.inbox")}

// Forget takes an account out of the rows that all accounts share, and counts the rows that named it.
func (s *Store) Forget(ctx context.Context, account string) (rows int, _ error) {
	for _, statement := range []string{
		`UPDATE joor.accounts_copy
		SET accounts = (SELECT coalesce(jsonb_agg(a), '[]') FROM jsonb_array_elements(accounts) AS a WHERE a ->> 'name' <> $1)
		WHERE EXISTS (SELECT FROM jsonb_array_elements(accounts) AS a WHERE a ->> 'name' = $1)`,
		`UPDATE joor.notices
		SET told = (SELECT coalesce(json_object_agg(key, value), '{}') FROM json_each(told) WHERE value #>> '{problem,account}' IS DISTINCT FROM $1)
		WHERE EXISTS (SELECT FROM json_each(told) WHERE value #>> '{problem,account}' = $1)`,
	} {
		n, err := store.Affected(s.Exec(ctx, statement, account))
		if err != nil {
			return 0, store.Wrap(err, "erase account %s from the inbox's copy and the notices", account)
		}
		rows += n
	}
	processes, err := s.forgetInProcesses(ctx, account)
	return rows + processes, store.Wrap(err, "erase account %s from joor.processes", account)
}

func (s *Store) forgetInProcesses(ctx context.Context, account string) (rows int, _ error) {
	type row struct {
		ID      string
		Facts   Process
		SavedAt time.Time
	}
	all, err := store.All[row](s.Query(ctx, `SELECT id, facts, saved_at FROM joor.processes`))
	for _, p := range all {
		if err == nil && p.Facts.forget(account) {
			rows++
			_, err = s.Exec(ctx, `UPDATE joor.processes SET facts = $2 WHERE id = $1 AND saved_at = $3`, p.ID, p.Facts, p.SavedAt)
		}
	}
	return rows, err
}

// forget reports whether the facts named the account.
func (p *Process) forget(account string) (named bool) {
	is := func(name string) bool {
		named = named || name == account
		return name == account
	}
	maps.DeleteFunc(p.Accepted, func(name string, _ time.Time) bool { return is(name) })
	p.Refusals = slices.DeleteFunc(p.Refusals, func(r Refusals) bool { return is(r.Account) })
	if d := p.Duties; d != nil {
		d.Monitored, d.Reconciled = slices.DeleteFunc(d.Monitored, is), slices.DeleteFunc(d.Reconciled, is)
	}
	return named
}
