package signature

import (
	"fmt"
	"iter"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// The text that Detect tries between the placeholders, and before the first.
var (
	separators = []string{".", ":", "", `\n`, ",", "|", ";", "-", "_", " "}
	prefixes   = []string{"v0", "v1"}
)

var mayBeID = regexp.MustCompile(`(?i)id$|delivery|nonce`)

// candidates lists the headers of a request that could hold its signature, timestamp or ID.
type candidates struct{ signatures, timestamps, ids []string }

func findCandidates(h http.Header) candidates {
	var c candidates
	for _, name := range slices.Sorted(maps.Keys(h)) {
		_, isTime := parseTimestamp(h.Get(name))
		if digests(h[name]) != nil {
			c.signatures = append(c.signatures, name)
			_, isTime = parseTimestamp(labelledTimestamp(h[name]))
		}
		if isTime && name != "Content-Length" {
			c.timestamps = append(c.timestamps, name)
		}
		if mayBeID.MatchString(name) {
			c.ids = append(c.ids, name)
		}
	}
	return c
}

// schemes yields every scheme that the candidates allow, the simpler first.
func (c candidates) schemes(bodyHasID bool) iter.Seq[Settings] {
	type idSource struct {
		signed bool
		header string
	}
	ids := []idSource{{}}
	if bodyHasID {
		ids = append(ids, idSource{signed: true})
	}
	for _, header := range c.ids {
		ids = append(ids, idSource{true, header})
	}
	return func(yield func(Settings) bool) {
		for _, id := range ids {
			for _, timestamp := range append([]string{""}, c.timestamps...) {
				for _, content := range templates(timestamp != "", id.signed) {
					for _, signature := range c.signatures {
						if !yield(Settings{SignatureHeader: signature, TimestampHeader: timestamp, SignedContent: content, DeliveryIDHeader: id.header}) {
							return
						}
					}
				}
			}
		}
	}
}

func templates(timestamp, id bool) []string {
	orders := [][]string{{bodyField}}
	if timestamp {
		orders = insertEverywhere(orders, timestampField)
	}
	if id {
		orders = insertEverywhere(orders, idField)
	}
	var all []string
	for _, order := range orders {
		for _, separator := range separators {
			content := strings.Join(order, separator)
			all = append(all, content)
			for _, prefix := range prefixes {
				all = append(all, prefix+separator+content)
			}
		}
	}
	return all
}

func insertEverywhere(orders [][]string, field string) (longer [][]string) {
	for _, order := range orders {
		for i := range len(order) + 1 {
			longer = append(longer, slices.Insert(slices.Clone(order), i, field))
		}
	}
	return longer
}

// String describes the search, one indented line for each part.
func (c candidates) String() string {
	list := func(items []string) string {
		if items == nil {
			return "none found"
		}
		return `"` + strings.Join(items, `" "`) + `"`
	}
	return fmt.Sprintf(`  signature headers  %s
  timestamp headers  %s
  ID headers         %s
  signed content     {body}, alone or with {timestamp} and {id}, in every order
  joined by          %s
  after              nothing, or %s
`, list(c.signatures), list(c.timestamps), list(c.ids), list(separators), list(prefixes))
}
