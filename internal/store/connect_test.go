package store_test

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"joorsync/internal/catalog"
	"joorsync/internal/store/calls"
	"joorsync/internal/store/inbox"
	"joorsync/internal/store/mirror"
	"joorsync/internal/testenv"
)

// withParameter adds NAME=value to a URL.
func withParameter(databaseURL, parameter string) string {
	if strings.Contains(databaseURL, "?") {
		return databaseURL + "&" + parameter
	}
	return databaseURL + "?" + parameter
}

func openMirror(t *testing.T, databaseURL string) *mirror.Store {
	t.Helper()
	mirror, err := mirror.Open(databaseURL, 4)
	require.NoError(t, err)
	t.Cleanup(mirror.Close)
	return mirror
}

func TestEveryQueryModeWorksThroughPgBouncerOrIsRefused(t *testing.T) {
	t.Parallel()
	for parameter, works := range map[string]bool{
		"application_name=plain": true, "statement_cache_capacity=0": true, "description_cache_capacity=0": true,
		"default_query_exec_mode=cache_statement": true, "default_query_exec_mode=cache_describe": true, "default_query_exec_mode=describe_exec": true,
		"default_query_exec_mode=exec": false, "default_query_exec_mode=simple_protocol": false,
	} {
		t.Run(parameter, func(t *testing.T) {
			t.Parallel()
			if !works {
				_, err := mirror.Open("postgres://localhost/joorsync?"+parameter, 1)
				require.ErrorContains(t, err, "remove default_query_exec_mode")
				return
			}
			database := testenv.Database(t)
			pooled := withParameter(testenv.PgBouncer(t, database), parameter)
			var processes errgroup.Group // more than PgBouncer has connections
			for range 4 {
				mirror := openMirror(t, pooled)
				processes.Go(func() error { return mirror.Migrate(t.Context()) })
			}
			require.NoError(t, processes.Wait())

			m, inbox := testMirror{openMirror(t, pooled), t, testenv.Pool(t, database)}, testenv.InboxAt(t, pooled)
			for product := range 12 {
				processes.Go(func() error {
					d := renaming(fmt.Sprint(product), product+1, 1)
					if err := inbox.Put(t.Context(), d); err != nil {
						return err
					}
					_, err := m.Deliveries.Apply(t.Context(), []catalog.Delivery{d})
					return err
				})
			}
			require.NoError(t, processes.Wait())
			require.NoError(t, m.Calls.RecordErrors(t.Context(), []calls.SyncError{{Account: "default"}}))
			require.Equal(t, "12", m.value(`SELECT count(*) FROM joor.products WHERE core ->> 'name' = 'v1'`))
		})
	}
}

func TestADirectConnectionKeepsItsPreparedStatements(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	m.exec(`
		CREATE TABLE prepared (statement text);
		CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS
			'BEGIN INSERT INTO prepared SELECT statement FROM pg_prepared_statements; RETURN NULL; END';
		CREATE TRIGGER note AFTER INSERT ON joor.product_state EXECUTE FUNCTION note()`)
	m.apply(renaming("a", 1, 1))
	require.Contains(t, m.value(`SELECT array_agg(statement) FROM prepared`), "INSERT INTO joor.product_state")
}

func TestNoConnectionStaysOnAServerThatCannotWrite(t *testing.T) {
	t.Parallel()
	cluster := testenv.NewCluster(t)
	testenv.MirrorAt(t, cluster.PrimaryURL("mirror"))
	primary := testenv.InboxAt(t, cluster.PrimaryURL("mirror"))
	db := testenv.Pool(t, cluster.PrimaryURL("mirror"))
	cluster.AddStandby()
	deliveries := 0
	// writers returns a write to the mirror and one to the inbox, each on a pool of its own.
	writers := func(t *testing.T, databaseURL string) []func() error {
		mirror := openMirror(t, databaseURL)
		inbox, err := inbox.Open(databaseURL, 4)
		require.NoError(t, err)
		t.Cleanup(inbox.Close)
		next := func() catalog.Delivery { deliveries++; return renaming(fmt.Sprint(deliveries), 1, deliveries) }
		return []func() error{
			func() error { _, err := mirror.Deliveries.Apply(t.Context(), []catalog.Delivery{next()}); return err },
			func() error { return inbox.Put(t.Context(), next()) },
		}
	}
	recovers := func(t *testing.T, databaseURL func() string, begin, end func()) {
		for i := range 2 {
			begin()
			write := writers(t, databaseURL())[i]
			require.ErrorContains(t, write(), "read-only")
			end()
			testenv.Eventually(t, write)
		}
	}
	plain := func() string { return cluster.URL("mirror") }

	t.Run("TheAddressLeadsToAStandby", func(t *testing.T) { recovers(t, plain, cluster.LeadToStandby, cluster.LeadToPrimary) })

	t.Run("PgBouncersAddressLeadsToAStandby", func(t *testing.T) {
		recovers(t, func() string { return testenv.PgBouncer(t, plain()) }, cluster.LeadToStandby, cluster.LeadToPrimary)
	})

	t.Run("ThePrimaryIsReadOnlyForAWhile", func(t *testing.T) {
		alter := func(how string) func() {
			return func() { // a session keeps the setting that it began with
				_, err := db.Exec(t.Context(), `BEGIN READ WRITE; ALTER DATABASE mirror `+how+`; COMMIT`)
				require.NoError(t, err)
			}
		}
		recovers(t, plain, alter(`SET default_transaction_read_only = on`), alter(`RESET ALL`))
	})

	t.Run("AURLWithSeveralHostsLeadsToThePrimary", func(t *testing.T) {
		standby, err := url.Parse(cluster.StandbyURL("mirror"))
		require.NoError(t, err)
		for _, write := range writers(t, strings.Replace(plain(), "@", "@"+standby.Host+",", 1)) {
			require.NoError(t, write())
		}
		standby.Host += "," + standby.Host
		require.NoError(t, openMirror(t, standby.String()).CheckSchema(t.Context()), "replicas alone can still be read")
	})

	t.Run("APoolThatOnlyReadsLeavesTheStandbyToo", func(t *testing.T) {
		cluster.LeadToStandby()
		reader := testenv.InboxAt(t, plain())
		_, err := testenv.Pool(t, cluster.StandbyURL("mirror")).Exec(t.Context(), `SELECT pg_wal_replay_pause()`)
		require.NoError(t, err)
		testenv.Eventually(t, func() error { return primary.Put(t.Context(), renaming("unreplayed", 1, 1)) }) // its connections were just ended
		cluster.LeadToPrimary()
		testenv.Eventually(t, func() error { _, err := reader.Get(t.Context(), "default", "unreplayed"); return err })
		_, err = testenv.Pool(t, cluster.StandbyURL("mirror")).Exec(t.Context(), `SELECT pg_wal_replay_resume()`)
		require.NoError(t, err)
	})

	t.Run("TheStandbyIsPromoted", func(t *testing.T) {
		cluster.LeadToStandby()
		writes := writers(t, plain())
		for _, write := range writes {
			require.ErrorContains(t, write(), "read-only")
		}
		cluster.FailOver()
		for _, write := range writes {
			testenv.Eventually(t, write)
		}
	})
}

