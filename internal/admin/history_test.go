package admin_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func (h *harness) now() string {
	now, err := h.mirror.ServerTime(h.Context())
	require.NoError(h, err)
	return now.Format(time.RFC3339Nano)
}

func (h *harness) price(id, wholesale string) {
	h.Helper()
	h.apply("default", fmt.Sprintf(`{"event":"product.updated","changes":["skus"],"data":{"product":{"id":%q,"version_at":"2026-01-02T03:04:05Z",
		"prices":[{"currency":"EUR","wholesale":%s}]}}}`, id, wholesale))
}

func TestAProductAndTheCatalogAreReadAsOfATime(t *testing.T) {
	h := newHarness(t)
	empty := h.now()
	h.put("default", "1", `"name":"Linen shirt"`)
	h.put("default", "2", `"name":"Coat"`)
	then := h.now()
	h.put("default", "1", `"name":"Silk shirt"`)
	h.remove("2")
	h.put("default", "3", `"name":"Linen dress"`)

	require.Contains(t, h.get("/products/1?at="+then).raw, "Linen shirt")
	require.Contains(t, h.get("/products/1?at=today").raw, "Silk shirt")
	h.get("/products/2?at=" + then)
	h.refused(http.StatusNotFound, "product_not_found", "/products/3?at="+then)
	require.Empty(t, h.get("/products?at="+empty).Products)

	page := h.get("/products?at=" + then)
	require.Equal(t, []string{"1", "2"}, ids(page.Products))
	require.Empty(t, page.Cursor, "following the feed from here would miss what has changed since")
	require.Equal(t, []string{"1"}, ids(h.get("/products?q=LINEN&at="+then).Products))
	require.Equal(t, []string{"3"}, ids(h.get("/products?q=LINEN").Products))

	for _, path := range []string{"/products?at=7d", "/products/1?at=2020-01-01", "/products/1/history?until=yesterday"} {
		require.Contains(t, h.refused(http.StatusBadRequest, "before_history", path).Message, "the history begins at 20")
	}
	for _, path := range []string{"/products?at=", "/products?at=1m", "/products?q=%ff", "/products?account=*", "/products/1/history?part=skus", "/products/1/history?after=5"} {
		h.refused(http.StatusBadRequest, "bad_request", path)
	}
	require.Empty(t, h.get("/products?q=%00&collection=%00").Products)
}

func TestACollectionsFullNameBeatsThoseThatBeginWithIt(t *testing.T) {
	h := newHarness(t)
	for id, name := range []string{"Fall 2027", "Fall 2027 Men", "Pre-Fall 2027", "Fall 2026"} {
		h.apply("default", fmt.Sprintf(
			`{"event":"product.created","data":{"product":{"id":%d,"version_at":"2026-01-02T03:04:05Z","collections":[{"title":%q}]}}}`, id, name))
	}
	for name, want := range map[string][]string{"fall 2027": {"0"}, "Fall": {"0", "1", "3"}, "2027": nil} {
		require.Equal(t, want, ids(h.get("/products?collection="+url.QueryEscape(name)).Products), name)
	}
	then := h.now()
	h.remove("0")
	require.Equal(t, []string{"0"}, ids(h.get("/products?collection=Fall+2027&at="+then).Products))
	require.Equal(t, []string{"0", "1", "3"}, ids(h.get("/products?collection=Fall&at="+then).Products))
}

func TestAProductsHistoryIsReadInPagesNewestFirst(t *testing.T) {
	h := newHarness(t)
	h.create("a/1", "other")
	h.price("a/1", "60.00")
	then := h.now()
	h.price("a/1", "62.00")
	h.remove("a/1")

	var parts []string
	for after := ""; ; {
		page := h.get("/products/a%2F1/history?limit=3" + after)
		for _, row := range page.History {
			parts = append(parts, row.Part)
		}
		if page.Next == nil {
			break
		}
		after = "&after=" + *page.Next
	}
	require.Equal(t, []string{"product", "prices", "prices", "product"}, parts)

	page := h.get("/products/a%2F1/history?part=prices,core&since=" + then)
	require.Len(t, page.History, 1)
	require.Contains(t, page.raw, `"name":"Coat","differences":[{"kind":"changed","field":"wholesale","where":["EUR"],"before":60.00,"after":62.00}]`)
	require.Empty(t, h.get("/products/other/history?part=prices").History)
	h.refused(http.StatusNotFound, "product_not_found", "/products/nobody/history")
}

func TestAPageOfHistoryEndsWithTheChangeThatFillsIt(t *testing.T) {
	h := newHarness(t)
	for _, letter := range []string{"a", "b", "c", "d"} {
		h.put("default", "1", `"description":"`+strings.Repeat(letter, 1500<<10)+`"`)
	}
	page := h.get("/products/1/history")
	require.Len(t, page.History, 2)
	require.Len(t, h.get("/products/1/history?after="+*page.Next).History, 2)
}
