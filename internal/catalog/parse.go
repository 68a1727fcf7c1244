package catalog

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// object is a JSON object whose members are left unparsed.
type object = map[string]jsontext.Value

// envelope is a webhook body. JOOR does not say whether "changes" stands
// beside "data" or inside it, so both places count.
type envelope struct {
	Event   string   `json:"event"`
	Changes []string `json:"changes"`
	Data    struct {
		ProductID jsontext.Value `json:"product_id"`
		Product   object         `json:"product"`
		Changes   []string       `json:"changes"`
	} `json:"data"`
}

// Parse reads a webhook body. An error names the field at fault and is final:
// the same bytes will fail again. The event then holds what was read so far.
func Parse(body []byte) (Event, error) {
	body, err := unpack(body, MaxBody)
	if err != nil {
		return Event{}, err
	}
	var env envelope
	altered, err := decode(body, &env)
	if err != nil {
		return Event{Name: clip(env.Event), Altered: altered}, err
	}
	e, err := env.heading()
	e.Altered = altered
	if err != nil || e.Kind == Deleted || e.Kind == Ignored {
		return e, err
	}
	if err := e.readContent(env.Data.Product); err != nil {
		return e, within("data.product.", err)
	}
	if e.Kind == Updated && !env.listsChanges() {
		return e, errors.New("changes: missing")
	}
	for part := range (AllParts &^ e.Named).All() {
		if list := env.Data.Product[part.String()]; part != Core && list.Kind() == '[' && string(list) != part.Empty() {
			e.Unnamed = e.Unnamed.With(part)
		}
	}
	return e, nil
}

// heading reads what an event is about: its kind, its product and the parts that it names.
func (env *envelope) heading() (e Event, err error) {
	e.Name = clip(env.Event)
	switch {
	case env.Event == "":
		return e, errors.New("event: missing")
	case env.Event == "product.deleted":
		e.Kind = Deleted
		e.ProductID, err = parseID(env.Data.ProductID)
		return e, within("data.product_id: ", err)
	case env.Event == "product.created":
		e.Kind = Created
	case env.Data.Product != nil || env.Event == "product.updated":
		e.Kind = Updated
	default:
		e.ProductID, _ = parseID(env.Data.ProductID) // if it is about a product
		return e, nil
	}
	if env.Data.Product == nil {
		return e, errors.New("data.product: missing")
	}
	if env.listsChanges() {
		e.nameSections(append(env.Changes, env.Data.Changes...))
	} else if e.Kind == Created {
		e.Named = partsPresent(env.Data.Product)
	}
	e.ProductID, err = parseID(env.Data.Product["id"])
	return e, within("data.product.id: ", err)
}

func (env *envelope) listsChanges() bool { return env.Changes != nil || env.Data.Changes != nil }

// Label is what the Temporal UI shows of a delivery beside its ID.
type Label struct{ ProductID, Headline string }

// LabelOf gives the label of what Parse would return, but leaves the product's content
// for the worker to parse. It ignores faults, which the delivery's workflow reports.
func LabelOf(body []byte) Label {
	var (
		env envelope
		e   Event
	)
	if json.Unmarshal(body, &env) == nil && !bytes.Contains(body, []byte(`\u0000`)) && !tooDeep(body) {
		e, _ = env.heading()
	} else { // it is compressed, faulty or in need of mending
		e, _ = Parse(body)
	}
	return Label{e.ProductID, e.Headline()}
}

// SameEvent reports whether two bodies say the same. A retry need not have the same bytes.
func SameEvent(a, b []byte) bool {
	if bytes.Equal(a, b) {
		return true
	}
	first, errFirst := Parse(a)
	second, errSecond := Parse(b)
	return errFirst == nil && errSecond == nil && first.Headline() == second.Headline() && bytes.Equal(first.AsRow(), second.AsRow())
}

// ParseRow reads one product of a bulk export, as an update that names just
// the parts whose keys the row has. Errors are as for Parse.
func ParseRow(row []byte) (e Event, err error) {
	e = Event{Name: "export", Kind: Updated}
	var product object
	if _, err := decode(row, &product); err != nil {
		return e, err
	}
	e.Named = partsPresent(product)
	if e.ProductID, err = parseID(product["id"]); err != nil {
		return e, within("id: ", err)
	}
	err = e.readContent(product)
	return e, err
}

