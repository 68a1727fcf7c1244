package catalog

import (
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Kind is what an event does to its product.
type Kind int

// The kinds of event. Any event that carries a product and is neither a
// creation nor a deletion is an update, whatever its name.
const (
	Ignored Kind = iota // an unknown event type without a product
	Created
	Updated
	Deleted
)

// Event is a parsed webhook body or export row.
type Event struct {
	Name      string // JOOR's name for the event, such as product.created
	Kind      Kind
	ProductID string
	Version   time.Time         // zero for a delete
	Named     Parts             // the parts that the event replaces
	Content   [NumParts]Content // set for the named parts
	Unknown   []string          // section names that joorsync does not know
	Unnamed   Parts             // lists that it sends with entries, but does not name as changed
	Altered   []string          // what had to be changed in its JSON
}

// Headline describes the event in one line: its name, product and sections.
func (e Event) Headline() string {
	line := e.Name
	if e.ProductID != "" {
		line += " " + e.ProductID
	}
	if sections := append(e.Named.Sections(), e.Unknown...); len(sections) > 0 {
		line += " (" + strings.Join(sections, ", ") + ")"
	}
	return clip(line)
}

// AsRow writes an event as the export row that ParseRow reads back.
func (e Event) AsRow() []byte {
	row, _ := jsontext.AppendQuote([]byte(`{"id":`), e.ProductID) // fails only on invalid UTF-8, which parsing removed
	row = fmt.Appendf(row, `,"version_at":%q`, stamp(e.Version))
	for part := range e.Named.All() {
		if content := e.Content[part].JSON; part == Core {
			row = fmt.Appendf(row, ",%s", content[1:len(content)-1])
		} else {
			row = fmt.Appendf(row, ",%q:%s", part, content)
		}
	}
	return append(row, '}')
}

// Change is an event together with when and how it reached us.
type Change struct {
	Event
	ArrivedAt  time.Time
	Source     string // the ID of the delivery, or of the workflow that made the change
	FromExport bool
	Accepted   bool // a person took the export's side
}

// Source says what made a change.
type Source struct {
	Kind SourceKind
	ID   string // of the delivery or the workflow
}

// SourceKind is the way by which a change came.
type SourceKind string

// The ways, as joor.history names them.
const (
	FromDelivery SourceKind = "delivery"
	FromExport   SourceKind = "export"
	FromDecision SourceKind = "decision"
)

// Origin says what made the change.
func (c Change) Origin() Source {
	switch {
	case c.Accepted:
		return Source{FromDecision, c.Source}
	case c.FromExport:
		return Source{FromExport, c.Source}
	}
	return Source{FromDelivery, c.Source}
}

// MaxAhead is how far a version may lie after its arrival. One beyond that would
// beat every later change, so it is treated as a mistake.
const MaxAhead = 24 * time.Hour

// IsFarAhead reports whether a version is more than MaxAhead after the time when it was seen.
func IsFarAhead(version, seen time.Time) bool { return version.After(seen.Add(MaxAhead)) }

// withPlausibleVersion replaces a version that is far ahead with the arrival time.
func (c Change) withPlausibleVersion() Change {
	if IsFarAhead(c.Version, c.ArrivedAt) {
		c.Version = c.ArrivedAt
	}
	return c
}

// aliveAt is the time at which the change proves that its product existed. A creation
// undoes a delete if it arrives later. An update must also have a later version,
// or it is a retry from before the delete.
func (c Change) aliveAt() time.Time {
	if c.Kind == Updated && c.Version.Before(c.ArrivedAt) {
		return c.Version
	}
	return c.ArrivedAt
}
