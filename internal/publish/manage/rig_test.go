package manage_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/accounts"
	"joorsync/internal/catalog"
	"joorsync/internal/config"
	"joorsync/internal/publish/manage"
	"joorsync/internal/store"
	"joorsync/internal/store/destinations"
	"joorsync/internal/store/mirror"
	"joorsync/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// No test here sends anything.
const (
	plainURL  = "http://127.0.0.1:1/in"
	urlKey    = "a-key-inside-the-path"
	secretURL = plainURL + "/" + urlKey
)

// rig is a mirror whose default account has the products 1 to 20. Each has its ID in core.n.
type rig struct {
	t      *testing.T
	mirror *mirror.Store
	vault  *accounts.Vault
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{t: t, mirror: testenv.Mirror(t)}
	r.useKey(accounts.NewMasterKey())
	for id := 1; id <= 20; id++ {
		r.set(id, "Shirt")
	}
	return r
}

func (r *rig) useKey(key string) {
	var err error
	r.vault, err = accounts.NewVault(r.mirror, config.Settings{MasterKey: key})
	require.NoError(r.t, err)
}

func (r *rig) set(id int, name string) {
	r.deliver(fmt.Sprintf(`{"event":"product.created","data":{"product":{"id":%d,"n":%[1]d,"version_at":%q,"name":%q}}}`, id, time.Now().Format(time.RFC3339Nano), name))
}

func (r *rig) deliver(body string) {
	now := time.Now()
	_, err := r.mirror.Deliveries.Apply(r.t.Context(), []catalog.Delivery{{Account: "default", ID: now.String(), ReceivedAt: catalog.Arrival(now), Body: []byte(body)}})
	require.NoError(r.t, err)
}

func (r *rig) tryAdd(url, definition string) (manage.Added, error) {
	return manage.Add(r.t.Context(), r.mirror, r.vault, manage.Input{Name: "pim", URL: url, Definition: definition})
}

// add adds the destination pim, as if it had then taken all that was queued.
func (r *rig) add(url, definition string) manage.Added {
	added, err := r.tryAdd(url, definition)
	require.NoError(r.t, err)
	r.exec(`UPDATE joor.destination_products SET held = true, seq = 1, due_at = NULL, waiting_since = NULL`)
	return added
}

func (r *rig) update(edit manage.Edit) (manage.Updated, error) {
	edit.Name = "pim"
	return manage.Update(r.t.Context(), r.mirror, r.vault, edit)
}

func (r *rig) exec(sql string) {
	_, err := r.mirror.Exec(r.t.Context(), sql)
	require.NoError(r.t, err)
}

func (r *rig) stored() destinations.Destination {
	d, err := r.mirror.Destinations.Get(r.t.Context(), "pim")
	require.NoError(r.t, err)
	return d
}

func (r *rig) secret(key string) string {
	secrets, err := r.vault.DestinationSecrets(r.t.Context(), "pim")
	require.NoError(r.t, err)
	return secrets[key].Value
}

// queue counts the products that wait, and those of them that are to be sent whole.
func (r *rig) queue() [2]int {
	counts, err := store.Value[[2]int](r.mirror.Query(r.t.Context(),
		`SELECT ARRAY[count(*), count(*) FILTER (WHERE owed = 32)] FROM joor.destination_products WHERE due_at IS NOT NULL`))
	require.NoError(r.t, err)
	return counts
}