// decode canonicalises raw and unmarshals it, so that every member left
// unparsed is canonical too.
func decode[T envelope | object](raw []byte, into *T) (altered []string, _ error) {
	clean, altered, err := canonical(raw)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(clean, into, jsontext.AllowDuplicateNames(true)) // canonical has already checked the names
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		if wrong.JSONPointer == "" {
			return altered, fmt.Errorf("not a JSON object but %s", describe(wrong.JSONKind))
		}
		return altered, fmt.Errorf("%s: cannot be %s", fieldAt(wrong.JSONPointer), describe(wrong.JSONKind))
	}
	return altered, err
}

// maxUnknown bounds how many unknown section names are remembered.
const maxUnknown = 10

func (e *Event) nameSections(sections []string) {
	for _, section := range sections {
		parts := sectionParts(section)
		e.Named |= parts
		if parts == 0 && len(e.Unknown) < maxUnknown && !slices.Contains(e.Unknown, clip(section)) {
			e.Unknown = append(e.Unknown, clip(section))
		}
	}
}

// readContent reads the version, and the parts that the event names.
func (e *Event) readContent(product object) (err error) {
	if e.Version, err = parseVersion(product["version_at"]); err != nil {
		return within("version_at: ", err)
	}
	for part := range e.Named.All() {
		value := product[part.String()]
		switch {
		case part == Core:
			value = coreOf(product)
		case value == nil || value.Kind() == 'n':
			value = jsontext.Value(part.Empty())
		case value.Kind() != '[':
			return fmt.Errorf("%s: must be a list, not %s", part, describe(value.Kind()))
		}
		e.Content[part] = NewContent(value)
	}
	return nil
}

// partOfKey tells which part a key of JOOR's product belongs to, if any.
func partOfKey(key string) (Part, bool) {
	for part := Core + 1; part < NumParts; part++ {
		if key == part.String() {
			return part, true
		}
	}
	return Core, key != "id" && key != "version_at"
}

func partsPresent(product object) Parts {
	var parts Parts
	for key := range product {
		if part, ok := partOfKey(key); ok {
			parts = parts.With(part)
		}
	}
	return parts
}

// coreOf gathers the product's own fields into a canonical object.
func coreOf(product object) jsontext.Value {
	core := []byte{'{'}
	for _, key := range slices.Sorted(maps.Keys(product)) {
		if part, ok := partOfKey(key); !ok || part != Core {
			continue
		}
		if len(core) > 1 {
			core = append(core, ',')
		}
		core, _ = jsontext.AppendQuote(core, key) // fails only on invalid UTF-8, which canonical removed
		core = append(append(core, ':'), product[key]...)
	}
	return append(core, '}')
}

var wholeNumber = regexp.MustCompile(`^-?[0-9]+$`)

// parseID reads a product ID. "42" and 42 are the same product.
func parseID(value jsontext.Value) (string, error) {
	id, isText := text(value)
	switch {
	case value == nil || (isText && id == ""):
		return "", errors.New("missing")
	case !isText && !wholeNumber.Match(value):
		return "", fmt.Errorf("must be text or a whole number, not %s", clip(string(value)))
	case len(id) > MaxID:
		return "", fmt.Errorf("longer than %d bytes", MaxID)
	}
	return id, nil
}

// versionLayouts are the spellings of version_at. One without a zone is UTC.
// Go accepts a fraction of a second in each.
var versionLayouts = []string{
	time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05",
}

func parseVersion(value jsontext.Value) (time.Time, error) {
	if value == nil {
		return time.Time{}, errors.New("missing")
	}
	spelt, _ := text(value)
	spelt = strings.ToUpper(strings.Replace(spelt, " ", "T", 1))
	for _, layout := range versionLayouts {
		at, err := time.Parse(layout, spelt)
		if at = at.UTC(); err == nil && at.Year() >= 1900 && at.Year() <= 9999 {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("must be an RFC 3339 time such as 2026-03-01T12:00:00Z, not %s", clip(string(value)))
}

// text returns the contents of a JSON string, or else the value as written.
func text(value jsontext.Value) (contents string, isString bool) {
	unquoted, err := jsontext.AppendUnquote(nil, value)
	if err != nil {
		return string(value), false
	}
	return string(unquoted), true
}

func describe(kind jsontext.Kind) string {
	switch kind {
	case '{':
		return "an object"
	case '[':
		return "a list"
	case '"':
		return "text"
	case '0':
		return "a number"
	default:
		return kind.String()
	}
}

// within puts the path of a field in front of an error about it.
func within(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s%w", path, err)
}
