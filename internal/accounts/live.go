package accounts

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"joorsync/internal/config"
	"joorsync/internal/store"
)

// One read that times out and the next one together stay within the 10 s in
// which a change is promised to be taken up.
const (
	refreshEvery = 2 * time.Second
	refreshTime  = 2 * time.Second
	// firstReadEvery is shorter, as stored accounts refuse deliveries meanwhile.
	firstReadEvery = 250 * time.Millisecond
)

// Live is a config.Accounts that follows the database. Until its first read it
// has only the default account, from the environment. After that, it keeps the
// last accounts that it read for as long as the database is away.
type Live struct {
	vault   *Vault
	log     *slog.Logger
	current atomic.Pointer[Snapshot]
	loaded  atomic.Bool

	refreshing sync.Mutex
	failing    bool
}

// NewLive reads nothing until Refresh or Run is called.
func NewLive(vault *Vault, log *slog.Logger) *Live {
	l := &Live{vault: vault, log: log}
	l.current.Store(&Snapshot{Fixed: config.Fixed{config.Resolve(config.DefaultAccount, vault.env, nil)}})
	return l
}

// Lookup implements config.Accounts.
func (l *Live) Lookup(name string) (config.Account, bool) { return l.current.Load().Lookup(name) }

// All implements config.Accounts. The caller must not change the result.
func (l *Live) All() []config.Account { return l.current.Load().All() }

// Loaded implements config.Accounts.
func (l *Live) Loaded() bool { return l.loaded.Load() }

// Run refreshes the accounts until ctx ends, and returns nil.
func (l *Live) Run(ctx context.Context) error {
	for {
		pause := refreshEvery
		if !l.Loaded() {
			pause = firstReadEvery
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
			_ = l.Refresh(ctx) // it has logged the failure
		}
	}
}

// Refresh reads the accounts once, within a short time, and logs what changed.
func (l *Live) Refresh(ctx context.Context) error {
	l.refreshing.Lock()
	defer l.refreshing.Unlock()
	reading, cancel := context.WithTimeout(ctx, refreshTime)
	defer cancel()

	last := l.current.Load()
	next, err := l.vault.loadAfter(reading, last)
	if err != nil {
		if ctx.Err() == nil {
			l.logFailure(err)
		}
		return err
	}
	l.current.Store(next)
	if !l.loaded.Swap(true) || l.failing {
		l.log.Info("read the stored accounts", "accounts", len(next.Fixed))
	} else {
		l.logChanges(last, next)
	}
	l.failing = false
	if sealed := next.SealedWith(UnknownKey); len(sealed) > 0 && !slices.Equal(sealed, last.SealedWith(UnknownKey)) {
		l.log.Error("stored values cannot be decrypted: restart with the JOORSYNC_MASTER_KEY that they were stored under, or store them again",
			"values", sealed)
	}
	return nil
}

func (l *Live) logFailure(err error) {
	switch {
	case l.failing:
	case l.Loaded():
		l.log.Warn("cannot read the stored accounts: going on with those last read", "cause", err)
	case !errors.Is(err, store.ErrNoAccountTables):
		l.log.Warn("cannot read the stored accounts yet: only the default account is served, from the environment", "cause", err)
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
