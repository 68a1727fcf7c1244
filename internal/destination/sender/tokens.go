package sender

import (
	"context"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
	"golang.org/x/sync/singleflight"

	"joorsync/internal/redact"
)

// tokens keeps an OAuth 2 access token. It never uses a refresh token, since it can always log in again.
type tokens struct {
	config  clientcredentials.Config
	client  *http.Client
	secrets *redactor

	current atomic.Pointer[token]
	fetches singleflight.Group
}

type token struct {
	credential string    // the value of the Authorization header
	renewAt    time.Time // zero if it lasts until it is refused
}

func (t *token) usable() bool {
	return t != nil && (t.renewAt.IsZero() || time.Now().Before(t.renewAt))
}

func (s *Sender) newTokens(named map[string]string) *tokens {
	auth := s.definition.Auth
	address, _ := url.Parse(auth.TokenURL) // Parse has checked it
	config := clientcredentials.Config{
		TokenURL: s.url.ResolveReference(address).String(), ClientID: auth.ClientID, ClientSecret: named[auth.Secret],
		AuthStyle: oauth2.AuthStyleInHeader, EndpointParams: url.Values{},
	}
	if auth.ClientInBody {
		config.AuthStyle = oauth2.AuthStyleInParams
	}
	if auth.Username != "" {
		config.EndpointParams = url.Values{"grant_type": {"password"}, "username": {auth.Username}, "password": {named[auth.PasswordSecret]}}
	}
	for name, value := range map[string]string{"scope": auth.Scope, "audience": auth.Audience} {
		if value != "" {
			config.EndpointParams.Set(name, value)
		}
	}
	s.secrets.add(basic(url.QueryEscape(config.ClientID), url.QueryEscape(config.ClientSecret))) // as the library sends them
	s.secrets.add(redact.KeysInQuery(address)...)
	return &tokens{config: config, secrets: s.secrets, client: &http.Client{
		Transport: s.transport, Timeout: s.definition.Timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// get returns the Authorization header. Callers that need a new token at the same time share one fetch.
func (t *tokens) get(ctx context.Context) (string, error) {
	if current := t.current.Load(); current.usable() {
		return current.credential, nil
	}
	select {
	case result := <-t.fetches.DoChan("", func() (any, error) { return t.fetch() }):
		return result.Val.(string), result.Err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// fetch has no caller's context, so that one who gives up does not fail the others.
func (t *tokens) fetch() (string, error) {
	if current := t.current.Load(); current.usable() { // another fetch has just ended
		return current.credential, nil
	}
	got, err := t.config.Token(context.WithValue(context.Background(), oauth2.HTTPClient, t.client))
	if err != nil {
		return "", err
	}
	t.secrets.addToken(got.AccessToken)
	fresh := &token{credential: bearer + got.AccessToken}
	if life := time.Until(got.Expiry); life > 0 {
		fresh.renewAt = got.Expiry.Add(-min(life/10, time.Minute))
	}
	t.current.Store(fresh)
	return fresh.credential, nil
}

// forget drops a token that was refused, unless another caller has already replaced it.
func (t *tokens) forget(credential string) {
	if current := t.current.Load(); current != nil && current.credential == credential {
		t.current.CompareAndSwap(current, nil)
	}
}
