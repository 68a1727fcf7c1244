package joor

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// lenient accepts invalid UTF-8 and duplicate member names. The code that uses a value decides
// whether they matter.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// members returns the members of a JSON object, or nil for anything else.
func members(value jsontext.Value) map[string]jsontext.Value {
	var object map[string]jsontext.Value
	if json.Unmarshal(value, &object, lenient) != nil {
		return nil
	}
	return object
}

// elements returns the elements of a JSON array, or nil for anything else.
func elements(value jsontext.Value) []jsontext.Value {
	var list []jsontext.Value
	if json.Unmarshal(value, &list, lenient) != nil {
		return nil
	}
	return list
}

// textOf returns the contents of a JSON string, "" for null or nothing, and any
// other value as it is written.
func textOf(value jsontext.Value) string {
	var s string
	if json.Unmarshal(value, &s, lenient) != nil {
		return string(value)
	}
	return s
}

func isEmpty(value jsontext.Value) bool {
	switch value.Kind() {
	case '[':
		return len(elements(value)) == 0
	case '{':
		return len(members(value)) == 0
	default:
		return textOf(value) == "" || value.Kind() == 'f'
	}
}

// valueAt returns the value at a dotted path, or nil if there is none.
func valueAt(value jsontext.Value, path string) jsontext.Value {
	for name := range strings.SplitSeq(path, ".") {
		value = members(value)[name]
	}
	return value
}

// firstName returns the first member name of a dotted path.
func firstName(path string) string {
	name, _, _ := strings.Cut(path, ".")
	return name
}

// lastName returns the last member name of a dotted path.
func lastName(path string) string { return path[strings.LastIndex(path, ".")+1:] }
