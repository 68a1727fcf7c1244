package activities

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"

	"joorsync/internal/config"
	"joorsync/internal/joor"
	"joorsync/internal/store/calls"
	"joorsync/internal/store/mirror"
)

// JOOR hands out each account's API client. Activities that share a JOOR share
// tokens; all processes share credits and joor.sync_errors, through the mirror.
type JOOR struct {
	accounts config.Accounts
	mirror   *mirror.Store
	budget   int

	mu      sync.Mutex
	clients map[string]accountClient
}

type accountClient struct {
	madeFrom config.Account
	client   *joor.Client
}

// NewJOOR lets each account spend budget credits in any of JOOR's windows.
func NewJOOR(accounts config.Accounts, mirror *mirror.Store, budget int) *JOOR {
	return &JOOR{accounts: accounts, mirror: mirror, budget: budget, clients: map[string]accountClient{}}
}

// Account returns an account's current settings. An unknown name is not a
// final error: this worker may not have loaded the account yet.
func (j *JOOR) Account(name string) (config.Account, error) {
	account, found := j.accounts.Lookup(name)
	if !found {
		return account, fmt.Errorf("this worker knows no account %q (see joorsync account list)", name)
	}
	return account, nil
}

// knownAccount is Account for a step that a person asked for. After a few tries, by
// which time a new account would have been loaded, an unknown name is a final error.
func (j *JOOR) knownAccount(ctx context.Context, name string) (config.Account, error) {
	account, err := j.Account(name)
	if err != nil && activity.GetInfo(ctx).Attempt > 4 {
		err = Final(err)
	}
	return account, err
}

// Client returns the client for an account's current settings, without calling
// JOOR. Settings can change, so call it in each activity.
func (j *JOOR) Client(name string) (*joor.Client, error) {
	account, err := j.Account(name)
	j.mu.Lock()
	defer j.mu.Unlock()
	held, found := j.clients[name]
	if err == nil && found && sameSettings(held.madeFrom, account) {
		return held.client, nil
	}
	delete(j.clients, name)
	if err != nil {
		return nil, err
	}
	client, err := joor.New(account, sharedState{j.mirror, name, j.budget})
	if err != nil {
		return nil, err
	}
	j.clients[name] = accountClient{account, client}
	return client, nil
}

func sameSettings(a, b config.Account) bool {
	return !slices.ContainsFunc(config.Catalog, func(entry config.Entry) bool {
		return a.Get(entry.Key) != b.Get(entry.Key) || a.Source(entry.Key) != b.Source(entry.Key)
	})
}

// resumeReserve is the part of the budget that only a resume may spend: enough
// for two tries, each of which reads the subscription first.
const resumeReserve = 2 * (joor.ReadCredits + joor.WriteCredits)

// sharedState is a joor.SharedState in PostgreSQL.
type sharedState struct {
	mirror  *mirror.Store
	account string
	budget  int
}

// Spend leaves resumeReserve for resumes. Neither the monitor nor exports may take
// more than four fifths of the rest, so that a busy one cannot starve the other.
func (c sharedState) Spend(ctx context.Context, purpose joor.Purpose, credits int) (time.Duration, error) {
	charge := calls.Charge{
		Account: c.account, Purpose: string(purpose), Credits: credits, Window: joor.CreditWindow,
		Limit: c.budget, PurposeLimit: c.budget,
	}
	if purpose != joor.ForResume {
		charge.Limit -= resumeReserve
		charge.PurposeLimit = charge.Limit * 4 / 5
	}
	return c.mirror.Calls.SpendCredits(ctx, charge)
}

func (c sharedState) Hold(ctx context.Context, wait time.Duration) error {
	return c.mirror.Calls.HoldCredits(ctx, c.account, wait)
}

// Record writes a row for each error entry, or one for a failure without any.
func (c sharedState) Record(ctx context.Context, failure *joor.Error) error {
	entries := failure.Entries
	if len(entries) == 0 {
		entries = []joor.ErrorEntry{{Message: strings.Trim(failure.Cause+": "+failure.Quote, ": ")}}
	}
	rows := make([]calls.SyncError, len(entries))
	for i, entry := range entries {
		rows[i] = calls.SyncError{
			Account: c.account, Call: failure.Call, Kind: string(failure.Kind), HTTPStatus: failure.Status,
			Code: entry.Code, Field: entry.Field, Message: entry.Message, Details: entry.Details,
		}
	}
	return c.mirror.Calls.RecordErrors(ctx, rows)
}
