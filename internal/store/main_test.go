package store_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/catalogtest"
	"joorsync/internal/store/deliveries"
	"joorsync/internal/store/mirror"
	"joorsync/internal/testenv"
)

func TestMain(m *testing.M) {
	catalogtest.Seed()
	testenv.Main(m)
}

// testMirror is a fresh store, and a way to look at it with SQL.
type testMirror struct {
	*mirror.Store
	t  *testing.T
	db *pgxpool.Pool
}

func newTestMirror(t *testing.T) testMirror {
	url := testenv.Database(t)
	return testMirror{testenv.MirrorAt(t, url), t, testenv.Pool(t, url)}
}

func (m testMirror) apply(deliveries ...catalog.Delivery) []deliveries.Receipt {
	m.t.Helper()
	receipts, err := m.Deliveries.Apply(m.t.Context(), deliveries)
	require.NoError(m.t, err)
	return receipts
}

func (m testMirror) exec(sql string) {
	m.t.Helper()
	_, err := m.db.Exec(m.t.Context(), sql)
	require.NoError(m.t, err)
}

// dawdleAt slows each write of a kind, so that transactions that start together overlap.
func (m testMirror) dawdleAt(write string) {
	m.t.Helper()
	m.exec(`CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.1); RETURN NEW; END';
		CREATE TRIGGER dawdle BEFORE ` + write + ` FOR EACH ROW EXECUTE FUNCTION dawdle()`)
}

// value returns the one value of a query, as text.
func (m testMirror) value(sql string) (text string) {
	m.t.Helper()
	require.NoError(m.t, m.db.QueryRow(m.t.Context(), `SELECT (`+sql+`)::text`).Scan(&text))
	return text
}

// renaming is a delivery that is made, and arrives, at a second, and names the product after it.
func renaming(id string, product, second int) catalog.Delivery {
	at := catalogtest.At(second)
	return catalog.Delivery{Account: "default", ID: id, ReceivedAt: at, Body: fmt.Appendf(nil,
		`{"event":"product.updated","changes":["core"],"data":{"product":{"id":%d,"version_at":%q,"name":"v%d"}}}`,
		product, at.Format(time.RFC3339), second)}
}

func deleting(id string, product, second int) catalog.Delivery {
	return catalog.Delivery{Account: "default", ID: id, ReceivedAt: catalogtest.At(second),
		Body: fmt.Appendf(nil, `{"event":"product.deleted","data":{"product_id":%d}}`, product)}
}
