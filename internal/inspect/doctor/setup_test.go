package doctor_test

import (
	"context"
	"log/slog"
	"maps"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"joorsync/internal/accounts"
	"joorsync/internal/app"
	"joorsync/internal/config"
	"joorsync/internal/inspect/doctor"
	"joorsync/internal/joorsim"
	"joorsync/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	masterKey      = "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAE="
	otherMasterKey = "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAI="
)

// patient is an installation, which a test may make ill before examining it.
type patient struct {
	*testing.T
	env      map[string]string
	temporal client.Options
	sim      *joorsim.Sim
	options  doctor.Options
	stop     func() // ends the joorsync that healthy started
}

// healthy runs joorsync, without API access of its own, on fresh back ends.
func healthy(t *testing.T) *patient {
	t.Helper()
	namespace, address := testenv.Temporal(t), testenv.FreeAddress(t)
	p := &patient{T: t, env: joorsim.Env(), temporal: client.Options{
		HostPort: namespace.Address, Namespace: namespace.Name, Logger: slog.New(slog.DiscardHandler),
	}}
	maps.Copy(p.env, map[string]string{
		"DATABASE_URL": testenv.Database(t), "INBOX_DATABASE_URL": testenv.Database(t), "JOORSYNC_MASTER_KEY": masterKey,
		"JOORSYNC_LISTEN": address, "JOORSYNC_ADMIN_LISTEN": "127.0.0.1:0", "JOORSYNC_PUBLIC_URL": "http://" + address,
	})
	settings, stopped := p.settings(), make(chan error)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		stopped <- app.Serve(ctx, settings, app.Options{Ingress: true, Worker: true, Temporal: p.temporal, Log: slog.New(slog.DiscardHandler)})
	}()
	p.stop = sync.OnceFunc(func() {
		cancel()
		require.NoError(t, <-stopped)
	})
	t.Cleanup(p.stop)
	return p
}

// copyFor gives a subtest settings and a simulator of its own.
func (p *patient) copyFor(t *testing.T) *patient {
	t.Helper()
	own := &patient{T: t, env: maps.Clone(p.env), temporal: p.temporal, sim: joorsim.New(joorsim.Options{Seed: 1, Products: 30})}
	t.Cleanup(own.sim.Close)
	maps.Copy(own.env, own.sim.Env())
	own.options = doctor.Options{
		Timeout: testenv.Patience, Now: time.Now,
		Temporal: func() (client.Options, error) { return own.temporal, nil },
	}
	return own
}

func (p *patient) settings() config.Settings {
	settings, err := config.From(p.env)
	require.NoError(p, err)
	return settings
}

// storeSecret moves the patient to a mirror that holds one stored value.
func (p *patient) storeSecret(key config.Key) {
	p.env["DATABASE_URL"] = testenv.Database(p)
	vault, err := accounts.NewVault(testenv.MirrorAt(p, p.env["DATABASE_URL"]), p.settings())
	require.NoError(p, err)
	require.NoError(p, vault.Set(p.Context(), config.DefaultAccount, key, p.env[string(key)]))
}

func (p *patient) examine(ctx context.Context) doctor.Report {
	p.options.Settings = p.settings()
	return doctor.Run(ctx, p.options)
}

// notOK maps each check that did not pass to its status.
func notOK(report doctor.Report) statuses {
	found := statuses{}
	for _, f := range report.Checks {
		if f.Status != doctor.OK {
			found[f.Check] = f.Status
		}
	}
	return found
}

type statuses map[string]doctor.Status
