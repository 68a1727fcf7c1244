package purge_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"joorsync/activities"
	"joorsync/internal/catalog"
	"joorsync/internal/purge"
	"joorsync/internal/starter"
	"joorsync/internal/store"
	"joorsync/internal/store/accounts"
	"joorsync/internal/store/exports"
	"joorsync/internal/store/inbox"
	"joorsync/internal/store/mirror"
	"joorsync/internal/testenv"
	"joorsync/workflows"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const purged = "a_b"

// others have names that a search by prefix or by pattern would mistake for the purged one.
var others = []string{"default", "a", "a_b-2", "a_bc", "axb"}

// rig has the inbox beside the mirror, so that one schema holds every table.
type rig struct {
	purge.Options
	t *testing.T
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	url, namespace := testenv.Database(t), testenv.Temporal(t)
	return &rig{t: t, Options: purge.Options{
		Account: purged, Mirror: testenv.MirrorAt(t, url), Inbox: testenv.InboxAt(t, url),
		Temporal: starter.New(namespace.Client(t), namespace.Name, slog.New(slog.DiscardHandler)),
		Progress: func(string, int, int) {},
	}}
}

func (r *rig) run() error { return purge.New(r.Options).Run(r.t.Context()) }

func (r *rig) exec(sql string, args ...any) {
	r.t.Helper()
	_, err := r.Mirror.Exec(r.t.Context(), sql, args...)
	require.NoError(r.t, err, sql)
}

func (r *rig) texts(sql string, args ...any) []string {
	r.t.Helper()
	texts, err := store.Values[string](r.Mirror.Query(r.t.Context(), sql, args...))
	require.NoError(r.t, err, sql)
	return texts
}

func (r *rig) rows(table, account string) []string {
	return r.texts(`SELECT t::text FROM `+table+` AS t WHERE account = $1 ORDER BY 1`, account)
}

// create applies a delivery for each of some products.
func (r *rig) create(account string, products int, at time.Time) {
	r.t.Helper()
	batch := make([]catalog.Delivery, products)
	for i := range batch {
		batch[i] = catalog.Delivery{Account: account, ID: fmt.Sprint(i, "@", at.UnixMicro()), ReceivedAt: catalog.Arrival(at), Body: fmt.Appendf(nil,
			`{"event":"product.created","data":{"product":{"id":%d,"version_at":%q,"name":"at %d"}}}`, i, at.Format(time.RFC3339), at.UnixMicro())}
	}
	_, err := r.Mirror.Deliveries.Apply(r.t.Context(), batch)
	require.NoError(r.t, err)
}

// fill gives an account a row in a table, with any value for each column that needs one.
func (r *rig) fill(table, account string) {
	values := map[string]string{
		"text": "$1", "timestamp with time zone": "now()", "boolean": "false", "bytea": "''", "ARRAY": "'{}'",
		"smallint": "0", "integer": "0", "bigint": "0", "json": "'{}'", "jsonb": "'{}'",
	}
	var names, filled []string
	for _, column := range r.texts(`
		SELECT column_name || ' ' || data_type FROM information_schema.columns
		WHERE table_schema || '.' || table_name = $1 AND is_nullable = 'NO' AND column_default IS NULL AND is_identity = 'NO'`, table) {
		name, kind, _ := strings.Cut(column, " ")
		require.Contains(r.t, values, kind, "%s.%s", table, name)
		names, filled = append(names, name), append(filled, values[kind])
	}
	r.exec(`INSERT INTO `+table+` (`+strings.Join(names, ",")+`) VALUES (`+strings.Join(filled, ",")+`)`, account)
}

