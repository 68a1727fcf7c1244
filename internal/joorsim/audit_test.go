package joorsim

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// exported returns what a mirror holds if it took a product from an export in a style.
func exported(c *Catalog, id string, style ExportStyle) content {
	p, _ := c.Product(id)
	return splitRow(style.row(p), p.VersionAt)
}

func TestOnlyTheExtraFieldsAreStripped(t *testing.T) {
	t.Parallel()
	c := NewCatalog(1, 1, nil)
	truth, held := c.Snapshot()["100001"], exported(c, "100001", ExportStyle{Extra: true})
	require.Equal(t, []string{"core", "images"}, truth.differsIn(held.fingerprint()))
	require.Equal(t, truth, held.withoutExtras().fingerprint())

	held.parts[0] = append([]byte(`{"cdn":"eu",`), held.parts[0][1:]...)
	require.Equal(t, []string{"core"}, truth.differsIn(held.withoutExtras().fingerprint()))
}

func TestAuditExcusesOnlyOmittedFields(t *testing.T) {
	t.Parallel()
	style := ExportStyle{Omit: []string{"description", "colors.skus.barcode", "collections"}}
	c := NewCatalog(1, 9, nil)
	mirror, strictMirror := newAuditSide(style.Omit), newAuditSide(nil)
	for id, from := range map[string]ExportStyle{
		"100001": {}, "100002": style, "100003": {}, "100004": style, "100005": style, "100006": style,
		"100007": {Omit: []string{"prices.retail_value"}}, "100008": style,
	} {
		mirror.add(id, exported(c, id, from))
		strictMirror.add(id, exported(c, id, from))
	}
	c.Tie("100003", Collections)
	c.Tie("100005", Images)
	c.Edit("100006", Collections)
	c.Delete("100008")

	require.Equal(t, Audit{
		Equal:         1,
		Unexported:    []Difference{{"100002", "differs in core, colors, collections"}, {"100003", "differs in collections"}},
		Discrepancies: []Difference{{"100004", "differs in core, colors, collections"}},
		Wrong: []Difference{
			{"100005", "differs in core, images, colors, collections"},
			{"100006", "differs in version_at, core, colors, collections"},
			{"100007", "differs in prices"},
			{"100008", "should be gone"},
			{"100009", "missing"},
		},
	}, c.auditMirror(mirror, map[string]bool{"100004": true}))

	strict := c.auditMirror(strictMirror, nil)
	require.Empty(t, strict.Unexported)
	require.Len(t, strict.Wrong, 8)
}
