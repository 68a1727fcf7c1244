package manage

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"

	"joorsync/internal/accounts"
	"joorsync/internal/destination"
	"joorsync/internal/redact"
	"joorsync/internal/store/destinations"
)

// DefinitionError is a mistake in a definition that was given. The caller knows where that came from.
type DefinitionError struct{ error }

func (e DefinitionError) Unwrap() error { return e.error }

// parse reads a definition that was given, and returns the text to store. That is not
// encrypted, and is shown to people, so a url that may hold a secret is taken out of it.
func parse(text string) (_ *destination.Definition, toStore string, _ error) {
	definition, err := destination.Parse(text)
	if err != nil {
		return nil, "", DefinitionError{err}
	}
	if !mayHoldSecret(definition.URL) {
		return definition, text, nil
	}
	line := regexp.MustCompile(`(?m)^url:[ \t]+["']?` + regexp.QuoteMeta(definition.URL) + `[^\r\n]*`)
	text = line.ReplaceAllLiteralString(text, "# url is stored encrypted")
	if without, err := destination.Parse(text); err != nil || without.URL != "" {
		return nil, "", DefinitionError{errors.New("its url may hold a secret, and so is stored apart: write url: and the URL on a line of its own")}
	}
	return definition, text, nil
}

func mayHoldSecret(address string) bool {
	u, err := url.Parse(address)
	return err != nil || redact.KeysInPath(u) != nil || redact.KeysInQuery(u) != nil
}

// definitionOf reads the definition that a destination has.
func definitionOf(d destinations.Destination) (*destination.Definition, error) {
	definition, err := destination.Parse(d.Definition)
	if err != nil {
		return nil, fmt.Errorf("this version of joorsync cannot read the definition of destination %s: give it another with joorsync destination update --file: %w", d.Name, err)
	}
	return definition, nil
}

// givenOrStored is parse, or the destination's own definition if none is given.
func givenOrStored(given *string, d destinations.Destination) (_ *destination.Definition, toStore string, _ error) {
	if given != nil {
		return parse(*given)
	}
	definition, err := definitionOf(d)
	return definition, d.Definition, err
}

// chooseURL returns the URL that was given or else the definition's, which may be empty too.
func chooseURL(given string, definition *destination.Definition) (string, error) {
	if given == "" {
		return definition.URL, nil
	}
	if err := cmp.Or(accounts.CheckLine(destination.URLKey, given), destination.CheckURL(given)); err != nil {
		return "", err
	}
	if definition.URL != "" && definition.URL != given {
		return "", errors.New("the definition has another url: change it there, or take that line out, and give the file with --file")
	}
	return given, nil
}