func TestEveryTableLosesTheAccountsRowsAndNoOthers(t *testing.T) {
	r := newRig(t)
	tables := r.texts(`
		SELECT 'joor.' || table_name FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
		WHERE table_schema = 'joor' AND column_name = 'account' AND table_type = 'BASE TABLE'
		AND table_name NOT IN ('changes', 'account_secrets')`)
	require.Contains(t, tables, "joor.inbox")
	var known []string
	for _, rows := range slices.Concat(mirror.PurgedTables, inbox.PurgedTables) {
		known = append(known, rows.Table)
	}
	require.Subset(t, known, tables, "add the new table to PurgedTables")

	// The rows that fill makes belong to destination 0.
	r.exec(`INSERT INTO joor.destinations (id, name, definition, address, accounts, start_now, through, restore_seen)
	        OVERRIDING SYSTEM VALUE VALUES (0, 'pim', '', '', '{}', false, 0, 0)`)
	for _, account := range append(others, purged) {
		r.create(account, 2, time.Now())
		r.create(account, 2, time.Now().Add(time.Second))
		for _, table := range tables {
			if len(r.rows(table, account)) == 0 {
				r.fill(table, account)
			}
		}
		r.exec(`INSERT INTO joor.exports (id) VALUES ($1)`, account) // that of its run
		r.exec(`INSERT INTO joor.export_batches (export_id, product_ids) SELECT $1, '{}' FROM generate_series(1, 25)`, account)
		r.exec(`INSERT INTO joor.export_listings VALUES ($1, '1', true)`, account)
	}
	ofOthers := func() (rows []string) {
		for _, account := range others {
			for _, table := range append(tables, "joor.changes") {
				rows = append(rows, r.rows(table, account)...)
			}
		}
		return rows
	}
	before := ofOthers()

	require.NoError(t, r.run())
	for _, table := range tables {
		require.Empty(t, r.rows(table, purged), table)
	}
	require.Equal(t, before, ofOthers())
	for _, staged := range []string{`id FROM joor.exports`, `export_id FROM joor.export_batches`, `export_id FROM joor.export_listings`} {
		require.ElementsMatch(t, others, r.texts(`SELECT DISTINCT `+staged))
	}
}

func TestSharedRowsKeepOnlyTheOtherAccounts(t *testing.T) {
	r, ctx, both := newRig(t), t.Context(), []string{purged, "a_bc"}
	require.NoError(t, r.Inbox.KeepAccounts(ctx, []accounts.Account{{Name: both[0]}, {Name: both[1]}}))
	require.NoError(t, r.Inbox.SaveProcess(ctx, inbox.Process{
		ID: "gone", Accepted: map[string]time.Time{both[0]: {}, both[1]: {}},
		Refusals: []inbox.Refusals{{Account: both[0]}, {Account: both[1]}}, Duties: &inbox.Duties{Monitored: both, Reconciled: both},
	}))
	_, err := r.Inbox.HoldNotices(ctx, "chat", "me", time.Minute)
	require.NoError(t, err)
	require.NoError(t, r.Inbox.SaveNotices(ctx, "chat", "me",
		json.RawMessage(`{"1": {"problem": {"account": "a_b"}}, "2": {"problem": {"account": "a_bc"}}}`)))

	require.NoError(t, r.run())
	for query, mentions := range map[string]int{`accounts::text FROM joor.accounts_copy`: 1, `facts::text FROM joor.processes`: 4, `told::text FROM joor.notices`: 1} {
		text := r.texts(`SELECT ` + query)[0]
		require.NotContains(t, text, `"a_b"`)
		require.Equal(t, mentions, strings.Count(text, `"a_bc"`), text)
	}
}

// lastInFeed counts the purged account's products by whether their last change is a delete.
const lastInFeed = `
	SELECT deleted || ' ' || count(*) FROM (
		SELECT DISTINCT ON (product_id) deleted FROM joor.changes WHERE account = 'a_b' ORDER BY product_id, seq DESC) AS last
	GROUP BY deleted`

func TestAnInterruptedPurgeGivesEachProductOneDelete(t *testing.T) {
	r := newRig(t)
	r.create(purged, 1500, time.Now().Add(time.Hour)) // by an ingress whose clock is ahead
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	first := r.Options
	first.Progress = func(_ string, done, _ int) {
		if done > 0 {
			interrupt()
		}
	}
	require.ErrorIs(t, purge.New(first).Run(ctx), context.Canceled)
	require.ElementsMatch(t, []string{"true 1000", "false 500"}, r.texts(lastInFeed))

	require.NoError(t, r.run())
	require.Equal(t, []string{"true 1500"}, r.texts(lastInFeed))
	require.Len(t, r.rows("joor.changes", purged), 3000)
	require.Empty(t, r.rows("joor.product_state", purged))
}

