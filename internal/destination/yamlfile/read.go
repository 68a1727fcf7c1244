// Package yamlfile reads a YAML file that a person wrote. Every mistake is reported with its line,
// and no value is ever quoted, since it may be a secret that was typed in the wrong place.
package yamlfile

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// MostBytes is the size of the largest file.
const MostBytes = 64 << 10

// Read returns the file's only document. An empty file is a mapping without keys.
func Read(text string) (Value, error) {
	if len(text) > MostBytes {
		return Value{}, fmt.Errorf("the file is larger than %d KiB", MostBytes>>10)
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff"))
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if !utf8.ValidString(line) || strings.ContainsFunc(line, isControl) {
			return Value{}, mistake(i+1, "this is not plain text: save the file as UTF-8, without control characters")
		}
	}
	documents, err := decode(text)
	switch {
	case err != nil:
		return Value{}, syntaxMistake(lines, err)
	case len(documents) > 1:
		return Value{}, mistake(documents[1].Line, "a second document begins here, and the file may have only one")
	case len(documents) == 0 || documents[0].Content[0].Tag == "!!null":
		return Value{node: &yaml.Node{Kind: yaml.MappingNode}}, nil
	}
	root := documents[0].Content[0]
	return Value{node: root, line: root.Line, lines: lines}, nil
}

// isControl also covers the characters that YAML counts as the end of a line, and editors do not.
func isControl(r rune) bool {
	return r != '\t' && unicode.IsControl(r) || r == '\u2028' || r == '\u2029'
}

func decode(text string) (documents []*yaml.Node, _ error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		document := new(yaml.Node)
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
}

var libraryError = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// syntaxMistake finds the line itself, since the library often gives that of the enclosing block, or none.
// It is the first line with which the file fails in the same way.
func syntaxMistake(lines []string, err error) error {
	problemOf := func(err error) string { return libraryError.ReplaceAllString(err.Error(), "") }
	problem, line := problemOf(err), 1
	if match := libraryError.FindStringSubmatch(err.Error()); match != nil {
		given, _ := strconv.Atoi(match[1])
		line = min(max(1, given), len(lines))
	}
	const mostLinesTried = 500
	for n := line; n <= min(len(lines), line+mostLinesTried); n++ {
		if _, err := decode(strings.Join(lines[:n], "\n")); err != nil && problemOf(err) == problem {
			line = n
			break
		}
	}
	switch {
	case strings.HasPrefix(strings.TrimLeft(lines[line-1], " "), "\t"):
		return mistake(line, "it is indented with a tab: use spaces")
	case strings.Contains(problem, "anchor"): // the library quotes the value
		return mistake(line, "a value that begins with * or & needs quotes")
	}
	return mistake(line, "this is not valid YAML ("+problem+"): check the indentation, and write a program on the lines below a |")
}

func mistake(line int, text string) error { return fmt.Errorf("line %d: %s", line, text) }
