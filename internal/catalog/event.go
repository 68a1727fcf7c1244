package catalog

import (
	"strings"
	"time"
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

// Change is an event together with when and how it reached us.
type Change struct {
	Event
	ArrivedAt  time.Time
	Source     string // the ID of the delivery, or of the workflow that read the export
	FromExport bool
}
