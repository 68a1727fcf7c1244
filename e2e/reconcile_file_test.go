package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"joorsync/internal/joorsim"
	"joorsync/internal/reconcile"
	"joorsync/internal/testenv"
)

func TestReconcileFromAFileNeedsNoCredentials(t *testing.T) {
	t.Parallel()
	sim := joorsim.New(joorsim.Options{Seed: 2, Products: 12})
	t.Cleanup(sim.Close)
	r := &reconcileRig{Stack: testenv.NewStack(t, testenv.Options{}), t: t, sim: sim}
	r.serve = r.Serve()
	step := r.steps(t)

	download := func() (rows []string) {
		for _, id := range sim.IDs() {
			product, _ := sim.Product(id)
			row, err := json.Marshal(product)
			require.NoError(r.t, err)
			rows = append(rows, string(row))
		}
		return rows
	}
	fromFile := func(code int, content string) reconcile.Result {
		return r.reconcile(code, "--file", r.file(content), "--complete")
	}

	step("every format gives the same products", func(t *testing.T) {
		require.Contains(t, r.Run("reconcile").Stderr, "JOOR_EXPORT_URL")
		array := "[" + strings.Join(download(), ",") + "]"
		require.Equal(t, 12, fromFile(0, array).Created)
		require.Equal(t, 12, fromFile(0, `{"data":`+array+`,"errors":[]}`).Unchanged)

		windows, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.Join(download(), "\r\n"))
		require.NoError(t, err)
		var packed bytes.Buffer
		zip := gzip.NewWriter(&packed)
		_, _ = zip.Write([]byte(windows))
		require.NoError(t, zip.Close())
		piped := r.Command("reconcile", "--json", "--file", "-")
		piped.Stdin = &packed
		require.Equal(t, 12, reconcileResult(t, testenv.Finish(t, piped), 0).Unchanged)
		require.Empty(t, r.column(`SELECT id FROM joor.exports`))
	})

	step("an old file undoes nothing", func(t *testing.T) {
		old := strings.Join(download(), "\n")
		r.deliver(sim.Edit("100001", joorsim.SKUs))
		r.deliver(sim.Tie("100002", joorsim.Core))
		r.deliver(sim.Delete("100003"))
		r.deliver(sim.Create())
		require.Equal(t, 1, fromFile(0, old).Outdated)
		r.requireEqual()
		require.Equal(t, []string{"100002 tie", "100003 deleted"}, r.discrepancies())
		fromFile(0, strings.Join(download(), "\n"))
	})

	step("a bad row is reported by its position and stops nothing", func(t *testing.T) {
		sim.Edit("100012", joorsim.Images)
		rows := download()
		rows[1] = `{"id": "100002", "version_at": "yesterday"}`
		rows[4] = `{"id": oops}`
		result := fromFile(1, strings.Join(rows, "\n"))
		require.Equal(t, 1, result.Repaired)
		require.Len(t, result.BadRows, 2)
		require.Equal(t, []int{2, 5}, []int{result.BadRows[0].Position, result.BadRows[1].Position})
		require.False(t, result.AbsenceChecked)
	})

	step("a file that is cut short fails after its whole rows", func(t *testing.T) {
		sim.Edit("100001", joorsim.Images)
		array := "[" + strings.Join(download(), ",")
		result := fromFile(1, array[:len(array)/2])
		require.Equal(t, 1, result.Repaired)
		require.EqualValues(t, "unfinished", result.Ending)
	})

	step("a saved page that promises more is not whole", func(t *testing.T) {
		result := fromFile(1, `{"data":[`+download()[0]+`],"has_more":true}`)
		require.EqualValues(t, "maybe cut short", result.Ending)
	})
}
