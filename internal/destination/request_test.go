package destination_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/destination"
)

// program is a definition with one jq program, and perhaps more lines.
func program(t testing.TB, key, source string, more ...string) *destination.Definition {
	t.Helper()
	return parse(t, key+": |\n  "+source+"\n"+strings.Join(more, "\n"))
}

// repriced returns a change for each ID, from 60.00 to 62.00.
func repriced(ids ...string) (changes []destination.Change) {
	for _, id := range ids {
		c := destination.Change{Type: destination.Updated, Seq: 7, Parts: catalog.Only(catalog.Prices)}
		c.Account, c.ID = "default", id
		c.Content[catalog.Core] = []byte(`{"name":"Shirt\r\nHost: x","active":true}`)
		c.Content[catalog.Collections] = []byte(`[{"name":"Spring"},{"name":"Fall"},{"name":"Sale"}]`)
		c.Before[catalog.Prices], c.Content[catalog.Prices] = []byte(`[{"currency":"EUR","value":60.00}]`), []byte(`[{"currency":"EUR","value":62.00}]`)
		changes = append(changes, c)
	}
	return changes
}

func TestAFilterMatchesIfAnyOutputIsTrue(t *testing.T) {
	t.Parallel()
	product := repriced("42")[0].Product
	for filter, want := range map[string]bool{
		`.collections[].name == "Fall"`: true, `.collections[].name == "Resort"`: false, `.images[].url != ""`: false,
		`.account == "default" and .product_id == "42" and .core.active and .prices[0].value == 62`: true,
	} {
		matches, err := program(t, "filter", filter).Matches(t.Context(), product)
		require.NoError(t, err)
		require.Equal(t, want, matches, filter)
	}
	for filter, want := range map[string]string{
		`.core.actve`: "it gave null", `true, .core.name`: "it gave a string", `.core.tags[] == "a"`: "cannot iterate over: null",
	} {
		_, err := program(t, "filter", filter).Matches(t.Context(), product)
		require.ErrorContains(t, err, "filter: "+want)
	}
}

func TestWithoutAMappingTheChangeIsTheBody(t *testing.T) {
	t.Parallel()
	changes := repriced("1", "2")
	first, second := changes[0].JSON(), changes[1].JSON()
	for _, c := range []struct {
		text, want string
		changes    int
	}{{"", string(first), 1}, {"batch: 1", fmt.Sprintf("[%s]", first), 1}, {"batch: 9", fmt.Sprintf("[%s,%s]", first, second), 2}} {
		requests, err := parse(t, c.text).Requests(t.Context(), changes[:c.changes])
		require.NoError(t, err)
		require.Equal(t, []destination.Request{{Method: "POST", Body: []byte(c.want)}}, requests)
	}
	_, err := parse(t, "").Requests(t.Context(), changes)
	require.ErrorContains(t, err, "2 changes do not fit")
}

func TestAMappingMakesRequests(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		`empty`: "",
		`{method: "put", path: ["p", .data.product_id, 7]}`:               "PUT /p/..%2Fadmin%3Fx=1/7 map[] ",
		`{path: ["p"], trailing_slash: true}, {path: "a b/c%2Fd/"}`:       "POST /p/ map[] POST /a%20b/c%2Fd/ map[] ",
		`{path: (if .type == "" then "/a" else "/b" end)}`:                "POST /b map[] ",
		`{query: {id: .data.product_id, n: [1, true]}}`:                   "POST ?id=..%2Fadmin%3Fx%3D1&n=1&n=true map[] ",
		`{headers: {"x-price": .data.product.prices[0].value}, body: ""}`: `POST  map[X-Price:62.00] ""`,
		`{body: {path: "\(.data.seq)"}}`:                                  `POST  map[] {"path":"7"}`,
		`{lines: [.data.product.core.name, {}]}`:                          "POST  map[Content-Type:application/x-ndjson] \"Shirt\\r\\nHost: x\"\n{}\n",
		`{body: ("abc" | sha256[:8])}`:                                    `POST  map[] "ba7816bf"`,
		`{body: [differences[] | .part, .kind, .field, .before, .after]}`: `POST  map[] ["prices","changed","value",60.00,62.00]`,
	} {
		requests, err := program(t, "request", source).Requests(t.Context(), repriced("../admin?x=1"))
		require.NoError(t, err, source)
		var got string
		for _, r := range requests {
			got += fmt.Sprintf("%s %s %v %s", r.Method, r.Path, r.Header, r.Body)
		}
		require.Equal(t, want, got)
	}
}

