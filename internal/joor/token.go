package joor

import (
	"bytes"
	"context"
	"mime/multipart"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/singleflight"

	"joorsync/internal/config"
)

const (
	tokenCall    = "POST to the token endpoint"
	tokenTimeout = 30 * time.Second
)

// tokenCache holds an account's access token. It renews the token with the password grant, the
// only grant that JOOR documents. x/oauth2 cannot send JOOR's multipart form.
type tokenCache struct {
	account config.Account
	flight  singleflight.Group

	mu      sync.Mutex
	current string
	renewAt time.Time // zero if JOOR gave no lifetime: then only a 401 renews
	recent  secrets   // the last few tokens, to redact if a reply echoes one
}

// get returns a valid token. Concurrent callers share one request for a new one.
func (t *tokenCache) get(ctx context.Context) (string, error) {
	result := t.flight.DoChan("", func() (any, error) {
		if token := t.cached(); token != "" {
			return token, nil
		}
		// Other callers share this request, so the first must not be able to cancel it.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tokenTimeout)
		defer cancel()
		granted, err := t.request(ctx)
		if err != nil {
			return "", err
		}
		t.store(granted)
		return granted.AccessToken, nil
	})
	select {
	case r := <-result:
		token, _ := r.Val.(string)
		if shared, ok := r.Err.(*Error); ok { //nolint:errorlint // request does not wrap
			failure := *shared
			failure.Call, failure.Entries = tokenCall, slices.Clone(shared.Entries)
			return "", &failure
		}
		return token, r.Err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (t *tokenCache) cached() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.renewAt.IsZero() && time.Now().After(t.renewAt) {
		return ""
	}
	return t.current
}

func (t *tokenCache) store(granted tokenReply) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.current, t.renewAt = granted.AccessToken, time.Time{}
	if life := time.Duration(float64(granted.ExpiresIn) * float64(time.Second)); life > 0 {
		t.renewAt = time.Now().Add(life - min(life/10, time.Minute))
	}
	t.recent = append(secrets{t.current}, t.recent[:min(len(t.recent), 3)]...)
}

// discard forgets a token that JOOR refused, unless it has been replaced already.
func (t *tokenCache) discard(token string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.current == token {
		t.current = ""
	}
}

func (t *tokenCache) recentTokens() secrets {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.recent
}

func (t *tokenCache) request(ctx context.Context) (tokenReply, error) {
	target, err := endpoint(t.account, config.TokenURL)
	if err != nil {
		return tokenReply{}, err
	}
	form, contentType := grantForm(t.account)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), form)
	if err != nil {
		return tokenReply{}, err
	}
	req.Header.Set("Content-Type", contentType)
	reply, err := send(req)
	if err != nil {
		return tokenReply{}, err
	}
	defer reply.Body.Close()
	body, err := readReply(reply)
	if err != nil {
		return tokenReply{}, err
	}
	var granted tokenReply
	if json.Unmarshal(body, &granted, lenient) != nil ||
		granted.AccessToken == "" || strings.ContainsFunc(granted.AccessToken, unicode.IsControl) {
		// The body is not quoted: it may hold a token under another name.
		return tokenReply{}, &Error{
			Kind: Unexpected, Status: reply.StatusCode,
			Cause: "the reply is not JSON with access_token as text and expires_in as a number (check JOOR_TOKEN_URL)",
		}
	}
	return granted, nil
}

func grantForm(account config.Account) (body *bytes.Buffer, contentType string) {
	body = new(bytes.Buffer)
	form := multipart.NewWriter(body)
	for _, field := range [][2]string{
		{"grant_type", "password"},
		{"client_id", account.Get(config.ClientID)},
		{"client_secret", account.Get(config.ClientSecret)},
		{"username", account.Get(config.Username)},
		{"password", account.Get(config.Password)},
	} {
		_ = form.WriteField(field[0], field[1]) // a Buffer does not fail
	}
	_ = form.Close()
	return body, form.FormDataContentType()
}
