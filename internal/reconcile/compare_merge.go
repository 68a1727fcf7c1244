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

// merger lays a row's value over ours without removing a field, and notes how
// the two differ. All its JSON is canonical.
type merger struct {
	changes bool // the row has another value for a field of ours
	adds    bool // it has fields that we lack

	// addsUncommon is adds, but for empty fields and those that every row has. The
	// latter may be the export's own, which no webhook carries.
	addsUncommon bool

	removes    bool     // to take the row as it is would remove a field, or a list's field
	omits      bool     // we have fields of which the row says nothing
	notCarried []string // those of them that have content
}

// merged is one value, twice.
type merged struct {
	safe     []byte // with all that can be repaired unasked
	accepted []byte // with the removals too, as a person may accept them
}

func mergedAs(value []byte) merged { return merged{value, value} }

// value merges what stands at a path. field is what the export's rows have there.
func (m *merger) value(ours, theirs jsontext.Value, path string, field *Field) merged {
	switch {
	case sameValue(ours, theirs):
		return mergedAs(ours)
	case isBlank(ours):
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
		case our == nil:
			m.adds, m.addsUncommon = true, m.addsUncommon || (!isBlank(their) && !field.alwaysHas(name))
			both = mergedAs(their)
		case their != nil:
			both = m.value(our, their, prefix+name, field.child(name))
		case !field.child(name).isCarried():
			if m.omits = true; !isBlank(our) {
				m.notCarried = append(m.notCarried, prefix+name)
			}
		case !isBlank(our):
			m.removes, both.accepted = true, nil
		}
		quoted, _ := jsontext.AppendQuote(nil, name) // canonical JSON is valid UTF-8
		if safe = append(safe, slices.Concat(quoted, []byte(":"), both.safe)); both.accepted != nil {
			accepted = append(accepted, slices.Concat(quoted, []byte(":"), both.accepted))
		}
	}
	return merged{enclose("{", safe, "}"), enclose("{", accepted, "}")}
}

// list cannot know which of the row's entries stands for which of ours. So it
// either finds that they agree, one by one, or treats the list as a whole.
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

// losesFields compares the fields of two lists' entries. One is lost if the
// export does not carry it, or if fewer entries have it and more lack it. An
// entry that comes or goes moves only one of those two counts.
func (m *merger) losesFields(ours, theirs *Field, path string, field *Field) (loses bool) {
	for name, our := range ours.Fields {
		their := theirs.child(name)
		switch {
		case !their.isCarried() && !field.child(name).isCarried():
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

// sameValue allows for one thing that PostgreSQL does to our side: it writes out
// a number's exponent.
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

// sortedUnion returns the first few of two lists' names, in order and without repeats.
func sortedUnion(a, b []string, limit int) []string {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
	return all[:min(len(all), limit)]
}
