package doctor_test

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/inspect/doctor"
	"joorsync/internal/testenv"
)

func TestDoctorTriesAWriteAndSaysWhyItFails(t *testing.T) {
	t.Parallel()
	cluster := testenv.NewCluster(t)
	database := cluster.PrimaryURL("mirror")
	testenv.MirrorAt(t, database)
	testenv.InboxAt(t, database)
	db := testenv.Pool(t, database)
	exec := func(sql string) {
		_, err := db.Exec(t.Context(), sql)
		require.NoError(t, err)
	}
	// role returns the URL of a new role, which is then set up as the statements say.
	role := func(name, statements string) string {
		exec(fmt.Sprintf(`CREATE ROLE %[1]s LOGIN PASSWORD 'x'; `+statements, name))
		u, err := url.Parse(database)
		require.NoError(t, err)
		u.User = url.UserPassword(name, "x")
		return u.String()
	}
	requireBoth := func(databaseURL string, status doctor.Status, says string) {
		t.Helper()
		p := (&patient{env: map[string]string{"DATABASE_URL": databaseURL}}).copyFor(t)
		p.temporal.HostPort, p.options.Account = testenv.FreeAddress(t), "nobody" // these have no part in this
		found := 0
		for _, f := range p.examine(t.Context()).Checks {
			if f.Check == "mirror" || f.Check == "inbox" {
				found++
				require.Equal(t, status, f.Status, f)
				require.Contains(t, f.Detail+" "+f.Remedy, says)
			}
		}
		require.Equal(t, 2, found)
	}

	exec(`
		CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''no room''; END';
		CREATE TRIGGER refuse BEFORE INSERT OR UPDATE OR DELETE ON joor.product_state EXECUTE FUNCTION refuse();
		ALTER TABLE joor.product_state ADD CHECK (false)`)
	contents := func() (text string) {
		require.NoError(t, db.QueryRow(t.Context(),
			`SELECT schema_to_xml('joor', true, true, '')::text || (SELECT array_agg(s)::text FROM pg_sequences AS s)`).Scan(&text))
		return text
	}
	requireBoth(database, doctor.OK, "takes a write")
	before := contents()
	requireBoth(database, doctor.OK, "takes a write")
	require.Equal(t, before, contents())

	const grantAll = `GRANT USAGE ON SCHEMA joor TO %[1]s; GRANT ALL ON ALL TABLES IN SCHEMA joor TO %[1]s; `
	requireBoth(role("stranger", ``), fail, "the role that owns")
	requireBoth(role("partial", grantAll+`REVOKE INSERT ON joor.ledger FROM %[1]s`), fail, "INSERT on joor.ledger")
	requireBoth(role("reader", grantAll+`ALTER ROLE %[1]s SET default_transaction_read_only = on`), fail, "default_transaction_read_only is on")
	requireBoth(database+"&client_encoding=LATIN1", fail, "client_encoding is LATIN1")
	requireBoth(testenv.Database(t, "TEMPLATE template0 LOCALE 'C' ENCODING LATIN1"), fail, "ENCODING 'UTF8'")
	cluster.AddStandby()
	requireBoth(cluster.StandbyURL("mirror"), fail, "the server is a standby")

	// What fails only at the commit is found too.
	for _, table := range []string{"mirror_migrations", "inbox_migrations"} {
		exec(`CREATE CONSTRAINT TRIGGER refuse AFTER UPDATE ON joor.` + table + ` INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION refuse()`)
	}
	requireBoth(database, fail, "commit a write: ERROR: no room")
}
