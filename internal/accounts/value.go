package accounts

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"joorsync/internal/config"
	"joorsync/internal/joor"
	"joorsync/internal/joor/signature"
)

// MaxValue is the most bytes that a stored value may have.
const MaxValue = 16 << 10

// ParseKey finds a key in config.Catalog. Its error does not quote the text,
// which may be a secret typed in the wrong place.
func ParseKey(text string) (config.Key, error) {
	if entry, found := findKey(text); found {
		return entry.Key, nil
	}
	var keys []string
	for _, entry := range config.Catalog {
		keys = append(keys, string(entry.Key))
	}
	return "", errors.New("that is not a key that can be stored; give one of these, and its value on standard input:\n  " + strings.Join(keys, "\n  "))
}

// findKey ignores case.
func findKey(name string) (config.Entry, bool) {
	for _, entry := range config.Catalog {
		if strings.EqualFold(name, string(entry.Key)) {
			return entry, true
		}
	}
	return config.Entry{}, false
}

// ReadValue reads a value from a pipe or a file. Surrounding space is dropped, as for the environment.
func ReadValue(r io.Reader) (string, error) {
	text, err := ReadText(r, MaxValue)
	if err != nil {
		return "", fmt.Errorf("read the value: %w", err)
	}
	return strings.TrimSpace(text), nil
}

// ReadText reads up to limit bytes of UTF-8, or of the encoding that a byte order mark names.
func ReadText(r io.Reader, limit int) (string, error) {
	decoded := transform.NewReader(r, textunicode.BOMOverride(textunicode.UTF8.NewDecoder()))
	text, err := io.ReadAll(io.LimitReader(decoded, int64(limit)+1))
	if len(text) > limit {
		return "", fmt.Errorf("it is longer than the limit of %d KiB", limit>>10)
	}
	return string(text), err
}

// CheckValue refuses a value that is clearly a mistake.
func CheckValue(key config.Key, value string) error {
	if value == "" {
		return fmt.Errorf("%s: the value is empty: give it on standard input, or use joorsync secret unset", key)
	}
	if err := CheckLine(string(key), value); err != nil {
		return err
	}
	return errors.Join(joor.CheckValue(key, value), signature.CheckValue(key, value))
}

// CheckLine refuses a value that is not one line of text, whatever its key. The error never quotes the value.
func CheckLine(key, value string) error {
	switch {
	case len(value) > MaxValue:
		return fmt.Errorf("%s: the value is longer than the limit of %d KiB", key, MaxValue>>10)
	case strings.ContainsRune(value, utf8.RuneError) || strings.ContainsRune(value, 0):
		return fmt.Errorf("%s: the value is not UTF-8 text, or UTF-16 with a byte order mark: save it as UTF-8", key)
	case strings.ContainsFunc(value, unicode.IsControl):
		return fmt.Errorf("%s: the value has several lines or a control character: give the value alone, on one line", key)
	case strings.HasPrefix(value, key+"="):
		return fmt.Errorf("%s: the value starts with %[1]s=: give only what follows", key)
	}
	return nil
}
