package joor

import (
	"net/url"

	"joorsync/internal/config"
	"joorsync/internal/redact"
)

const maxQuote = 500 // bytes of JOOR's text in one field of an Error

// secrets is a list of values that must not leave this package.
type secrets []string

// secretsOf gathers an account's secrets, and the long query values of its
// URLs, which may be keys.
func secretsOf(account config.Account) secrets {
	var found secrets
	for _, entry := range config.Catalog {
		value := account.Get(entry.Key)
		if entry.Secret {
			found = append(found, value)
		} else if u, err := url.Parse(value); err == nil {
			found = append(found, redact.KeysInQuery(u)...)
		}
	}
	return found
}

// scrubber returns a function that makes text from outside safe to log, store and print: without
// secrets, on one line, and short.
func (s secrets) scrubber() func(string) string {
	remove := redact.Secrets(s)
	return func(text string) string {
		text = text[:min(len(text), headSize)] // far more than maxQuote, so a secret cut in two is dropped below
		return redact.Line(remove(text), maxQuote)
	}
}

// scrub cleans every text of an error, in place.
func (s secrets) scrub(e *Error) {
	clean := s.scrubber()
	e.Cause, e.Quote = clean(e.Cause), clean(e.Quote)
	for i, entry := range e.Entries {
		e.Entries[i] = ErrorEntry{clean(entry.Code), clean(entry.Field), clean(entry.Message), clean(entry.Details)}
	}
}
