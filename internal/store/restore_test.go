package store_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/store"
	"joorsync/internal/store/feed"
	"joorsync/internal/store/mirror"
	"joorsync/internal/store/search"
	"joorsync/internal/testenv"
)

// followed is a mirror that stays open throughout, and a reader's place in its feed.
type followed struct {
	testMirror
	cursor   feed.Cursor
	products int
}

func follow(t *testing.T, databaseURL string) *followed {
	f := &followed{testMirror: testMirror{testenv.MirrorAt(t, databaseURL), t, testenv.Pool(t, databaseURL)}}
	f.change()
	f.catchUp()
	return f
}

// change adds a product, trying again while the connections are to a server that is gone.
func (f *followed) change() {
	f.db.Reset()
	f.products++
	testenv.Eventually(f.t, func() error {
		_, err := f.Deliveries.Apply(f.t.Context(), []catalog.Delivery{renaming(fmt.Sprint(f.products), f.products, 1)})
		return err
	})
}

func (f *followed) catchUp() {
	var err error
	f.cursor, err = f.Feed.Head(f.t.Context())
	require.NoError(f.t, err)
}

// told reports whether a SQL reader finds its cursor expired, by the query of version 0.1.0's docs.
func (f *followed) told() bool {
	return f.value(fmt.Sprintf(`SELECT through > %d AS expired FROM joor.changes_pruned`, f.cursor.Seq)) == "true"
}

// requireGoesOn makes a change, and requires that the reader gets that one and no warning.
func (f *followed) requireGoesOn() {
	f.t.Helper()
	f.change()
	require.False(f.t, f.told())
	page, err := f.Feed.Changes(f.t.Context(), "default", f.cursor, 10)
	require.NoError(f.t, err)
	require.Len(f.t, page.Changes, 1)
	f.cursor = page.Next
}

// loseAChange has the reader see a change that restore then undoes, and makes
// two more. Their seq must be new, and the read API must refuse the cursor.
func (f *followed) loseAChange(restore func()) {
	f.t.Helper()
	f.requireGoesOn()
	restore()
	f.change()
	f.change()
	require.Equal(f.t, "2", f.value(fmt.Sprint(`SELECT count(*) FROM joor.changes WHERE seq >= `, f.cursor.Seq)), "a seq was used twice")
	for _, cursor := range []feed.Cursor{f.cursor, {Seq: f.cursor.Seq}} {
		_, err := f.Feed.Changes(f.t.Context(), "default", cursor, 10)
		require.ErrorIs(f.t, err, feed.ErrCursorUnknown)
	}
}

// requireStartsAgain requires that a SQL reader is told, once, and that the restore is on record.
func (f *followed) requireStartsAgain(sign string) {
	f.t.Helper()
	require.True(f.t, f.told())
	require.Equal(f.t, sign, f.value(`SELECT sign FROM joor.restores ORDER BY noticed_at DESC LIMIT 1`))
	f.catchUp()
	f.requireGoesOn()
}

func TestAfterARestoreFromADumpReadersStartAgain(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ restore, sign string }{
		"whole": {`pg_restore --clean --single-transaction --dbname="$URL" "$DUMP"`, "other_tables"},
		"data alone": {`psql "$URL" -c "$(psql "$URL" -Atc "SELECT 'TRUNCATE ' || string_agg('joor.' || tablename, ',') FROM pg_tables WHERE schemaname = 'joor'")"
			pg_restore --data-only --single-transaction --dbname="$URL" "$DUMP"`, "other_tables"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			database := testenv.Database(t)
			f, env := follow(t, database), []string{"URL=" + database, "DUMP=" + t.TempDir() + "/mirror.dump"}
			testenv.Shell(t, `pg_dump --format=custom --schema=joor --file="$DUMP" "$URL"`, env...)
			for range 2 { // the second restore knows nothing of the first
				f.loseAChange(func() { testenv.Shell(t, c.restore, env...) })
				f.requireStartsAgain(c.sign)
			}
		})
	}
}