func TestADatabaseThatWouldGarbleTextIsRefused(t *testing.T) {
	t.Parallel()
	altered := testenv.Database(t)
	_, err := testenv.Pool(t, altered).Exec(t.Context(),
		`DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET client_encoding = WIN1252', current_database()); END $$`)
	require.NoError(t, err)
	latin1 := testenv.Database(t, "TEMPLATE template0 LOCALE 'C' ENCODING LATIN1")
	for databaseURL, says := range map[string]string{
		latin1: "its encoding is LATIN1",
		withParameter(latin1, "client_encoding=UTF8"):                           "its encoding is LATIN1",
		testenv.Database(t, "TEMPLATE template0 LOCALE 'C' ENCODING SQL_ASCII"): "its encoding is SQL_ASCII",
		withParameter(testenv.Database(t), "client_encoding=LATIN1"):            "client_encoding is LATIN1",
		altered: "client_encoding is WIN1252",
	} {
		mirror := openMirror(t, databaseURL)
		require.ErrorContains(t, mirror.Migrate(t.Context()), says)
		require.ErrorContains(t, mirror.CheckSchema(t.Context()), says)
		inbox, err := inbox.Open(databaseURL, 1)
		require.NoError(t, err)
		require.ErrorContains(t, inbox.Put(t.Context(), renaming("a", 1, 1)), says)
		inbox.Close()
	}
}

func TestTheDocumentedMoveToUTF8GivesTheRightText(t *testing.T) {
	t.Parallel()
	docs, err := os.ReadFile("../../docs/deploy.md")
	require.NoError(t, err)
	move := regexp.MustCompile("(?s)pg_dump --schema=joor --no-owner --encoding=.*?NEW_URL\"").Find(docs)
	require.NotNil(t, move)

	good, latin1, moved := testenv.Database(t), testenv.Database(t, "TEMPLATE template0 LOCALE 'C' ENCODING LATIN1"), testenv.Database(t)
	d := renaming("a", 1, 1)
	d.Body = bytes.Replace(d.Body, []byte("v1"), []byte(`Crêpe \u20ac`), 1)
	testMirror{testenv.MirrorAt(t, good), t, nil}.apply(d)
	// As version 0.1.0 did, this sends UTF-8 to a server that takes it for LATIN1.
	testenv.Shell(t, `pg_dump "$GOOD" | sed '/^SET client_encoding/d' | psql "$OLD_URL"`, "GOOD="+good, "OLD_URL="+latin1)
	name := func(databaseURL string) string {
		return testMirror{nil, t, testenv.Pool(t, withParameter(databaseURL, "client_encoding=UTF8"))}.value(`SELECT core ->> 'name' FROM joor.products`)
	}
	require.Contains(t, name(latin1), "CrÃªpe")

	testenv.Shell(t, string(move), "OLD_URL="+latin1, "NEW_URL="+moved)
	require.Equal(t, "Crêpe €", name(moved))
	require.NoError(t, openMirror(t, moved).CheckSchema(t.Context()))
}

// A view stands in for a server that was built without lz4.
func TestTablesCompressedWithLZ4AreRefusedByAServerThatLacksIt(t *testing.T) {
	t.Parallel()
	database := testenv.Database(t)
	m := testMirror{testenv.MirrorAt(t, database), t, testenv.Pool(t, database)}
	if m.value(`SELECT attcompression FROM pg_attribute WHERE attrelid = 'joor.ledger'::regclass AND attname = 'body'`) != "l" {
		t.Skip("this PostgreSQL lacks lz4")
	}
	lacking := func(databaseURL string) *mirror.Store {
		_, err := testenv.Pool(t, databaseURL).Exec(t.Context(),
			`CREATE VIEW pg_settings AS SELECT name, array_remove(enumvals, 'lz4') AS enumvals FROM pg_catalog.pg_settings`)
		require.NoError(t, err)
		return openMirror(t, withParameter(databaseURL, "search_path=public,pg_catalog"))
	}
	require.ErrorContains(t, lacking(database).Migrate(t.Context()), "--no-toast-compression")
	require.NoError(t, lacking(testenv.Database(t)).Ping(t.Context()), "nothing is compressed there")
}
