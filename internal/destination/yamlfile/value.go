package yamlfile

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Value is a value in a file.
type Value struct {
	node  *yaml.Node
	key   string   // the keys that lead to it, such as "auth.basic"
	line  int      // of its key
	lines []string // the whole file
}

// Reader checks a value and stores it.
type Reader func(Value) error

// Readers has a Reader for each key that a mapping may have.
type Readers map[string]Reader

// Mistake returns an error such as "line 3: batch must be a number", given its last words.
func (v Value) Mistake(text string) error { return mistake(v.line, strings.TrimSpace(v.key+" "+text)) }

// MistakeAt returns an error with the line of one byte of the value's text.
func (v Value) MistakeAt(offset int, text string) error {
	// YAML removes indentation and may fold lines, so count only what is not white space.
	visible := func(text string) int { return len(strings.Join(strings.Fields(text), "")) }
	left := min(visible(v.node.Value[:min(offset, len(v.node.Value))]), visible(v.node.Value)-1)
	line := v.node.Line
	if v.node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0 {
		left -= visible(string([]rune(v.lines[line-1])[v.node.Column-1:]))
	}
	for ; left >= 0 && line < len(v.lines); line++ {
		left -= visible(v.lines[line])
	}
	return mistake(line, v.key+": "+text)
}

// Text returns a single value as it was written. It is empty for null, a list or a mapping.
func (v Value) Text() string {
	if v.node.Kind != yaml.ScalarNode || v.node.Tag == "!!null" {
		return ""
	}
	return v.node.Value
}

// Has reports whether a mapping has a key.
func (v Value) Has(key string) bool {
	for pair := range slices.Chunk(v.node.Content, 2) {
		if pair[0].Value == key {
			return true
		}
	}
	return false
}

// Fields reads a mapping, and refuses a key that is unknown, repeated, or required and missing.
func (v Value) Fields(readers Readers, required ...string) error {
	known := slices.Sorted(maps.Keys(readers))
	if v.node.Kind != yaml.MappingNode {
		return v.Mistake(`must be lines of "key: value", with keys out of ` + strings.Join(known, ", "))
	}
	seen := map[string]int{}
	for pair := range slices.Chunk(v.node.Content, 2) {
		name, line := pair[0].Value, pair[0].Line
		field := Value{node: resolve(pair[1]), key: strings.TrimPrefix(v.key+"."+name, "."), line: line, lines: v.lines}
		switch {
		case readers[name] == nil:
			return mistake(line, Unknown("key", name, known))
		case seen[name] != 0:
			return field.Mistake(fmt.Sprintf("is already on line %d", seen[name]))
		case field.node.Style&yaml.TaggedStyle != 0:
			return field.Mistake("begins with !, and so needs quotes")
		}
		seen[name] = line
		if err := readers[name](field); err != nil {
			return err
		}
	}
	for _, name := range required {
		if seen[name] == 0 {
			return v.Mistake("needs " + name)
		}
	}
	return nil
}

// List reads a list of one or more different texts, each of which is valid. rule is the mistake otherwise.
func (v Value) List(rule string, valid func(string) bool) (texts []string, _ error) {
	if v.node.Kind != yaml.SequenceNode || len(v.node.Content) == 0 {
		return nil, v.Mistake(rule)
	}
	for _, node := range v.node.Content {
		entry := Value{node: resolve(node), key: v.key, line: node.Line}
		if entry.Text() == "" || !valid(entry.Text()) {
			return nil, entry.Mistake(rule)
		}
		if slices.Contains(texts, entry.Text()) {
			return nil, entry.Mistake("has the same entry twice")
		}
		texts = append(texts, entry.Text())
	}
	return texts, nil
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// Text reads a single value that is not empty. check may be nil, and its error must not quote the value.
func Text(into *string, check func(string) error) Reader {
	return func(v Value) error {
		if *into = v.Text(); *into == "" {
			return v.Mistake("must be text")
		}
		if check != nil {
			if err := check(*into); err != nil {
				return mistake(v.line, v.key+": "+err.Error())
			}
		}
		return nil
	}
}

// Number reads a whole number within bounds.
func Number(into *int, least, most int) Reader {
	return func(v Value) (err error) {
		if *into, err = strconv.Atoi(v.Text()); err != nil || *into < least || *into > most {
			return v.Mistake(fmt.Sprintf("must be a whole number from %d to %d", least, most))
		}
		return nil
	}
}

// Either reads one of two words, which stand for false and true.
func Either(into *bool, no, yes string) Reader {
	return func(v Value) error {
		if *into = strings.EqualFold(v.Text(), yes); !*into && !strings.EqualFold(v.Text(), no) {
			return v.Mistake("must be " + no + " or " + yes)
		}
		return nil
	}
}
