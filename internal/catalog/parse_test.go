package catalog_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
)

// update is a body that names sections and has more fields in its product.
func update(changes, fields string) string {
	return fmt.Sprintf(`{"event":"product.updated","changes":[%s],"data":{"product":{"id":"1","version_at":"2026-03-01T00:00:00Z"%s}}}`, changes, fields)
}

func parse(t *testing.T, body string) catalog.Event {
	t.Helper()
	event, err := catalog.Parse([]byte(body))
	require.NoError(t, err)
	return event
}

var faults = map[string]string{
	``:                                      "not valid JSON",
	`<html>`:                                "not valid JSON",
	`{"event":"a"} {}`:                      "not valid JSON",
	"\x1f\x8b\x08":                          "compressed with gzip, and damaged",
	`[]`:                                    "not a JSON object but a list",
	`{}`:                                    "event: missing",
	`{"event":7}`:                           "event: cannot be a number",
	`{"event":"product.deleted","data":{}}`: "data.product_id: missing",
	`{"event":"product.updated"}`:           "data.product: missing",
	`{"event":"product.created","data":{"product":[]}}`:                                           "data.product: cannot be a list",
	`{"event":"product.created","data":{"product":{"id":1.5}}}`:                                   "data.product.id: must be text or a whole number",
	`{"event":"product.created","data":{"product":{"id":1}}}`:                                     "data.product.version_at: missing",
	`{"event":"product.created","data":{"product":{"id":1,"version_at":"May"}}}`:                  "data.product.version_at: must be an RFC 3339 time",
	`{"event":"product.updated","data":{"product":{"id":1,"version_at":"2026-03-01T00:00:00Z"}}}`: "changes: missing",
	update(`"images"`, `,"images":{}`):                                                            "data.product.images: must be a list, not an object",
	update(`1`, ``):                                                                               "changes.0: cannot be a number",
	strings.Repeat("[", 1e6):                                                                      "nested deeper than the limit of 64 levels",
}

func TestAFaultNamesItsField(t *testing.T) {
	for body, want := range faults {
		_, err := catalog.Parse([]byte(body))
		require.ErrorContains(t, err, want, "%.100s", body)
	}
}

func TestSpellingDoesNotChangeContent(t *testing.T) {
	plain := parse(t, update(`"core"`, `,"name":"é<","size":{"a":1,"b":2}`))
	odd := parse(t, "\ufeff"+update(` "core" `, ",\r\n\"size\": {\"b\":2, \"a\":1}, \"n\\u0061me\": \"\\u00e9\\u003c\""))
	require.Equal(t, plain, odd)
	require.NotEqual(t, plain.Content, parse(t, update(`"core"`, `,"name":"é<","size":{"a":1,"b":2.0}`)).Content, "digits count")
}

func TestWhatJSONBRefusesBecomesAReplacementCharacter(t *testing.T) {
	for sent, want := range map[string]string{
		`a\u0000b`: "a\ufffdb", `\ud83d!`: "\ufffd!", "\xff": "\ufffd", `\\u0000`: `\\u0000`, `\\\u0000`: `\\` + "\ufffd", `\ud83d\ude00`: "😀",
	} {
		core := parse(t, update(`"core"`, `,"name":"`+sent+`"`)).Content[catalog.Core]
		require.Equal(t, `{"name":"`+want+`"}`, string(core.JSON))
	}
}

func TestVersionsAreInstants(t *testing.T) {
	for _, spelt := range []string{
		"2026-03-01T12:00:00Z", "2026-03-01T13:00:00+01:00", "2026-03-01T12:00:00.000Z", "2026-03-01 07:00:00-05", "2026-03-01T12:00:00",
	} {
		row, err := catalog.ParseRow([]byte(`{"id":1,"version_at":"` + spelt + `"}`))
		require.NoError(t, err)
		require.Equal(t, time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC), row.Version, spelt)
	}
}

func TestAnExportRowNamesThePartsWhoseKeysItHas(t *testing.T) {
	row, err := catalog.ParseRow([]byte(`{"id":1,"version_at":"2026-03-01T12:00:00Z","colors":[],"name":"a"}`))
	require.NoError(t, err)
	require.Equal(t, []string{"core", "colors"}, row.Named.Names())
}

func TestTheDeliveryIDIsFoundAtTheTopLevelOnly(t *testing.T) {
	for body, want := range map[string]string{
		`{"data":{"delivery_id":"inner"},"delivery_id":"outer"}`: "outer",
		`{"delivery_id":12345678901234567890, broken`:            "12345678901234567890",
		`{"data":{"delivery_id":"inner"}}`:                       "",
		`{"delivery_id":null}`:                                   "",
	} {
		id, found := catalog.DeliveryID([]byte(body))
		require.Equal(t, want, id, body)
		require.Equal(t, want != "", found, body)
	}
}

// FuzzParse checks that whatever Parse returns can be stored, and that LabelOf agrees with it.
func FuzzParse(f *testing.F) {
	for body := range faults {
		f.Add([]byte(body[:min(len(body), 200)]))
	}
	f.Add([]byte(update(`"core","skus","videos"`, `,"name":"a\u0000\ud83d","prices":[19.990000000000000001]`)))
	f.Add([]byte(update(`"core"`, ",\"a\xff\":1,\"a\xfe\":{\"b\":1,\"b\":2}")))
	f.Add([]byte(`{"event":"product.deleted","data":{"product_id":42}}`))
	f.Add([]byte(`{"event":"product.deleted","data":{"product_id":"\u0034\u0000"}}`))
	f.Add([]byte(update(`"skus","videos"`, `,"name":"plain"`)))
	f.Fuzz(func(t *testing.T, body []byte) {
		storable := func(text string) {
			require.True(t, utf8.ValidString(text) && !strings.ContainsRune(text, 0), "%q", text)
		}
		event, err := catalog.Parse(body)
		storable(event.ProductID)
		storable(event.Headline())
		require.Equal(t, catalog.Label{ProductID: event.ProductID, Headline: event.Headline()}, catalog.LabelOf(body))
		id, _ := catalog.DeliveryID(body)
		storable(catalog.CleanID(id))
		if err != nil {
			return
		}
		for part := range event.Named.All() {
			content := event.Content[part].JSON
			storable(string(content))
			require.True(t, json.Valid(content), "%s", content)
			require.NotContains(t, strings.ReplaceAll(string(content), `\\`, ""), `\u0000`)
		}
	})
}
