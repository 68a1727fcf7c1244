package joor

// The live suite: what does JOOR really answer? It only reads.

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/config"
	"joorsync/internal/joorsim"
	"joorsync/internal/redact"
	"joorsync/internal/subscription"
)

func TestLive(t *testing.T) {
	t.Parallel()
	if os.Getenv("JOORSYNC_LIVE") != "1" {
		t.Skip("this suite calls JOOR: set JOORSYNC_LIVE=1 and the account's JOOR_ keys")
	}
	settings, err := config.Load()
	require.NoError(t, err)
	runLive(t, config.Resolve(config.DefaultAccount, settings.Env, nil), os.Getenv("JOORSYNC_LIVE_SAVE"))
}

func TestSuiteForJOORPassesOnTheSimulatorAndOnlyReads(t *testing.T) {
	t.Parallel()
	sim := joorsim.New(joorsim.Options{Seed: 1, Products: 5})
	t.Cleanup(sim.Close)
	sim.Lose(sim.Edit(sim.IDs()[0], joorsim.Core))
	settings, err := config.From(sim.Env())
	require.NoError(t, err)
	account := config.Resolve(config.DefaultAccount, settings.Env, nil)
	sim.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		isSubscription := strings.HasSuffix(account.Get(config.SubscriptionURL), r.URL.Path)
		if isSubscription {
			_, _ = fmt.Fprintf(w, `{"status":"active","stats":{"expired_24h":1},"key":%q,"owner":%q}`,
				joorsim.Secret, account.Get(config.Username))
		}
		return isSubscription
	})

	dir := t.TempDir()
	runLive(t, account, dir)

	calls := sim.Stats().Calls
	require.Zero(t, calls.Resume)
	require.NotZero(t, calls.Deliveries*calls.Export*calls.Rewalk*calls.Products, "%+v", calls)
	saved, err := os.ReadFile(filepath.Join(dir, "subscription.json"))
	require.NoError(t, err)
	require.JSONEq(t, `{"status":"active","stats":{"expired_24h":1},"key":"[redacted]","owner":"[redacted]"}`, string(saved))
	sources, err := os.ReadFile(filepath.Join(dir, "SOURCES.md"))
	require.NoError(t, err)
	require.Contains(t, string(sources), "`export.json` | GET JOOR_EXPORT_URL on 127.0.0.1 |")
}

// runLive checks each assumption that a read can. With a directory, it first
// saves the replies, so that they are there to study when a check fails.
func runLive(t *testing.T, account config.Account, saveTo string) {
	t.Helper()
	needs(t, account, config.API)
	client, err := New(account, nil)
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
	defer cancel()
	require.NoError(t, client.Login(ctx))
	if saveTo != "" {
		saveReplies(ctx, t, client, saveTo)
	}

	t.Run("subscription", func(t *testing.T) {
		needs(t, account, config.Monitoring)
		seen, err := client.Subscription(ctx)
		require.NoError(t, err)
		require.NotEqual(t, subscription.Other, seen.State, "status %q: set active= or suspended= in JOOR_FIELDS", seen.Status)
		_, err = client.FailedAttempts(ctx)
		require.NoError(t, err)
	})
	t.Run("export", func(t *testing.T) {
		needs(t, account, config.Export)
		trial, err := client.TryExport(ctx, 0)
		require.NoError(t, err)
		require.Empty(t, trial.Set, "the export needs these settings")
		require.Empty(t, trial.UnmetPromise)
		ids := exportedIDs(ctx, t, client, nil)
		require.NotEmpty(t, ids, "the export is empty")
		last := ids[len(ids)-1:]
		require.Equal(t, last, exportedIDs(ctx, t, client, last), "the export ignores product_ids")
		listed, err := client.ListProducts(ctx, last)
		require.NoError(t, err)
		require.Contains(t, listed, last[0], "GET /products does not list an exported product")
	})
}

func needs(t *testing.T, account config.Account, feature config.Feature) {
	t.Helper()
	if err := account.Require(feature); err != nil {
		t.Skip(err)
	}
}

// exportedIDs parses the first rows of the export's first page.
func exportedIDs(ctx context.Context, t *testing.T, client *Client, only []string) (ids []string) {
	t.Helper()
	rows, err := client.FirstRows(ctx, only)
	require.NoError(t, err)
	for _, row := range rows {
		product, err := client.fields.Product(row)
		require.NoError(t, err)
		ids = append(ids, product.ProductID)
	}
	return ids
}

// saveReplies writes the first MiB of each reply, without secrets or the login.
func saveReplies(ctx context.Context, t *testing.T, c *Client, dir string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(dir, 0o700))
	sources := "| File | Origin | Date |\n|---|---|---|\n"
	for _, saved := range []struct {
		file string
		call apiCall
	}{
		{"subscription.json", monitorCall(config.SubscriptionURL, "")},
		{"deliveries.json", monitorCall(config.SubscriptionURL, deliveriesPath)},
		{"stats.json", monitorCall(config.StatsURL, "")},
		{"export.json", apiCall{purpose: ForExport, feature: config.Export, urlKey: config.ExportURL, query: url.Values{c.fields["page"]: {"1"}}}},
	} {
		if c.account.Get(saved.call.urlKey) == "" {
			continue
		}
		require.NoError(t, c.stream(ctx, saved.call, func(reply *http.Response) error {
			body, err := readBody(reply)
			clean := redact.Secrets(append(c.secrets(), c.account.Get(config.Username), c.account.Get(config.ClientID)))
			sources += fmt.Sprintf("| `%s` | %s on %s | %s |\n",
				saved.file, saved.call, reply.Request.URL.Hostname(), time.Now().UTC().Format(time.DateOnly))
			return errors.Join(err, os.WriteFile(filepath.Join(dir, saved.file), []byte(clean(string(body))), 0o600))
		}))
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "SOURCES.md"), []byte(sources), 0o600))
}
