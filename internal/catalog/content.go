package catalog

import (
	"bytes"
	"fmt"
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

// ContentOf puts JSON of any spelling into canonical form.
func ContentOf(raw []byte) (Content, error) {
	clean, err := canonical(raw)
	return NewContent(clean), err
}

// EmptyContent is the part when it holds nothing.
func (p Part) EmptyContent() Content { return NewContent([]byte(p.Empty())) }

// EmptyHash is the hash of the part when it holds nothing.
func (p Part) EmptyHash() uint64 { return xxh3.HashString(p.Empty()) }

// replaceNUL swaps the one character that jsonb refuses for U+FFFD. Its first
// pair steps over an escaped backslash, which may be followed by "u0000".
var replaceNUL = strings.NewReplacer(`\\`, `\\`, `\u0000`, "\ufffd")

// canonical rewrites JSON compactly, with sorted keys and numbers as they are.
// NUL, half a surrogate pair and invalid UTF-8 each become U+FFFD.
func canonical(raw []byte) ([]byte, error) {
	raw = trimBOM(raw)
	if tooDeep(raw) {
		return nil, fmt.Errorf("nested deeper than the limit of %d levels", MaxDepth)
	}
	if bytes.Contains(raw, []byte(`\u0000`)) {
		raw = []byte(replaceNUL.Replace(string(raw)))
	}
	out, err := jsontext.AppendFormat(make([]byte, 0, len(raw)), raw,
		jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(false), jsontext.PreserveRawStrings(false),
		jsontext.ReorderRawObjects(true))
	if err != nil {
		return nil, fmt.Errorf("not valid JSON: %s", clip(strings.TrimPrefix(err.Error(), "jsontext: ")))
	}
	return out, nil
}

// tooDeep comes before the sorting of keys, whose cost is size times depth.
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
