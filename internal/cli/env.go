package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/alecthomas/kong"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"joorsync/internal/accounts"
	"joorsync/internal/config"
	"joorsync/internal/inspect"
	"joorsync/internal/starter"
	"joorsync/internal/store/inbox"
	"joorsync/internal/store/mirror"
)

// env is a command's settings and back ends. Whatever it opens is closed when the command ends.
type env struct {
	settings      config.Settings
	mirror        *mirror.Store
	mirrorChecked bool
	closers       []func()
}

// bind lets a command's Run method take a back end or the accounts as a parameter.
// Only those that it names are opened.
func (e *env) bind(command *kong.Context) (err error) {
	for _, open := range []any{e.Mirror, e.Inbox, e.Temporal, e.vault, e.accounts} {
		err = errors.Join(err, command.BindToProvider(open))
	}
	return err
}

func (e *env) close() {
	for _, closeOne := range e.closers {
		closeOne()
	}
}

// open prepares a pool, which connects on first use.
func open[T interface{ Close() }](e *env, openPool func(url string, conns int32) (T, error), url string) (T, error) {
	db, err := openPool(url, 4)
	if err == nil {
		e.closers = append(e.closers, db.Close)
	}
	return db, err
}

// Mirror connects to the mirror, and checks that its tables match this build. All calls share one pool.
func (e *env) Mirror(ctx context.Context) (_ *mirror.Store, err error) {
	if e.mirror == nil {
		if e.mirror, err = open(e, mirror.Open, e.settings.DatabaseURL); err != nil {
			return nil, err
		}
	}
	if !e.mirrorChecked {
		err = e.mirror.CheckSchema(ctx)
		e.mirrorChecked = err == nil
	}
	return e.mirror, err
}

// Inbox connects to the inbox, and checks that its tables match this build.
func (e *env) Inbox(ctx context.Context) (*inbox.Store, error) {
	inbox, err := open(e, inbox.Open, e.settings.InboxDatabaseURL)
	if err != nil {
		return nil, err
	}
	return inbox, inbox.CheckSchema(ctx)
}

// Temporal connects to Temporal.
func (e *env) Temporal(ctx context.Context) (*starter.Starter, error) {
	options, err := temporalOptions()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	c, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("reach Temporal at %s (TEMPORAL_ADDRESS): %w", options.HostPort, err)
	}
	e.closers = append(e.closers, c.Close)
	return starter.New(c, options.Namespace, noLog), nil
}

var noLog = slog.New(slog.DiscardHandler)

// temporalOptions reads the TEMPORAL_ settings. The address and namespace are never empty.
func temporalOptions() (client.Options, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	options.HostPort = cmp.Or(options.HostPort, client.DefaultHostPort)
	options.Namespace = cmp.Or(options.Namespace, client.DefaultNamespace)
	options.Logger = log.NewStructuredLogger(noLog)
	if err != nil {
		return options, fmt.Errorf("the TEMPORAL_ settings: %w", err)
	}
	return options, nil
}

func (e *env) ui() inspect.UI {
	options, _ := temporalOptions() // on an error the link uses the default namespace
	return inspect.NewUI(e.settings.TemporalUIURL, options.Namespace)
}

func (e *env) vault(ctx context.Context) (*accounts.Vault, error) {
	mirror, err := e.Mirror(ctx)
	if err != nil {
		return nil, err
	}
	return accounts.NewVault(mirror, e.settings)
}

func (e *env) accounts(ctx context.Context) (*accounts.Snapshot, error) {
	vault, err := e.vault(ctx)
	if err != nil {
		return nil, err
	}
	return vault.Load(ctx)
}

// loadAccounts is accounts as an inspect.AccountLoader.
func (e *env) loadAccounts(ctx context.Context) (config.Accounts, error) { return e.accounts(ctx) }

// account fails if there is no account of that name.
func (e *env) account(ctx context.Context, name string) (config.Account, error) {
	all, err := e.accounts(ctx)
	if err != nil {
		return config.Account{}, err
	}
	return all.Account(name)
}

// accountFlag is the --account of every command that works on one.
type accountFlag struct {
	Account string `default:"${default_account}" placeholder:"NAME" help:"The account, if not default."`
}
