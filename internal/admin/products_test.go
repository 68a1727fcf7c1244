package admin_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestProductKeepsEveryDigit(t *testing.T) {
	h := newHarness(t)
	h.put("default", "1", `"big":12345678901234567890123,"price":19.90,"text":"<é> \"x\""`)

	const want = `{"account":"default","product_id":"1","version_at":"2026-01-02T03:04:05Z",` +
		`"core":{"big":12345678901234567890123,"text":"<é> \"x\"","price":19.90},"images":[],"colors":[],"prices":[],"collections":[]}`
	require.Equal(t, want+"\n", h.get("/products/1").raw)
	require.Contains(t, h.get("/products").raw, want)
}

func TestOnlyAnAccountsLiveProductsAreServed(t *testing.T) {
	h := newHarness(t)
	h.create("1", "2")
	h.put("outlet", "1", `"name":"Outlet coat"`)
	h.put("outlet", "3", `"name":"Outlet scarf"`)
	h.remove("2")

	require.Contains(t, h.get("/products/1").raw, `"Coat"`)
	require.Contains(t, h.get("/products/1?account=outlet").raw, `"Outlet coat"`)
	h.refused(http.StatusNotFound, "product_not_found", "/products/2")
	h.refused(http.StatusNotFound, "product_not_found", "/products/3")
	h.refused(http.StatusBadRequest, "unknown_account", "/products/1?account=outlte")
	require.Equal(t, []string{"1"}, ids(h.get("/products").Products))
	require.Equal(t, []string{"1", "3"}, ids(h.get("/products?account=outlet").Products))
}

func TestPagesCoverEveryIDOnceInByteOrder(t *testing.T) {
	h := newHarness(t)
	require.Nil(t, h.get("/products").Next)
	want := []string{"10", "100%", "9", "O'Neil; --", "a b+c&d?e#f", "a%2Fb", "a/b", "été"}
	h.create(want...)

	var got []string
	pages := 0
	for after := new(""); after != nil; pages++ {
		page := h.get("/products?limit=2&after=" + url.QueryEscape(*after))
		got, after = append(got, ids(page.Products)...), page.Next
	}
	require.Equal(t, want, got)
	require.Equal(t, 4, pages, "a full last page has no next")
	for _, id := range want {
		require.Contains(t, h.get("/products/"+url.PathEscape(id)).raw, `"product_id":"`+id+`"`)
	}
}

func TestPageIsBoundedInBytesAndStillAdvances(t *testing.T) {
	h := newHarness(t)
	for id, mebibytes := range map[string]int{"1": 5, "2": 2, "3": 2, "4": 0} {
		h.put("default", id, `"notes":"`+strings.Repeat("x", mebibytes<<20)+`"`)
	}
	for after, want := range map[string][]string{"": {"1"}, "1": {"2", "3"}, "3": {"4"}} {
		page := h.get("/products?after=" + after)
		require.Equal(t, want, ids(page.Products))
		require.Equal(t, after != "3", page.Next != nil)
	}
}

func TestBadParameterIsNamed(t *testing.T) {
	h := newHarness(t)
	for path, want := range map[string]string{
		"/products?limit=0":                   "limit: must be a whole number from 1 to 1000",
		"/products?limit=1001":                "limit:",
		"/products?limit=ten":                 "limit:",
		"/products?acount=outlet":             `unknown parameter "acount"`,
		"/products?%ff=1":                     `unknown parameter "\xff"`,
		"/products?account=a&account=b":       "account: give it once",
		"/products?after=%00":                 "after:",
		"/products?after=%zz":                 "the query string",
		"/products/%ff":                       "id:",
		"/changes":                            "after: give the cursor",
		"/changes?after=-1":                   "after:",
		"/changes?after=1-":                   "after:",
		"/changes?after=1-zzzzzzzzzzzz":       "after:",
		"/changes?after=99999999999999999999": "after:",
		"/changes?after=0&wait=61":            "wait: must be a whole number from 0 to 60",
	} {
		require.Contains(t, h.refused(http.StatusBadRequest, "bad_request", path).Message, want)
	}
	h.refused(http.StatusNotFound, "no_such_path", "/product/1")
	h.refused(http.StatusMethodNotAllowed, "read_only", "/products/1", func(r *http.Request) { r.Method = http.MethodDelete })
}
