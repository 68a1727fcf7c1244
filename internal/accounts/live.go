package accounts

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"joorsync/internal/logs"
	stored "joorsync/internal/store/accounts"

	"joorsync/internal/config"
	"joorsync/internal/store/inbox"
)

// TakeUpTime is how soon a change to an account takes effect in a process that can read the mirror.
const TakeUpTime = 10 * time.Second

// These leave room in TakeUpTime for one read that times out, the next one, and the copy to the inbox.
const (
	refreshEvery = 2 * time.Second
	refreshTime  = 2 * time.Second
	copyTime     = time.Second
	// firstReadEvery is shorter, as deliveries to stored accounts may be refused until the first read.
	firstReadEvery = 250 * time.Millisecond
)

// Live is a config.Accounts that follows the mirror's database. While that is down, it
// keeps the accounts that it read last. Before its first read it uses the inbox's
// copy, or else only the default account, from the environment.
type Live struct {
	vault   *Vault
	inbox   *inbox.Store
	log     *slog.Logger
	current atomic.Pointer[Snapshot]
	loaded  atomic.Bool

	refreshing sync.Mutex
	failing    bool
}

// NewLive reads nothing until Refresh or Run is called.
func NewLive(vault *Vault, inbox *inbox.Store, log *slog.Logger) *Live {
	l := &Live{vault: vault, inbox: inbox, log: log}
	l.current.Store(&Snapshot{Fixed: config.Fixed{config.Resolve(config.DefaultAccount, vault.env, nil)}})
	return l
}

// Lookup implements config.Accounts.
func (l *Live) Lookup(name string) (config.Account, bool) { return l.current.Load().Lookup(name) }

// All implements config.Accounts. The caller must not change the result.
func (l *Live) All() []config.Account { return l.current.Load().All() }

// Loaded implements config.Accounts.
func (l *Live) Loaded() bool { return l.loaded.Load() }

// Run refreshes the accounts and the inbox's copy until ctx ends, and returns nil.
func (l *Live) Run(ctx context.Context) error {
	copyLog := logs.Throttle(l.log, 1, time.Minute)
	for {
		pause := refreshEvery
		if !l.Loaded() {
			pause = firstReadEvery
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
		if l.Refresh(ctx) != nil { // it has logged the failure
			continue
		}
		if err := l.writeCopy(ctx); err != nil && ctx.Err() == nil {
			copyLog.Warn("the inbox's copy of the stored accounts may be out of date", "cause", err)
		}
	}
}

func (l *Live) writeCopy(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, copyTime)
	defer cancel()
	return l.inbox.KeepAccounts(ctx, l.current.Load().rows)
}

// useCopy changes nothing if the inbox is down too, or has no copy yet.
func (l *Live) useCopy(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, copyTime)
	defer cancel()
	rows, err := l.inbox.Accounts(ctx)
	if err != nil || len(rows) == 0 {
		return
	}
	if last, _ := l.install(rows); last.rows == nil {
		l.log.Info("using the inbox's copy of the stored accounts", "accounts", len(rows))
	}
}

// Refresh reads the accounts once, within a short time, and logs what changed.
func (l *Live) Refresh(ctx context.Context) error {
	l.refreshing.Lock()
	defer l.refreshing.Unlock()
	reading, cancel := context.WithTimeout(ctx, refreshTime)
	defer cancel()

	rows, err := l.vault.mirror.Accounts.All(reading)
	if err != nil {
		if ctx.Err() == nil {
			l.logFailure(err)
		}
		if !l.Loaded() {
			l.useCopy(ctx)
		}
		return err
	}
	last, next := l.install(rows)
	if !l.loaded.Swap(true) || l.failing {
		l.log.Info("read the stored accounts", "accounts", len(next.Fixed))
	} else {
		l.logChanges(last, next)
	}
	l.failing = false
	return nil
}

// install makes rows the current accounts, and returns the old and the new snapshot.
func (l *Live) install(rows []stored.Account) (last, next *Snapshot) {
	last = l.current.Load()
	next = l.vault.open(rows, last)
	l.current.Store(next)
	if sealed := next.SealedWith(UnknownKey); len(sealed) > 0 && !slices.Equal(sealed, last.SealedWith(UnknownKey)) {
		l.log.Error("stored values cannot be decrypted: restart with the JOORSYNC_MASTER_KEY that they were stored under, or store them again",
			"values", sealed)
	}
	return last, next
}

func (l *Live) logFailure(err error) {
	switch {
	case l.failing:
	case l.Loaded():
		l.log.Warn("cannot read the stored accounts: going on with those last read", "cause", err)
	case !errors.Is(err, stored.ErrNoTables):
		l.log.Warn("cannot read the stored accounts yet: going on with the inbox's copy, or else with the environment alone", "cause", err)
	default:
		return // a first start: the tables are being made
	}
	l.failing = true
}

func (l *Live) logChanges(last, next *Snapshot) {
	for _, account := range last.Fixed {
		if _, kept := next.Lookup(account.Name); !kept {
			l.log.Info("account removed", "account", account.Name)
		}
	}
	for _, account := range next.Fixed {
		before, known := last.Lookup(account.Name)
		if !known {
			l.log.Info("account added", "account", account.Name)
			continue
		}
		var changed []config.Key
		for _, entry := range config.Catalog {
			if before.Get(entry.Key) != account.Get(entry.Key) {
				changed = append(changed, entry.Key)
			}
		}
		if changed != nil {
			l.log.Info("account changed", "account", account.Name, "keys", changed)
		}
	}
}
