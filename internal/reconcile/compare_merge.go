package reconcile

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// merger merges a row's value into ours without removing a field, and records how
// the two differ. All its JSON is canonical.
type merger struct {
	changes bool // the row has another value for a field of ours
	adds    bool // it has fields that we lack

	// addsUncommon is like adds, but ignores empty fields and those that every
	// row has, which may exist only in the export and never in a webhook.
	addsUncommon bool

	removes    bool     // taking the row as it is would remove a field, perhaps from a list's entries
	omits      bool     // the row omits fields of ours that the export does not carry
	notCarried []string // the omitted fields that have content in ours
}

// merged is the result of a merge, without and with the removals.
type merged struct {
	safe     []byte // with the repairs that need no decision
	accepted []byte // with the removals too, which a person must accept
}

// mergedAs is the result of a merge that has no removals.
func mergedAs(value []byte) merged { return merged{value, value} }

// value merges the two values at a path. field is what the export's rows have there.
func (m *merger) value(ours, theirs jsontext.Value, path string, field *Field) merged {
	switch {
	case sameValue(ours, theirs):
		return mergedAs(ours)
	case isBlank(ours): // nothing to lose
	case isBlank(theirs):
		if !field.isCarried() {
			m.removes = true
			return merged{ours, theirs}
		}
	case ours.Kind() == '{' && theirs.Kind() == '{':
		return m.object(ours, theirs, path+".", field)
	case ours.Kind() == '[' || ours.Kind() == '{':
		return m.list(ours, theirs, path, field)
	}
	m.changes = true
	return mergedAs(theirs)
}

func (m *merger) object(ourJSON, theirJSON jsontext.Value, prefix string, field *Field) merged {
	var ours, theirs map[string]jsontext.Value
	_, _ = json.Unmarshal(ourJSON, &ours), json.Unmarshal(theirJSON, &theirs) // both are valid objects
	names := slices.AppendSeq(slices.Collect(maps.Keys(ours)), maps.Keys(theirs))
	slices.Sort(names)

	var safe, accepted [][]byte
	for _, name := range slices.Compact(names) {
		our, their := ours[name], theirs[name]
		both := mergedAs(our)
		switch {
		case our == nil: // only the row has it
			m.adds, m.addsUncommon = true, m.addsUncommon || (!isBlank(their) && !field.alwaysHas(name))
			both = mergedAs(their)
		case their != nil: // both have it
			both = m.value(our, their, prefix+name, field.child(name))
		case !field.child(name).isCarried(): // only ours has it, and no row has content there
			if m.omits = true; !isBlank(our) {
				m.notCarried = append(m.notCarried, prefix+name)
			}
		case !isBlank(our): // only ours has it, though other rows do
			m.removes, both.accepted = true, nil
		}
		quoted, _ := jsontext.AppendQuote(nil, name) // canonical JSON is valid UTF-8
		if safe = append(safe, slices.Concat(quoted, []byte(":"), both.safe)); both.accepted != nil {
			accepted = append(accepted, slices.Concat(quoted, []byte(":"), both.accepted))
		}
	}
	return merged{enclose("{", safe, "}"), enclose("{", accepted, "}")}
}

// list merges two lists. Nothing says which of the row's entries matches which of ours,
// so unless they agree position by position, one list is taken whole.
func (m *merger) list(ours, theirs jsontext.Value, path string, field *Field) merged {
	if agreed, ok := m.agreeingEntries(ours, theirs, path, field); ok {
		return mergedAs(agreed)
	}
	if m.losesFields(fieldsOf(ours), fieldsOf(theirs), path, field) {
		m.removes = true
		return merged{ours, theirs}
	}
	m.changes = true
	return mergedAs(theirs)
}

func (m *merger) agreeingEntries(ourJSON, theirJSON jsontext.Value, path string, field *Field) (list []byte, agree bool) {
	var ours, theirs []jsontext.Value
	if json.Unmarshal(ourJSON, &ours) != nil || json.Unmarshal(theirJSON, &theirs) != nil || len(ours) != len(theirs) {
		return nil, false
	}
	var trial merger
	entries := make([][]byte, len(ours))
	for i := range ours {
		if entries[i] = trial.value(ours[i], theirs[i], path, field).safe; trial.changes || trial.removes {
			return nil, false
		}
		trial.notCarried = sortedUnion(trial.notCarried, nil, maxNotCarried)
	}
	m.adds, m.addsUncommon, m.omits = m.adds || trial.adds, m.addsUncommon || trial.addsUncommon, m.omits || trial.omits
	m.notCarried = append(m.notCarried, trial.notCarried...)
	return enclose("[", entries, "]"), true
}

// losesFields reports whether taking their list would lose a field of our entries. It would
// if the export does not carry the field, or if fewer entries have it and more lack it.
// An entry that is merely added or removed changes only one of those two counts.
func (m *merger) losesFields(ours, theirs *Field, path string, field *Field) (loses bool) {
	for name, our := range ours.Fields {
		their := theirs.child(name)
		switch {
		case !their.isCarried() && !field.child(name).isCarried(): // the export does not carry it
			if m.omits = m.omits || their.Present == 0; our.isCarried() {
				m.notCarried, loses = append(m.notCarried, path+"."+name), true
			}
		case their.Present < our.Filled && (theirs.Objects == 0 || theirs.Objects-their.Present > ours.Objects-our.Present):
			loses = true
		case their.isCarried():
			loses = m.losesFields(our, their, path+"."+name, field.child(name)) || loses
		}
	}
	return loses
}

// sameValue compares two JSON values. A number with an exponent is compared by
// value, since PostgreSQL stores ours written out.
func sameValue(ours, theirs jsontext.Value) bool {
	if ours.Kind() != '0' || theirs.Kind() != '0' || !strings.ContainsAny(string(theirs), "eE") {
		return bytes.Equal(ours, theirs)
	}
	a, errA := strconv.ParseFloat(string(ours), 64)
	b, errB := strconv.ParseFloat(string(theirs), 64)
	return errA == nil && errB == nil && a == b
}

func enclose(opening string, pieces [][]byte, closing string) []byte {
	return slices.Concat([]byte(opening), bytes.Join(pieces, []byte(",")), []byte(closing))
}

// sortedUnion returns the names of both lists, sorted and without repeats, up to limit.
func sortedUnion(a, b []string, limit int) []string {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
	return all[:min(len(all), limit)]
}
