package admin_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"joorsync/internal/admin"
	"joorsync/internal/catalog"
	"joorsync/internal/config"
	"joorsync/internal/store/mirror"
	"joorsync/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// harness is the API on a real mirror. It checks every reply against openapi.yaml.
type harness struct {
	*testing.T
	url      string
	mirror   *mirror.Store
	db       *pgxpool.Pool
	spec     routers.Router
	sent     atomic.Int64 // deliveries
	inFlight atomic.Int64 // requests
}

func newHarness(t *testing.T, adjust ...func(*admin.Options)) *harness {
	t.Parallel()
	database := testenv.Database(t)
	h := &harness{T: t, mirror: testenv.MirrorAt(t, database), db: testenv.Pool(t, database), spec: loadSpec(t)}

	server := httptest.NewUnstartedServer(nil)
	options := admin.Options{
		Mirror: openMirror(t, database), Address: server.Listener.Addr(), Log: slog.New(slog.DiscardHandler),
		Accounts: config.Fixed{config.Resolve("default", nil, nil), config.Resolve("outlet", nil, nil)},
	}
	for _, f := range adjust {
		f(&options)
	}
	api := admin.API(options)
	server.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.inFlight.Add(1)
		defer h.inFlight.Add(-1)
		api.ServeHTTP(w, r)
	})
	server.Config.ConnState = admin.LimitConnections()
	server.Start()
	t.Cleanup(server.Close)
	h.url = server.URL
	return h
}

// openMirror has one connection, so a request that holds it stops all others.
func openMirror(t *testing.T, database string) *mirror.Store {
	mirror, err := mirror.Open(database, 1)
	require.NoError(t, err)
	t.Cleanup(mirror.Close)
	return mirror
}

// loadSpec makes the schemas strict, so that an undocumented field fails a test.
func loadSpec(t *testing.T) routers.Router {
	doc, err := openapi3.NewLoader().LoadFromFile("openapi.yaml")
	require.NoError(t, err)
	require.NoError(t, doc.Validate(t.Context()))
	for _, schema := range doc.Components.Schemas {
		schema.Value.AdditionalProperties.Has = new(false)
	}
	router, err := gorillamux.NewRouter(doc)
	require.NoError(t, err)
	return router
}

type reply struct {
	status int
	raw    string

	Error, Message, Cursor string
	Next                   *string
	More                   bool
	Products               []row
	Changes                []row
	Discrepancies          []row
	History                []struct{ Part string }
}

type row struct {
	ProductID string `json:"product_id"`
	Sections  []string
	Deleted   bool
}

func ids(rows []row) (ids []string) {
	for _, r := range rows {
		ids = append(ids, r.ProductID)
	}
	return ids
}

// try is safe to call from any goroutine.
func (h *harness) try(path string, adjust ...func(*http.Request)) (reply, error) {
	request, err := http.NewRequestWithContext(h.Context(), http.MethodGet, h.url+path, nil)
	if err != nil {
		return reply{}, err
	}
	for _, f := range adjust {
		f(request)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return reply{}, err
	}
	r := reply{status: response.StatusCode, raw: string(body)}
	if err := json.Unmarshal(body, &r); err != nil {
		return r, err
	}
	route, _, err := h.spec.FindRoute(request)
	if err != nil && (r.Error == "no_such_path" || r.Error == "read_only") {
		return r, nil
	} else if err != nil {
		return r, err
	}
	return r, openapi3filter.ValidateResponse(h.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, Route: route},
		Status:                 response.StatusCode, Header: response.Header, Body: io.NopCloser(bytes.NewReader(body)),
		Options: &openapi3filter.Options{IncludeResponseStatus: true},
	})
}

func (h *harness) get(path string, adjust ...func(*http.Request)) reply {
	h.Helper()
	r, err := h.try(path, adjust...)
	require.NoError(h, err, path)
	require.Equal(h, http.StatusOK, r.status, r.Message)
	return r
}

func (h *harness) refused(status int, code, path string, adjust ...func(*http.Request)) reply {
	h.Helper()
	r, err := h.try(path, adjust...)
	require.NoError(h, err, path)
	require.Equal(h, fmt.Sprint(status, " ", code), fmt.Sprint(r.status, " ", r.Error), path)
	return r
}

func (h *harness) apply(account, body string) {
	h.Helper()
	receipts, err := h.mirror.Deliveries.Apply(h.Context(), []catalog.Delivery{{
		Account: account, ID: fmt.Sprint("d", h.sent.Add(1)), ReceivedAt: catalog.Arrival(time.Now()), Body: []byte(body),
	}})
	require.NoError(h, err)
	require.Equal(h, catalog.OutcomeApplied, receipts[0].Outcome, receipts[0].Reason)
}

// put creates or changes a product, whose core is the given JSON members.
func (h *harness) put(account, id, core string) {
	h.Helper()
	h.apply(account, fmt.Sprintf(
		`{"event":"product.created","changes":["core"],"data":{"product":{"id":%q,"version_at":"2026-01-02T03:04:05Z",%s}}}`, id, core))
}

func (h *harness) create(ids ...string) {
	h.Helper()
	for _, id := range ids {
		h.put("default", id, `"name":"Coat"`)
	}
}

func (h *harness) remove(id string) {
	h.Helper()
	h.apply("default", fmt.Sprintf(`{"event":"product.deleted","data":{"product_id":%q}}`, id))
}

func (h *harness) exec(sql string) {
	h.Helper()
	_, err := h.db.Exec(h.Context(), sql)
	require.NoError(h, err)
}
