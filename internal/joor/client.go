package joor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"time"

	"joorsync/internal/config"
)

// Client calls JOOR for one account. It is safe for concurrent use.
//
// When credits run out, a call waits for them if its context's deadline
// allows. Otherwise, and always for an export, it fails at once as Throttled.
type Client struct {
	account config.Account
	fields  Fields
	paging  Paging
	tokens  *tokenCache
	shared  SharedState
}

// New returns a client without calling JOOR. With nil for the shared state, it keeps no credit
// budget and records no failures, which suits a few calls made by hand.
func New(account config.Account, shared SharedState) (*Client, error) {
	if err := account.Require(config.API); err != nil {
		return nil, err
	}
	for _, key := range []config.Key{config.JoorEnv, config.ExportPaging} {
		if value := account.Get(key); value != "" {
			if err := CheckValue(key, value); err != nil {
				return nil, err
			}
		}
	}
	fields, err := FieldsOf(account)
	if err != nil {
		return nil, err
	}
	if shared == nil {
		shared = noSharedState{}
	}
	return &Client{
		account: account, fields: fields, paging: Paging(account.Get(config.ExportPaging)),
		tokens: &tokenCache{account: account}, shared: shared,
	}, nil
}

// Fields returns the account's names for what is in JOOR's replies.
func (c *Client) Fields() Fields { return c.fields }

// Login makes sure that JOOR accepts the account's credentials.
func (c *Client) Login(ctx context.Context) error {
	_, err := c.tokens.get(ctx)
	return c.report(ctx, tokenCall, err)
}

// apiCall is one request to the API.
type apiCall struct {
	purpose Purpose
	post    bool
	feature config.Feature
	urlKey  config.Key // the setting that holds the URL
	path    string
	query   url.Values
	detail  string // added to the call's name in errors, such as ", page 3"

	// link is a URL from one of JOOR's replies. If set, it is requested unchanged instead of the
	// setting's URL. If it leads to another host, the token is not sent.
	link *url.URL
}

func (c apiCall) method() (method string, credits int) {
	if c.post {
		return http.MethodPost, WriteCredits
	}
	return http.MethodGet, ReadCredits
}

// String names the call by its setting, because the URL may hold a secret.
func (c apiCall) String() string {
	method, _ := c.method()
	name := method + " " + string(c.urlKey)
	if c.path != "" {
		name += "/" + c.path
	}
	return name + c.detail
}

// fetch makes a call whose reply is small, and returns what parse makes of the
// body. If parse fails, its result is returned along with the error.
func fetch[T any](ctx context.Context, c *Client, call apiCall, parse func(body []byte) (T, error)) (result T, err error) {
	err = c.stream(ctx, call, func(reply *http.Response) error {
		body, err := readReply(reply)
		if err == nil {
			result, err = parse(body)
		}
		return err
	})
	return result, err
}

// stream makes a call and hands a 2xx reply to read.
func (c *Client) stream(ctx context.Context, call apiCall, read func(*http.Response) error) error {
	return c.report(ctx, call.String(), c.streamUnreported(ctx, call, read))
}

// streamUnreported is stream without the call to report, for a caller that expects some failures.
// The caller must pass the unexpected ones to report.
func (c *Client) streamUnreported(ctx context.Context, call apiCall, read func(*http.Response) error) error {
	reply, err := c.open(ctx, call)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode/100 == 2 {
		err = read(reply)
	} else {
		_, err = readReply(reply)
	}
	if failure, ok := errors.AsType[*Error](err); ok && failure.Call == "" {
		failure.Status, failure.RetryAfter = reply.StatusCode, retryAfter(reply.Header)
	}
	return err
}

// maxThrottles is how many times one call waits after a 429 before it gives up.
const maxThrottles = 3

// open sends the request. It retries once with a new token after a 401, and waits and retries
// after a 429.
func (c *Client) open(ctx context.Context, call apiCall) (*http.Response, error) {
	req, onJOORHost, err := c.newRequest(ctx, call)
	if err != nil {
		return nil, err
	}
	if !onJOORHost {
		return send(req)
	}
	renewed, throttles := false, 0
	for {
		if err := c.spend(ctx, call); err != nil {
			return nil, err
		}
		token, err := c.tokens.get(ctx)
		if err != nil {
			return nil, err
		}
		attempt := req.Clone(ctx)
		attempt.Header.Set("Authorization", "Bearer "+token)
		attempt.Header.Set("Content-Type", "application/json") // JOOR asks for it on every call
		reply, err := send(attempt)
		switch {
		case err != nil:
			return nil, err
		case reply.StatusCode == http.StatusUnauthorized && !renewed:
			_ = reply.Body.Close()
			c.tokens.discard(token)
			renewed = true
		case reply.StatusCode == http.StatusTooManyRequests:
			throttles++
			if err := c.waitAfter429(ctx, call, reply, throttles > maxThrottles); err != nil {
				return nil, err
			}
		default:
			return reply, nil
		}
	}
}

func (c *Client) newRequest(ctx context.Context, call apiCall) (req *http.Request, onJOORHost bool, err error) {
	if err := c.account.Require(call.feature); err != nil {
		return nil, false, err
	}
	configured, err := endpoint(c.account, call.urlKey)
	if err != nil {
		return nil, false, err
	}
	target := call.link
	if target == nil {
		target = configured
		if call.path != "" {
			target = configured.JoinPath(call.path)
		}
		query := target.Query()
		maps.Copy(query, call.query)
		query.Set("account", c.account.Get(config.AccountID))
		target.RawQuery = query.Encode()
	}
	method, _ := call.method()
	req, err = http.NewRequestWithContext(ctx, method, target.String(), nil)
	return req, sameOrigin(configured, target), err
}

// report adds the call's name to an *Error, removes secrets from it and records it, once. Other
// errors are returned unchanged.
func (c *Client) report(ctx context.Context, name string, err error) error {
	failure, ok := errors.AsType[*Error](err)
	if !ok || failure.reported {
		return err
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err() // we cancelled the call, so JOOR did not fail
	}
	if failure.Call == "" {
		failure.Call = name
	}
	c.secrets().scrub(failure)
	failure.reported = true
	if failure.IsWait() {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	if recordErr := c.shared.Record(ctx, failure); recordErr != nil {
		return fmt.Errorf("%w (not recorded: %w)", err, recordErr)
	}
	return err
}

func (c *Client) secrets() secrets { return append(secretsOf(c.account), c.tokens.recentTokens()...) }
