package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/joorsim"
)

// inventExport answers the export's requests in the simulator's place. page is
// the request's page parameter, and false leaves the request to the simulator.
func (r *reconcileRig) inventExport(answer func(w http.ResponseWriter, req *http.Request, page int) bool) {
	r.sim.Intercept(func(w http.ResponseWriter, req *http.Request) bool {
		page, _ := strconv.Atoi(req.URL.Query().Get("page"))
		return req.URL.Path == "/v4/simulated/export" && answer(w, req, page)
	})
}

// rows returns the simulator's products as a JSON array, each after a change.
func (r *reconcileRig) rows(ids []string, change func(*joorsim.Product)) string {
	products := []joorsim.Product{}
	for _, id := range ids {
		product, _ := r.sim.Product(id)
		if change != nil {
			change(&product)
		}
		products = append(products, product)
	}
	text, _ := json.Marshal(products) // they are plain data
	return string(text)
}

// exportChanged has the export give every product after a change, in one reply to any request.
func (r *reconcileRig) exportChanged(change func(*joorsim.Product)) {
	r.answerExport(http.StatusOK, r.rows(r.sim.IDs(), change))
}

// publishAll has webhooks set every product.
func (r *reconcileRig) publishAll() {
	r.t.Helper()
	r.sim.DeliverTo(r.serve.WebhookURL)
	for _, id := range r.sim.IDs() {
		r.sim.Send(r.sim.Publish(id))
	}
	awaitNoneLeft(r.t, "products differ", healingPatience, func() (wrong []string, _ error) {
		for _, d := range r.differences() {
			wrong = append(wrong, d.String())
		}
		return wrong, nil
	})
}

// emptyMirror forgets every product.
func (r *reconcileRig) emptyMirror() {
	r.t.Helper()
	_, err := r.DB.Exec(r.t.Context(), `TRUNCATE joor.product_state, joor.disputes, joor.api_credits`)
	require.NoError(r.t, err)
	r.sim.Intercept(nil)
	r.sim.SetExport(joorsim.ExportStyle{})
}

func (r *reconcileRig) count(from string) int {
	r.t.Helper()
	n, err := strconv.Atoi(r.column(`SELECT count(*)::text FROM ` + from)[0])
	require.NoError(r.t, err)
	return n
}

func (r *reconcileRig) file(content string) string {
	path := filepath.Join(r.t.TempDir(), "export")
	require.NoError(r.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// restartWith starts serve again with more settings, and returns the way back.
func (r *reconcileRig) restartWith(settings ...string) (undo func()) {
	before := r.serve.Env
	restart := func(env []string) {
		r.serve.Kill()
		r.serve.Env = env
		r.serve.Start()
	}
	restart(append(before[:len(before):len(before)], settings...))
	return func() { restart(before) }
}

// linesToSet returns the settings that doctor prints for the export.
func linesToSet(doctorsOutput string) []string {
	return regexp.MustCompile(`(?m)^JOOR_\w+=.*$`).FindAllString(doctorsOutput, -1)
}

// cases runs subtests that each begin with an empty mirror and a well-behaved export.
func (r *reconcileRig) cases(t *testing.T) func(name string, run func(*testing.T)) {
	return func(name string, run func(*testing.T)) {
		t.Run(name, func(t *testing.T) {
			r.t = t
			r.emptyMirror()
			run(t)
		})
	}
}

func envelope(list, more string) []byte { return fmt.Appendf(nil, `{"data":%s%s}`, list, more) }
