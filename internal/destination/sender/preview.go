package sender

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"joorsync/internal/destination"
	"joorsync/internal/redact"
)

// Preview returns a request as text for a person, without its secrets. It makes no call.
func (s *Sender) Preview(id string, r destination.Request) string {
	// Only the destination's own URL is masked. What the mapping adds is what the person wants to see.
	address, ownQuery, _ := strings.Cut(cmp.Or(redact.URL(s.url.String()), "URL"), "?")
	path, query, _ := strings.Cut(r.Path, "?")
	if path != "" {
		address = strings.TrimSuffix(address, "/") + path
	}
	if query = strings.Trim(ownQuery+"&"+query, "&"); query != "" {
		address += "?" + query
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s %s\n", r.Method, address)
	header := s.headers(id, r, time.Now(), s.login.prefix+redact.Mark, "v1,"+redact.Mark)
	for _, name := range slices.Sorted(maps.Keys(header)) {
		fmt.Fprintf(&text, "%s: %s\n", name, header[name][0])
	}
	if len(r.Body) > 0 {
		fmt.Fprintf(&text, "\n%s\n", strings.TrimSuffix(string(r.Body), "\n"))
	}
	return text.String()
}