func TestReadersStartAgainOnlyIfTheServerMayHaveLostChanges(t *testing.T) {
	t.Parallel()
	cluster := testenv.NewCluster(t)
	f := follow(t, cluster.URL("mirror"))

	cluster.Restart()
	f.requireGoesOn()
	cluster.Crash()
	cluster.Restart()
	f.requireGoesOn()
	f.exec(`VACUUM (FULL, FREEZE) joor.changes, joor.changes_pruned, joor.feed_epochs, joor.feed_origin`)
	f.requireGoesOn()
	require.Equal(t, "0", f.value(`SELECT count(*) FROM joor.restores`))

	testenv.Eventually(t, func() error {
		if f.value(`SELECT change < now() - interval '1 second' FROM pg_stat_file('PG_VERSION')`) != "true" {
			return errors.New("a file's time is in whole seconds, so a copy would have the same")
		}
		return nil
	})
	f.loseAChange(cluster.Backup())
	f.requireStartsAgain("other_files")

	cluster.AddStandby()
	f.loseAChange(cluster.HoldStandbyBack())
	f.requireStartsAgain("other_timeline")
}

// To a role that may not look at the server's files, this restore looks like a crash.
func TestARestoreThatLeavesNoSignIsFoundByWhoeverSawMore(t *testing.T) {
	t.Parallel()
	cluster := testenv.NewCluster(t)
	_, err := testenv.Pool(t, cluster.URL("postgres")).Exec(t.Context(), `CREATE ROLE plain; ALTER DATABASE mirror OWNER TO plain`)
	require.NoError(t, err)
	f := follow(t, withParameter(cluster.URL("mirror"), "role=plain"))

	restore, witness := cluster.Backup(), openMirror(t, withParameter(cluster.URL("mirror"), "role=plain"))
	f.loseAChange(func() {
		require.NoError(t, errors.Join(witness.Feed.CheckForRestore(t.Context()), f.Feed.CheckForRestore(t.Context())))
		restore()
	})
	require.Equal(t, "true", f.value(fmt.Sprintf(`
		SELECT through > %[1]d OR (through < %[1]d AND NOT EXISTS (SELECT FROM joor.changes WHERE seq = %[1]d)) AS expired
		FROM joor.changes_pruned`, f.cursor.Seq)), "by the query of today's docs")
	for _, process := range []*mirror.Store{witness, f.Store} {
		testenv.Eventually(t, func() error { return process.Feed.CheckForRestore(t.Context()) })
	}
	require.Equal(t, "1", f.value(`SELECT count(*) FROM joor.restores`))
	f.requireStartsAgain("lost_changes")
}

func TestAStandbyThatIsBehindMisleadsNoReader(t *testing.T) {
	t.Parallel()
	cluster := testenv.NewCluster(t)
	f := follow(t, cluster.URL("mirror"))
	cluster.AddStandby()
	_, err := testenv.Pool(t, cluster.StandbyURL("mirror")).Exec(t.Context(), `SELECT pg_wal_replay_pause()`)
	require.NoError(t, err)
	f.requireGoesOn()

	replica := openMirror(t, cluster.StandbyURL("mirror"))
	require.NoError(t, replica.Feed.CheckForRestore(t.Context()))
	_, err = replica.Feed.Changes(t.Context(), "default", f.cursor, 10)
	require.ErrorContains(t, err, "has not caught up", "the cursor is good, so nobody is told to start again")

	// A reader that is told of a change must not then get the product as it was before.
	cluster.LeadToStandby()
	testenv.Eventually(t, func() error {
		_, err := search.Get(t.Context(), f.DB, store.Key{Account: "default", ID: "2"}, search.Live, time.Time{})
		require.NotErrorIs(t, err, store.ErrNotFound)
		if !strings.Contains(fmt.Sprint(err), "has not caught up") {
			return fmt.Errorf("got %w", err)
		}
		return nil
	})
	_, err = testenv.Pool(t, cluster.StandbyURL("mirror")).Exec(t.Context(), `SELECT pg_wal_replay_resume()`)
	require.NoError(t, err)
	testenv.Eventually(t, func() error {
		_, err := search.Get(t.Context(), f.DB, store.Key{Account: "default", ID: "2"}, search.Live, time.Time{})
		return err
	})
}

func TestASnapshotAfterARestoreHasACursorThatHolds(t *testing.T) {
	t.Parallel()
	f := follow(t, testenv.Database(t))
	require.NoError(t, f.Feed.DeclareRestored(t.Context()))
	f.requireStartsAgain("replay")
}
