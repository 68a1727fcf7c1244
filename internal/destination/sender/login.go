package sender

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"

	"golang.org/x/oauth2"

	"joorsync/internal/destination"
)

const (
	authorization = "Authorization"
	bearer        = "Bearer "
)

// login is the header that lets a request in. Its value is fixed, or comes from tokens.
type login struct {
	header string // empty without auth
	prefix string // the part of the value that is no secret
	secret string
	tokens *tokens
}

func missing(secret string) error {
	return fmt.Errorf("the destination's secret %s is not set", secret)
}

// newLogin returns the header's name even with an error, so that a preview can show it.
func (s *Sender) newLogin(named map[string]string) (l login, _ error) {
	auth := s.definition.Auth
	switch auth.Kind {
	case destination.BearerAuth:
		l = login{header: authorization, prefix: bearer, secret: named[auth.Secret]}
	case destination.HeaderAuth:
		l = login{header: http.CanonicalHeaderKey(auth.Header), prefix: auth.Prefix, secret: named[auth.Secret]}
	case destination.BasicAuth:
		l = login{header: authorization, prefix: "Basic ", secret: basic(auth.Username, named[auth.PasswordSecret])}
		s.secrets.add(l.secret)
	case destination.OAuth2:
		l = login{header: authorization, prefix: bearer, tokens: s.newTokens(named)}
	}
	for _, name := range s.definition.SecretNames() {
		if named[name] == "" {
			return l, missing(name)
		}
	}
	if err := destination.CheckHeaderValue(l.secret); err != nil {
		return l, fmt.Errorf("the destination's secret %s cannot be sent: %w", auth.Secret, err)
	}
	return l, nil
}

func basic(username, password string) string {
	return base64.StdEncoding.EncodeToString([]byte(username + ":" + password))
}

// credential returns the header's value.
func (l login) credential(ctx context.Context) (string, error) {
	if l.tokens != nil {
		return l.tokens.get(ctx)
	}
	return l.prefix + l.secret, nil
}

// failedLogin has no status, since the destination itself was not asked. It keeps the token endpoint's
// words, and its headers for their Retry-After.
func (s *Sender) failedLogin(err error) destination.Reply {
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return destination.Reply{Failure: "no login: " + s.explain(err)}
	}
	answer := destination.Reply{Status: refusal.Response.StatusCode, Body: refusal.Body, Redact: s.redact}
	return destination.Reply{
		Header:  refusal.Response.Header,
		Failure: "no login: token_url answered " + s.secrets.line(answer.String()),
	}
}