func TestAMappingCannotLeaveItsPlace(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		`{path: ["p", .data.product_id]}`:           `segment 2 of the path is ".."`,
		`{path: ["p", "."]}`:                        `segment 2 of the path is "."`,
		`{path: ["p", ""]}`:                         `segment 2 of the path is ""`,
		`{path: ["p", .data.id]}`:                   "segment 2 of the path is null",
		`{path: .data.id}`:                          "path is null",
		`{path: .data.account}`:                     "write the path as a list",
		`{path: "/a/%2e%2e"}`:                       `segment 2 of the path is ".."`,
		`{path: "//other.example/a"}`:               "without a host",
		`{path: "/a?b=1"}`:                          "put parameters in query",
		`{url: "https://other.example"}`:            `unknown key "url"`,
		`{header: {}}`:                              "did you mean headers?",
		`{query: {id: .data.id}}`:                   `query: "id" is null`,
		`{headers: {a: .data.product.core.name}}`:   "control character",
		`{headers: {(.data.product.core.name): 1}}`: "not a valid name",
		`{headers: {host: "a"}}`:                    "only joorsync may set",
		`{headers: {"Content-Length": 1}}`:          "only joorsync may set",
		`{headers: {"WEBHOOK-ID": "a"}}`:            "only joorsync may set",
		`{headers: {authorization: "a"}}`:           "only auth may set",
		`{headers: {"x-key": "a"}}`:                 "only auth may set",
		`{headers: {a: 1, A: 2}}`:                   "given twice",
		`{method: "GET"}`:                           "method must be",
		`{body: 1, lines: []}`:                      "both body and lines",
		`{lines: {}}`:                               "lines must be a list",
		`[{}]`:                                      "it gave a list",
		`range(5001) | {}`:                          "over 5000 requests",
		`{}, error("\u0000no\n" * 999)`:             "request: error: no no no",
	} {
		d := program(t, "request", source, "auth: {header: {name: X-KEY, secret: key}}")
		requests, err := d.Requests(t.Context(), repriced(".."))
		require.ErrorContains(t, err, want, source)
		require.Less(t, len(err.Error()), 400)
		require.Empty(t, requests)
	}
}

func TestAnIDStandsForOneContent(t *testing.T) {
	t.Parallel()
	type call struct {
		destination.Request
		nonce   string
		changes []destination.Change
		index   int
	}
	id := func(edit func(*call)) string {
		c := call{destination.Request{Method: "POST", Path: "/a", Header: map[string]string{"A": "b", "C": "d"}, Body: []byte("1")}, "n", repriced("1"), 0}
		edit(&c)
		return c.ID(c.nonce, c.changes, c.index)
	}
	first := id(func(*call) {})
	require.Regexp(t, `^msg_[0-9a-f]{32}$`, first)
	require.Equal(t, first, id(func(*call) {}))
	seen := map[string]bool{first: true}
	for i, edit := range []func(*call){
		func(c *call) { c.nonce = "m" }, func(c *call) { c.index++ }, func(c *call) { c.Method = "PUT" }, func(c *call) { c.Path = "/b" },
		func(c *call) { c.Body = nil }, func(c *call) { c.Header["A"] = "c" }, func(c *call) { c.Header = map[string]string{"Ab": "", "C": "d"} },
		func(c *call) { c.changes[0].Seq++ }, func(c *call) { c.changes[0].ID = "2" }, func(c *call) { c.changes[0].Account = "eu" },
		func(c *call) { c.changes[0].Account, c.changes[0].ID = "defaul", "t1" }, func(c *call) { c.changes = repriced("1", "2") },
	} {
		require.False(t, seen[id(edit)], i)
		seen[id(edit)] = true
	}
}
