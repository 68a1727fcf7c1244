package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/joorsim"
	"joorsync/internal/testenv"
)

func TestNoExportMakesTheMirrorWrongInSilence(t *testing.T) {
	t.Parallel()
	r := newRigOf(t, joorsim.Options{Products: 300, PageSize: 100})
	each := r.cases(t)
	inDoubt := func(id string) bool { return strings.Contains(r.MustRun("explain", id), "In doubt") }

	each("a lagging row does not undo a tie", func(t *testing.T) {
		r.deliver(r.sim.Publish("100001"))
		stale := r.rows([]string{"100001"}, nil)
		r.deliver(r.sim.Tie("100001", joorsim.SKUs))
		r.answerExport(http.StatusOK, stale)
		r.reconcile(0, "--product", "100001")
		require.NotContains(t, r.differences(), joorsim.Difference{ProductID: "100001", What: "differs in prices"})
		require.Equal(t, []string{"100001 tie"}, r.discrepancies())

		r.sim.Intercept(nil)
		r.reconcile(0, "--product", "100001")
		require.Empty(t, r.discrepancies(), "the export has caught up")
	})

	each("a broken answer to a re-walk ends no doubt", func(t *testing.T) {
		r.reconcile(0)
		r.deliver(r.sim.Tie("100002", joorsim.Core))
		r.answerExport(http.StatusOK, `{"data":[]}`)
		r.reconcile(0, "--product", "100002")
		require.True(t, inDoubt("100002"))
		r.sim.Intercept(nil)
		r.reconcile(0, "--product", "100002")
		require.False(t, inDoubt("100002"))
	})

	each("slim rows erase nothing", func(t *testing.T) {
		r.publishAll()
		r.sim.SetExport(joorsim.ExportStyle{Omit: []string{"description", "prices.retail_value"}})
		r.sim.Edit("100003", joorsim.Core)
		result := r.reconcile(0)
		require.Equal(t, 300, r.count(`joor.products WHERE core ? 'description' AND prices->0 ? 'retail_value'`))
		require.Equal(t, []string{"100003"}, result.RepairedIDs)
		require.Empty(t, r.discrepancies())
		require.Contains(t, r.MustRun("status"), "does not carry, and cannot repair, description, prices.retail_value")

		r.answerExport(http.StatusOK, `[{"id":100004,"version_at":"`+time.Now().UTC().Format(time.RFC3339Nano)+`","status":"active"}]`)
		r.reconcile(1)
		require.Equal(t, 1, r.count(`joor.products WHERE core ?& '{name,description,status}' AND prices <> '[]'`))
	})

	each("an export that contradicts the webhooks replaces none of them", func(t *testing.T) {
		r.publishAll()
		r.exportChanged(func(p *joorsim.Product) { p.Prices[0].Wholesale = "1.00" })
		require.Equal(t, 300, r.reconcile(0).Discrepancies, "inside the lag, each is a tie")
		r.requireEqual()

		defer r.restartWith("JOORSYNC_EXPORT_LAG=0s")()
		out := r.Run("reconcile")
		require.Equal(t, 1, out.Code)
		require.Contains(t, out.Stdout, "not trusted for prices, because it differs from the webhooks in 300 of 300 products")
		require.Equal(t, 1, strings.Count(r.MustRun("status"), "not trusted for prices"))
		r.requireEqual()

		r.exportChanged(func(p *joorsim.Product) { p.Prices[0].Wholesale, p.VersionAt = "2.00", time.Now() })
		require.Zero(t, r.reconcile(0, "--product", "100005").Repaired, "a re-walk goes by the last full run, even for a newer row")
		require.Contains(t, r.discrepancies(), "100005 untrusted")
		r.sim.Intercept(nil)
		r.reconcile(0)
		require.NotContains(t, r.MustRun("status"), "not trusted")
	})

	each("emptying most of the catalog needs force", func(t *testing.T) {
		r.reconcile(0)
		r.exportChanged(func(p *joorsim.Product) { p.Prices = []joorsim.Price{} })
		require.Equal(t, 300, r.reconcile(0).Discrepancies)
		refused := r.Run("discrepancies", "accept", "--all")
		require.Equal(t, 1, refused.Code)
		require.Contains(t, refused.Stderr, "300 of 300 products")
		require.Contains(t, r.MustRun("discrepancies", "accept", "--all", "--dry-run"), "needs --force")
		r.requireEqual()
		r.MustRun("discrepancies", "accept", "--all", "--force")
		require.Equal(t, 300, r.count(`joor.products WHERE prices = '[]'`))
	})

	for name, stop := range map[string]string{
		"a lock":       `SELECT FROM joor.product_state WHERE product_id = '100150' FOR UPDATE`,
		"a constraint": `ALTER TABLE joor.product_state ADD CONSTRAINT mine CHECK (product_id <> '100150') NOT VALID; COMMIT`,
	} {
		each(name+" holds up one product alone", func(t *testing.T) {
			r.reconcile(0)
			for _, id := range r.sim.IDs() {
				r.sim.Edit(id, joorsim.SKUs)
			}
			holder, err := testenv.Pool(t, r.DatabaseURL).Acquire(t.Context())
			require.NoError(t, err)
			release := func() {
				_, err := holder.Exec(t.Context(), `ROLLBACK; ALTER TABLE joor.product_state DROP CONSTRAINT IF EXISTS mine`)
				require.NoError(t, err)
			}
			defer holder.Release()
			defer release()
			_, err = holder.Exec(t.Context(), `BEGIN; `+stop)
			require.NoError(t, err)

			result := r.reconcile(1)
			require.Equal(t, 299, result.Repaired)
			require.Len(t, result.BadRows, 1)
			require.Equal(t, "100150", result.BadRows[0].ProductID)
			require.True(t, inDoubt("100150"))
			release()
			require.Equal(t, 1, r.reconcile(0, "--product", "100150").Repaired)
			require.False(t, inDoubt("100150"))
		})
	}

	each("a file is not the whole catalog unless someone says so", func(t *testing.T) {
		r.reconcile(0)
		collection := r.file(r.rows(r.sim.IDs()[:5], func(p *joorsim.Product) { p.VersionAt = time.Now() }))
		require.False(t, r.reconcile(0, "--file", collection).AbsenceChecked)
		require.Empty(t, r.discrepancies())
		require.Equal(t, 295, r.reconcile(0, "--file", collection, "--complete").Discrepancies)
	})

	each("a file that is not JSON in UTF-8 is refused before anything is written", func(t *testing.T) {
		good := strings.TrimSuffix(r.rows(r.sim.IDs(), nil), "]")
		for content, cause := range map[string]string{
			good + `,{"id":1,"version_at":"2026-03-01T12:00:00Z","name":"Cr` + "\xeape \x80" + `"}]`: "row 301 is not UTF-8",
			"PK\x03\x04\x14\x00\x06\x00\x08\x00":                                                     "an Excel workbook",
			"id;name\r\n1;Cr\xeape\r\n":                                                              "such as CSV",
		} {
			out := r.Run("reconcile", "--file", r.file(content))
			require.Equal(t, 1, out.Code)
			require.Contains(t, out.Stderr, cause)
			require.Contains(t, out.Stderr, "UTF-8")
			require.Zero(t, r.count(`joor.products`)+r.count(`joor.exports`))
		}
		require.Regexp(t, `is a directory\n$`, r.Run("reconcile", "--file", t.TempDir()).Stderr)
	})
}
