package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/store/runs"
	"joorsync/internal/testenv"
)

func TestAnExportThatHealsNothingIsNoSuccess(t *testing.T) {
	t.Parallel()
	r := newReconcileRig(t)
	mirror := testenv.MirrorAt(t, r.DatabaseURL)
	path := filepath.Join(t.TempDir(), "export")

	uncounted := func(name string, step func(*testing.T)) {
		t.Run(name, func(t *testing.T) {
			r.t = t
			before, err := mirror.Runs.Last(t.Context(), "default", runs.WithoutFiles)
			require.NoError(t, err)
			step(t)
			after, err := mirror.Runs.Last(t.Context(), "default", runs.WithoutFiles)
			require.NoError(t, err)
			require.Equal(t, before.Complete.ID, after.Complete.ID, "the run would cover lost deliveries")
			require.Empty(t, r.discrepancies())
		})
	}

	uncounted("it is empty", func(t *testing.T) {
		r.answerExport(http.StatusOK, `[]`)
		out := r.Run("reconcile")
		require.Equal(t, 1, out.Code)
		require.Contains(t, out.Stderr, "the export is empty")
		require.Equal(t, 1, r.Run("reconcile", "--file", "-", "--product", "100001").Code)
		require.Equal(t, "No open discrepancy matches.\n", r.MustRun("discrepancies", "accept", "--all"))
	})

	uncounted("every row has another shape", func(t *testing.T) {
		r.answerExport(http.StatusOK, `[{"id":100001,"modified":"2026-01-01T00:00:00Z"}]`)
		require.Contains(t, r.reconcile(1).Error, "version_at")
	})

	uncounted("most rows have another shape", func(t *testing.T) {
		r.answerExport(http.StatusOK, `[{"id":100001},{"id":100002},{"id":"new","version_at":"2020-01-01T00:00:00Z"}]`)
		require.Contains(t, r.reconcile(1).Error, "2 of the export's 3 rows")
	})

	uncounted("it gives its first page whatever page is asked for", func(t *testing.T) {
		rows := func(ids ...string) (lines []byte) {
			for _, id := range ids {
				lines = fmt.Appendf(lines, `{"id":%q,"version_at":"2020-01-01T00:00:00Z"}`+"\n", id)
			}
			return lines
		}
		var ids []string
		for id := range 1200 {
			ids = append(ids, fmt.Sprint("p", id))
		}
		require.NoError(t, os.WriteFile(path, rows(ids...), 0o600))
		r.reconcile(0, "--file", path, "--product", strings.Join(ids, ","))

		r.sim.Intercept(func(w http.ResponseWriter, req *http.Request) bool {
			if query := req.URL.Query(); query.Has("product_ids") {
				_, _ = w.Write(rows(strings.Split(query.Get("product_ids"), ",")...))
			} else if query.Has("page") {
				_, _ = w.Write(rows(ids[:100]...))
			}
			return req.URL.Query().Has("page")
		})
		require.EqualValues(t, "maybe cut short", r.reconcile(1).Ending)
	})

	uncounted("its file is over the limit", func(t *testing.T) {
		require.NoError(t, os.WriteFile(path, nil, 0o600))
		require.NoError(t, os.Truncate(path, 4<<30+1)) // sparse
		require.Contains(t, r.Run("reconcile", "--file", path).Stderr, "over the limit of 4 GiB")
	})
}
