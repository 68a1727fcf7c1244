package publish

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/accounts"
	"joorsync/internal/catalog"
	"joorsync/internal/catalog/catalogtest"
	"joorsync/internal/config"
	"joorsync/internal/destination"
	"joorsync/internal/destination/sender"
	"joorsync/internal/pimsim"
	"joorsync/internal/store"
	"joorsync/internal/store/destinations"
	"joorsync/internal/store/mirror"
	"joorsync/internal/testenv"
)

func TestMain(m *testing.M) {
	catalogtest.Seed()
	testenv.Main(m)
}

const name = "pim"

// rig is a mirror, and a destination whose rounds the test runs one by one. So no test has to wait.
type rig struct {
	*mirror.Store
	*pimsim.Receiver
	t         testing.TB
	vault     *accounts.Vault
	publisher *Publisher
	second    int // the simulated time of the last delivery
	seen      int // how many requests the test has looked at
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{Store: testenv.Mirror(t), t: t}
	var err error
	r.vault, err = accounts.NewVault(r.Store, config.Settings{MasterKey: "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="})
	require.NoError(t, err)
	r.publisher = New(r.Destinations, r.vault, slog.New(slog.DiscardHandler))
	return r
}

// add adds the destination, with a new simulated receiver.
func (r *rig) add(definition string) {
	r.Receiver, r.seen = pimsim.New(), 0
	receiver := r.Receiver
	require.NoError(r.t, receiver.Trust(r.addWith(definition, receiver)))
	r.t.Cleanup(func() { require.Empty(r.t, receiver.Faults()) })
}

// addWith adds the destination, and returns its signing secret.
func (r *rig) addWith(definition string, receiver http.Handler) string {
	server := httptest.NewServer(receiver)
	r.t.Cleanup(server.Close)
	secret := sender.NewSigningSecret()
	sealed, err := r.vault.SealForDestination(name, map[string]string{destination.URLKey: server.URL, destination.SigningSecretKey: secret})
	require.NoError(r.t, err)
	_, err = r.Destinations.Add(r.t.Context(), name, r.settings(definition), sealed)
	require.NoError(r.t, err)
	return secret
}

func (r *rig) settings(definition string) destinations.Settings {
	parsed, err := destination.Parse(definition)
	require.NoError(r.t, err)
	return destinations.Settings{Definition: definition, Accounts: parsed.Accounts, StartNow: parsed.StartNow}
}

func (r *rig) update(definition string, requeue destinations.Requeue) {
	_, err := r.Destinations.Update(r.t.Context(), name, r.settings(definition), nil, requeue)
	require.NoError(r.t, err)
}

func (r *rig) apply(deliveries ...catalog.Delivery) {
	_, err := r.Deliveries.Apply(r.t.Context(), deliveries)
	require.NoError(r.t, err)
}

func (r *rig) deliver(body func(at string) string) {
	r.second++
	at := catalogtest.At(r.second)
	r.apply(catalog.Delivery{Account: "default", ID: fmt.Sprint(r.second), ReceivedAt: at, Body: []byte(body(at.Format(time.RFC3339)))})
}

// create adds products that are called Shirt and cost 60.00.
func (r *rig) create(ids ...string) {
	for _, id := range ids {
		r.deliver(func(at string) string {
			return fmt.Sprintf(`{"event":"product.created","data":{"product":{"id":%q,"version_at":%q,"name":"Shirt","prices":[{"in":"EUR","value":60.00}]}}}`, id, at)
		})
	}
}

func (r *rig) change(id, section, fields string) {
	r.deliver(func(at string) string {
		return fmt.Sprintf(`{"event":"product.updated","changes":[%q],"data":{"product":{"id":%q,"version_at":%q,%s}}}`, section, id, at, fields)
	})
}

func (r *rig) price(id, value string) {
	r.change(id, "skus", `"prices":[{"in":"EUR","value":`+value+`}]`)
}
func (r *rig) rename(id, to string) { r.change(id, "core", fmt.Sprintf(`"name":%q`, to)) }
func (r *rig) picture(id string) {
	r.change(id, "images", fmt.Sprintf(`"images":["%d.jpg"]`, r.second))
}

func (r *rig) delete(id string) {
	r.deliver(func(string) string { return fmt.Sprintf(`{"event":"product.deleted","data":{"product_id":%q}}`, id) })
}

func numbered(n int) (ids []string) {
	for i := range n {
		ids = append(ids, fmt.Sprintf("%03d", i))
	}
	return ids
}

// round runs one round, whatever the destination's wait, and reports whether anything was due.
func (r *rig) round() bool {
	ctx := r.t.Context()
	s := &stint{Publisher: r.publisher, name: name, began: time.Now(), stopping: func() bool { return false }}
	require.NoError(r.t, s.look(ctx))
	if !s.Due || s.Paused() {
		return false
	}
	require.NoError(r.t, s.underLease(ctx, s.rounds))
	return true
}

// rounds runs rounds until nothing is due, or many have passed.
func (r *rig) rounds() {
	for i := 0; i < 40 && r.round(); i++ { //nolint:revive // round does the work
	}
}

func (r *rig) exec(sql string) {
	_, err := r.Exec(r.t.Context(), sql)
	require.NoError(r.t, err)
}

// later makes every wait of a product end, as if some hours had passed.
func (r *rig) later() {
	r.exec(`UPDATE joor.destination_products SET due_at = least(due_at, now()), set_aside_at = set_aside_at - interval '1 h',
		failed_at = CASE WHEN set_aside_at IS NULL THEN failed_at ELSE failed_at - interval '1 h' END WHERE due_at IS NOT NULL`)
}

func (r *rig) destination() destinations.Destination {
	d, err := r.Destinations.Get(r.t.Context(), name)
	require.NoError(r.t, err)
	return d
}

// products lists the products of the destination that meet a condition.
func (r *rig) products(condition string) []string {
	ids, err := store.Values[string](r.Query(r.t.Context(), `SELECT product_id FROM joor.destination_products WHERE `+condition+` ORDER BY 1`))
	require.NoError(r.t, err)
	return ids
}

func (r *rig) setAside() []string { return r.products(`set_aside_at IS NOT NULL`) }

// news returns the requests since the last call.
func (r *rig) news() []pimsim.Event {
	all := r.Requests()
	news := all[r.seen:]
	r.seen = len(all)
	return news
}

// sends runs the rounds, and describes each request, as in "42 updated [prices]".
func (r *rig) sends() (requests []string) {
	r.rounds()
	for _, e := range r.news() {
		text := e.Data.ProductID + " " + e.Type[len("product."):]
		if e.Type == "product.updated" {
			text += fmt.Sprint(" ", e.Data.Parts)
		}
		requests = append(requests, text)
	}
	return requests
}

func (r *rig) always(reaction pimsim.Reaction) {
	r.React(func(pimsim.Event) pimsim.Reaction { return reaction })
}

// refuse answers with a status to products that are called Bad.
func (r *rig) refuse(status int) {
	r.React(func(e pimsim.Event) pimsim.Reaction {
		if string(e.Data.Product["core"]) == `{"name": "Bad"}` {
			return pimsim.Reaction{Status: status, Body: "that name is bad"}
		}
		return pimsim.Reaction{}
	})
}

// differences lists the IDs of the products that the receiver does not hold as the mirror does.
func (r *rig) differences() (ids []string) {
	wrong, err := r.Differences(r.t.Context(), r.Pool)
	require.NoError(r.t, err)
	for _, key := range wrong {
		ids = append(ids, key.ProductID)
	}
	return ids
}
