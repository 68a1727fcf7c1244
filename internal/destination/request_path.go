package destination

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"joorsync/internal/destination/jq"
)

const writePathAsList = `write the path as a list of segments, such as ["products", .data.product_id], so that each one is escaped`

// checkPaths refuses a path that is put together as a string, and notes those that are constants.
func (d *Definition) checkPaths(request *jq.Program) error {
	if offset, found := request.BuildsString("path"); found {
		return &jq.Mistake{Offset: offset, Text: writePathAsList}
	}
	d.constantPaths = request.Constants("path")
	return nil
}

// targetOf returns the escaped path and query of a mapping's output.
func (d *Definition) targetOf(fields map[string]any) (string, error) {
	path, err := d.pathOf(fields["path"])
	if err != nil {
		return "", err
	}
	if slash, ok := fields["trailing_slash"].(bool); !ok && fields["trailing_slash"] != nil {
		return "", errors.New("trailing_slash must be true or false")
	} else if slash {
		path = strings.TrimSuffix(path, "/") + "/"
	}
	query, err := queryOf(fields["query"])
	if query != "" {
		path += "?" + query
	}
	return path, err
}

func (d *Definition) pathOf(value any) (string, error) {
	switch value := value.(type) {
	case nil:
		return "", nil
	case []any:
		return joinSegments(value)
	case string:
		if slices.Contains(d.constantPaths, value) {
			return constantPath(value)
		}
	}
	return "", errors.New(writePathAsList)
}

// joinSegments refuses the segments that would name another resource, even when escaped.
func joinSegments(segments []any) (string, error) {
	var path strings.Builder
	for i, segment := range segments {
		text, ok := jq.Text(segment)
		if !ok {
			return "", fmt.Errorf("segment %d of the path is %s, and must be a string or a number", i+1, jq.Kind(segment))
		}
		if text == "" || text == "." || text == ".." {
			return "", fmt.Errorf("segment %d of the path is %q, which would lead somewhere else", i+1, text)
		}
		path.WriteString("/" + url.PathEscape(text))
	}
	return path.String(), nil
}

// constantPath reads a path as it would be written in a URL.
func constantPath(text string) (string, error) {
	if strings.ContainsAny(text, "?#") || strings.Contains(text, "//") {
		return "", errors.New("path is only what follows the destination's URL, without a host: put parameters in query")
	}
	var segments []any
	for escaped := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '/' }) {
		segment, err := url.PathUnescape(escaped)
		if err != nil {
			return "", fmt.Errorf("path: %w", err)
		}
		segments = append(segments, segment)
	}
	path, err := joinSegments(segments)
	if strings.HasSuffix(text, "/") {
		path += "/"
	}
	return path, err
}

// queryOf repeats a parameter whose value is a list.
func queryOf(value any) (string, error) {
	parameters, ok := value.(map[string]any)
	if !ok && value != nil {
		return "", fmt.Errorf("query must be an object, and is %s", jq.Kind(value))
	}
	query := url.Values{}
	for name, value := range parameters {
		values, isList := value.([]any)
		if !isList {
			values = []any{value}
		}
		for _, value := range values {
			text, err := scalarText(value)
			if err != nil {
				return "", fmt.Errorf("query: %q %w", name, err)
			}
			query.Add(name, text)
		}
	}
	return query.Encode(), nil
}

func scalarText(value any) (string, error) {
	if _, ok := value.(bool); ok {
		return string(jq.Encode(value)), nil
	}
	if text, ok := jq.Text(value); ok {
		return text, nil
	}
	return "", fmt.Errorf("is %s, and must be a string, a number or a boolean", jq.Kind(value))
}
