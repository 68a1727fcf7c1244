package main

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/admin"
	"joorsync/internal/catalog"
	"joorsync/internal/config"
	"joorsync/internal/joorsim"
	"joorsync/internal/store"
	"joorsync/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestCopyEqualsTheMirror(t *testing.T) {
	database := testenv.Database(t)
	mirror, db := testenv.MirrorAt(t, database), testenv.Pool(t, database)
	brand := joorsim.NewCatalog(1, 0, nil)
	apply := func(deliveries ...joorsim.Delivery) error {
		var batch []catalog.Delivery
		for _, d := range deliveries {
			batch = append(batch, catalog.Delivery{Account: "default", ID: d.ID, ReceivedAt: catalog.Arrival(time.Now()), Body: d.Body})
		}
		_, err := mirror.Deliveries.Apply(t.Context(), batch)
		return err
	}
	var created []joorsim.Delivery
	for range 120 { // two pages
		created = append(created, brand.Create())
	}
	require.NoError(t, apply(created...))

	// Products of the first page change just before the second is read.
	midSnapshot := make(chan []joorsim.Delivery, 1)
	midSnapshot <- []joorsim.Delivery{brand.Edit("100001", joorsim.SKUs), brand.Delete("100002")}
	close(midSnapshot)

	server := httptest.NewUnstartedServer(nil)
	api := admin.API(admin.Options{
		Mirror: mirror, Accounts: config.Fixed{config.Resolve("default", nil, nil)},
		Address: server.Listener.Addr(), Token: "s3cret", Log: slog.New(slog.DiscardHandler),
	})
	server.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/products" && r.FormValue("after") != "" {
			if err := apply(<-midSnapshot...); err != nil {
				t.Error(err)
			}
		}
		api.ServeHTTP(w, r)
	})
	server.Start()
	t.Cleanup(server.Close)

	f := follower{api: server.URL, account: "default", token: "s3cret", dir: filepath.Join(t.TempDir(), "copy")}
	// agrees has PostgreSQL compare the files with the mirror.
	agrees := func() bool {
		files, err := filepath.Glob(filepath.Join(f.dir, "*.json"))
		require.NoError(t, err)
		var copies []string
		for _, file := range files {
			content, err := os.ReadFile(file)
			require.NoError(t, err)
			copies = append(copies, string(content))
		}
		var same bool
		require.NoError(t, db.QueryRow(t.Context(), `
			SELECT (SELECT jsonb_agg(c::jsonb - 'version_at' ORDER BY c::jsonb ->> 'product_id') FROM unnest($1::text[]) AS c)
			     = (SELECT jsonb_agg(to_jsonb(p) - 'version_at' ORDER BY product_id) FROM joor.products AS p)`, copies).Scan(&same))
		return same
	}
	agreesAfter := func(steps int, what string) {
		for range steps {
			require.NoError(t, f.step(t.Context()))
		}
		require.True(t, agrees(), "after %s", what)
	}

	require.NoError(t, f.step(t.Context()))
	require.False(t, agrees(), "the snapshot alone misses what changed during it")
	agreesAfter(1, "the changes made during the snapshot")

	for range 40 {
		require.NoError(t, apply(brand.RandomChange()))
	}
	agreesAfter(1, "a busy day")

	require.NoError(t, apply(brand.Delete(brand.IDs()[0]), brand.Create()))
	_, err := mirror.PruneChanges(t.Context(), time.Now().Add(2*store.BodyRetention), 1000)
	require.NoError(t, err)
	require.False(t, agrees())
	agreesAfter(2, "the cursor expired")
}
