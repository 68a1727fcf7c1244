package e2e

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/joorsim"
)

func TestAnExportIsReadWholeHoweverItIsPaged(t *testing.T) {
	t.Parallel()
	r := newRigOf(t, joorsim.Options{Products: 350, PageSize: 100})
	each, ids := r.cases(t), r.sim.IDs()
	requireWhole := func(t *testing.T) {
		t.Helper()
		result := r.reconcile(0)
		require.EqualValues(t, "complete", result.Ending)
		require.Equal(t, 350, result.Read)
		r.requireEqual()
	}

	for name, style := range map[string]joorsim.ExportStyle{
		"a Link header":              {Paging: joorsim.ByLinkHeader},
		"a next URL":                 {Paging: joorsim.ByNextURL},
		"pages from 0":               {Paging: joorsim.ByPageFromZero},
		"a 404 after the last page":  {End: joorsim.NotFound},
		"a null after the last page": {End: joorsim.NullList},
	} {
		each(name, func(t *testing.T) {
			style.IgnoresFilter = true // or else asking by ID would make up for the pages
			r.sim.SetExport(style)
			requireWhole(t)
		})
	}

	each("an empty page that says has_more", func(t *testing.T) {
		pages := map[int][]byte{
			1: envelope(r.rows(ids[:100], nil), `,"has_more":true`),
			2: envelope(`[]`, `,"has_more":true`),
			3: envelope(r.rows(ids[100:], nil), `,"has_more":false`),
		}
		r.inventExport(func(w http.ResponseWriter, _ *http.Request, page int) bool {
			_, _ = w.Write(pages[page])
			return true
		})
		requireWhole(t)
	})

	for name, paging := range map[string]joorsim.Paging{"a cursor": joorsim.ByCursor, "an offset": joorsim.ByOffset, "a job": joorsim.ByJob} {
		each(name+" needs the lines that doctor prints", func(t *testing.T) {
			r.sim.SetExport(joorsim.ExportStyle{Paging: paging, IgnoresFilter: true})
			if paging != joorsim.ByJob { // which would be waited for
				require.EqualValues(t, "maybe cut short", r.reconcile(1).Ending)
			}
			doctor := r.Run("doctor")
			require.Equal(t, 1, doctor.Code)
			require.Regexp(t, `FAIL +export`, doctor.Stdout)
			defer r.restartWith(linesToSet(doctor.Stdout)...)()
			requireWhole(t)
			require.Zero(t, r.sim.Stats().TokenLeaks)
		})
	}

	each("one that stops early in silence is found out, and still repairs", func(t *testing.T) {
		r.sim.SetExport(joorsim.ExportStyle{StopAfter: 100})
		result := r.reconcile(1)
		require.EqualValues(t, "maybe cut short", result.Ending)
		require.False(t, result.AbsenceChecked)
		r.requireEqual()
	})
}

func TestALargeExportWithoutPagesIsComplete(t *testing.T) {
	t.Parallel()
	r := newRigOf(t, joorsim.Options{Products: 5000, ProductSize: func(int) int { return 1000 }, Export: joorsim.ExportStyle{Paging: joorsim.NoPages}})
	r.sim.Lose(r.sim.Delete("104500"))
	require.EqualValues(t, "complete", r.reconcile(0).Ending)
	require.Equal(t, []string{"104500 missing"}, r.discrepancies())
}

// Nothing but trying can tell here: the mirror is empty, and the first page has all that GET /products lists.
func TestABackfillDoesNotTakeALongFirstPageForTheWholeExport(t *testing.T) {
	t.Parallel()
	r := newRigOf(t, joorsim.Options{Products: 4300, PageSize: 4200, ProductSize: func(int) int { return 1000 }})
	r.emptyMirror()
	r.sim.SetExport(joorsim.ExportStyle{Paging: joorsim.ByOffset})
	result := r.reconcile(1)
	require.EqualValues(t, "maybe cut short", result.Ending)
	require.Equal(t, 4200, result.Created)
	lines := []string{"JOOR_EXPORT_PAGING=offset", "JOOR_FIELDS=offset=skip"}
	require.Contains(t, result.Evidence[0], strings.Join(lines, " and "))

	r.restartWith(lines...)
	require.EqualValues(t, "complete", r.reconcile(0).Ending)
	r.requireEqual()
}

// The workflow's own tests wait out a whole hour.
func TestARunWaitsThroughErrorsAndGoesOn(t *testing.T) {
	t.Parallel()
	r := newReconcileRig(t)
	r.sim.Edit("100035", joorsim.SKUs)
	var (
		mu    sync.Mutex
		tries = map[int]int{}
	)
	r.inventExport(func(w http.ResponseWriter, _ *http.Request, page int) bool {
		mu.Lock()
		defer mu.Unlock()
		switch tries[page]++; {
		case page == 1 && tries[page] == 1:
			w.WriteHeader(http.StatusAccepted)
		case page == 2 && tries[page] == 1:
			w.Header().Set("Retry-After", time.Now().Add(2*time.Second).UTC().Format(http.TimeFormat))
			w.WriteHeader(http.StatusTooManyRequests)
		case page == 3 && tries[page] <= 5:
			w.WriteHeader(http.StatusBadGateway)
		default:
			return false
		}
		return true
	})
	out := r.Run("reconcile", "--json")
	require.EqualValues(t, "complete", reconcileResult(t, out, 0).Ending)
	require.Contains(t, out.Stderr, "Waiting: GET JOOR_EXPORT_URL, page 3: JOOR answered 502")
	r.requireEqual()
}
