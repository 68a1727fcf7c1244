package destination

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"joorsync/internal/destination/jq"
)

var headerName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")

// transportHeaders say where a request goes, or how it and its reply are framed.
var transportHeaders = []string{
	"accept-encoding", "connection", "content-encoding", "content-length", "expect", "host", "keep-alive",
	"te", "trailer", "transfer-encoding", "upgrade",
}

func checkHeaderName(name string) error {
	lower := strings.ToLower(name)
	if !headerName.MatchString(name) {
		return errors.New("it is not a valid name for a header")
	}
	if slices.Contains(transportHeaders, lower) || strings.HasPrefix(lower, "webhook-") || strings.HasPrefix(lower, "proxy-") {
		return errors.New("only joorsync may set that header")
	}
	return nil
}

// CheckHeaderValue refuses text that cannot be sent in a header. The error never quotes it.
func CheckHeaderValue(text string) error {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return errors.New("its value has a line break or another control character")
	}
	return nil
}

func (d *Definition) headersOf(value any) (map[string]string, error) {
	given, ok := value.(map[string]any)
	if !ok && value != nil {
		return nil, fmt.Errorf("headers must be an object, and is %s", jq.Kind(value))
	}
	headers := make(map[string]string, len(given))
	for name, value := range given {
		text, err := scalarText(value)
		if err != nil {
			return nil, fmt.Errorf("header %q %w", name, err)
		}
		name = http.CanonicalHeaderKey(name)
		if _, repeated := headers[name]; repeated {
			return nil, fmt.Errorf("header %q is given twice", name)
		}
		if name == "Authorization" || strings.EqualFold(name, d.Auth.Header) && name != "" {
			return nil, fmt.Errorf("header %q: only auth may set it", name)
		}
		if err := errors.Join(checkHeaderName(name), CheckHeaderValue(text)); err != nil {
			return nil, fmt.Errorf("header %q: %w", name, err)
		}
		headers[name] = text
	}
	return headers, nil
}
