package sender

import (
	"net/url"
	"slices"
	"strings"
	"sync"

	"joorsync/internal/redact"
)

// redactor knows a destination's secrets. It does no work until some text is to be shown.
type redactor struct {
	mu     sync.Mutex
	fixed  []string
	tokens []string            // the last few, newest first
	built  func(string) string // nil after a secret is added
}

func (r *redactor) addStored(address *url.URL, secrets Secrets) {
	r.add(redact.KeysInPath(address)...)
	r.add(redact.KeysInQuery(address)...)
	for _, secret := range secrets.Signing {
		r.add(secret, strings.TrimPrefix(secret, signingPrefix))
	}
	for _, secret := range secrets.Named {
		r.add(secret)
	}
}

func (r *redactor) add(secrets ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.fixed, r.built = append(r.fixed, secrets...), nil
}

func (r *redactor) addToken(token string) {
	const kept = 128 // two for each request that can be under way
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tokens, r.built = append([]string{token}, r.tokens[:min(len(r.tokens), kept-1)]...), nil
}

func (r *redactor) remove(text string) string {
	r.mu.Lock()
	if r.built == nil {
		r.built = redact.Secrets(slices.Concat(r.fixed, r.tokens))
	}
	remove := r.built
	r.mu.Unlock()
	return remove(text)
}

// line also makes the text one short line.
func (r *redactor) line(text string) string {
	const mostBytes = 1000
	return redact.Line(r.remove(text), mostBytes)
}