func TestADeliveryThatLandsDuringAPurgeIsDeletedToo(t *testing.T) {
	r := newRig(t)
	r.create(purged, 2, time.Now())
	moments := []string{"Putting deletes", "Looking for anything"} // before the rows are erased, and after a pass
	r.Progress = func(step string, _, _ int) {
		if len(moments) > 0 && strings.HasPrefix(step, moments[0]) {
			moments = moments[1:]
			r.create(purged, 1+4*len(moments), time.Now().Add(time.Second)) // five, and then only the first of them
		}
	}
	require.NoError(t, r.run())
	require.Empty(t, moments)
	require.Equal(t, []string{"true 5"}, r.texts(lastInFeed))
	require.Empty(t, r.rows("joor.product_state", purged))
	require.Empty(t, r.rows("joor.ledger", purged))
}

func TestALockedProductIsNamedAndKeptUntilItsDeleteIsInTheFeed(t *testing.T) {
	r := newRig(t)
	r.create(purged, 2, time.Now())
	lock, err := r.Mirror.Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = lock.Rollback(t.Context()) }()
	_, err = lock.Exec(t.Context(), `SELECT FROM joor.product_state WHERE product_id = '1' FOR UPDATE`)
	require.NoError(t, err)
	r.Progress = func(step string, _, _ int) {
		if strings.Contains(step, `product "1" is locked`) {
			require.NoError(t, lock.Rollback(t.Context()))
		}
	}
	require.NoError(t, r.run())
	require.Equal(t, []string{"true 2"}, r.texts(lastInFeed))
}

func TestAPurgeStopsForAnAccountThatIsAddedAgain(t *testing.T) {
	r := newRig(t)
	r.create(purged, 2, time.Now())
	r.Progress = func(string, int, int) { r.exec(`INSERT INTO joor.accounts (name) VALUES ($1)`, purged) }
	require.ErrorContains(t, r.run(), "has been added again")
	require.Len(t, r.rows("joor.products", purged), 2)
}

// The namespace has no search attributes here, as on a Temporal Cloud where nobody has added them.
func TestWorkflowsGoByTheirInputsAndNotByTheirIDs(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	file, err := r.Mirror.Exports.StageFile(ctx, func(*exports.Stager) (exports.StagedFile, error) { return exports.StagedFile{}, nil })
	require.NoError(t, err)
	start := func(queue, id, workflow string, input any) string {
		_, err := r.Temporal.Client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: id, TaskQueue: queue}, workflow, input)
		require.NoError(t, err)
		return id
	}
	own := []string{
		start(workflows.TaskQueue, "a_b/1", "ApplyDelivery", activities.Delivery{Account: purged}),
		start(workflows.TaskQueue, "typed in the UI", "Reconcile", workflows.ReconcileInput{Account: purged, FileID: file}),
	}
	kept := []string{
		start(workflows.TaskQueue, "a_b/2", "ApplyDelivery", activities.Delivery{Account: "default"}),
		start(workflows.TaskQueue, workflows.ReconcileID(purged), "Reconcile", workflows.ReconcileInput{Account: "a_bc"}),
		start(workflows.TaskQueue, "nonsense", "Reconcile", purged),
		start("another-application", "a_b/3", "Invoice", workflows.MonitorInput{Account: purged}),
	}
	testenv.Eventually(t, func() error {
		content, err := purge.New(r.Options).Count(ctx)
		if err == nil && content.Workflows != len(own) {
			return fmt.Errorf("%d workflows", content.Workflows)
		}
		return err
	})

	require.NoError(t, r.run())
	for _, id := range slices.Concat(own, kept) {
		_, err := r.Temporal.Client.DescribeWorkflowExecution(ctx, id, "")
		require.Equal(t, slices.Contains(own, id), starter.IsGone(err), "%s: %v", id, err)
	}
	require.Empty(t, r.texts(`SELECT id FROM joor.exports`))
}
