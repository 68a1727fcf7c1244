package catalog

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/zeebo/xxh3"
)

// Content is the JSON of one part in canonical form, and its hash. Spacing,
// key order and escapes do not affect the hash; every digit of a number does.
type Content struct {
	JSON []byte
	Hash uint64
}

// NewContent takes JSON that is in canonical form already.
func NewContent(canonicalJSON []byte) Content {
	return Content{JSON: canonicalJSON, Hash: xxh3.Hash(canonicalJSON)}
}

// ContentOf puts any valid JSON into canonical form.
func ContentOf(raw []byte) (Content, error) {
	clean, _, err := canonical(raw)
	return NewContent(clean), err
}

// EmptyContent is the part when it holds nothing.
func (p Part) EmptyContent() Content { return NewContent([]byte(p.Empty())) }

// EmptyHash is the hash of the part when it holds nothing.
func (p Part) EmptyHash() uint64 { return xxh3.HashString(p.Empty()) }

// replaceNUL swaps NUL, the one character that jsonb refuses, for U+FFFD. Its first
// pair skips an escaped backslash, so that a literal "u0000" after one is kept.
var replaceNUL = strings.NewReplacer(`\\`, `\\`, `\u0000`, "\ufffd")

// canonical rewrites JSON compactly, with sorted keys and numbers as they are.
// It replaces what jsonb cannot hold, and says what it has altered.
func canonical(raw []byte) (clean []byte, altered []string, err error) {
	raw = trimBOM(raw)
	if tooDeep(raw) {
		return nil, nil, fmt.Errorf("nested deeper than the limit of %d levels", MaxDepth)
	}
	if bytes.Contains(raw, []byte(`\u0000`)) {
		if replaced := replaceNUL.Replace(string(raw)); len(replaced) != len(raw) {
			raw, altered = []byte(replaced), append(altered, "it has a NUL character, which is stored as U+FFFD")
		}
	}
	if clean, err = format(raw); err == nil {
		return clean, altered, nil
	}

	repeatedKeys := jsontext.AllowDuplicateNames(true)
	if !jsontext.Value(raw).IsValid(repeatedKeys) {
		raw, err = jsontext.AppendFormat(nil, raw, repeatedKeys, jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(false))
		if err != nil {
			return nil, nil, fmt.Errorf("not valid JSON: %s", clip(strings.TrimPrefix(err.Error(), "jsontext: ")))
		}
		altered = append(altered, "it has text that is not UTF-8, which is stored as U+FFFD")
		clean, err = format(raw)
	}
	if duplicate, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		altered = append(altered, fmt.Sprintf("it has the key %s twice, and the last one counts", clip(fieldAt(duplicate.JSONPointer))))
		clean, err = format(lastOfEachKey(raw))
	}
	return clean, altered, err
}

func format(raw []byte) ([]byte, error) {
	return jsontext.AppendFormat(make([]byte, 0, len(raw)), raw, jsontext.AllowInvalidUTF8(false),
		jsontext.AllowDuplicateNames(false), jsontext.PreserveRawStrings(false), jsontext.ReorderRawObjects(true))
}

// lastOfEachKey keeps the last value of a repeated key, as JavaScript and PostgreSQL do.
func lastOfEachKey(raw []byte) []byte {
	var value any // JOOR decides its shape
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	raw, _ = json.Marshal(value)
	return raw
}

func fieldAt(pointer jsontext.Pointer) string {
	return strings.Join(slices.Collect(pointer.Tokens()), ".")
}

// tooDeep is checked before the keys are sorted, since sorting costs size times depth.
func tooDeep(raw []byte) bool {
	depth, quoted := 0, false
	for i := 0; i < len(raw) && depth <= MaxDepth; i++ {
		switch c := raw[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
	return depth > MaxDepth
}

func trimBOM(raw []byte) []byte { return bytes.TrimPrefix(raw, []byte("\ufeff")) }

// clip shortens a sender's text for use in a message.
func clip(text string) string {
	const limit = 200
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
