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
	paging  Way
	tokens  *tokens
	ledger  Ledger
}

// New returns a client without calling JOOR. With a nil ledger it keeps no
// budget and records nothing, which suits a few calls made by hand.
func New(account config.Account, ledger Ledger) (*Client, error) {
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
	if ledger == nil {
		ledger = noLedger{}
	}
	return &Client{
		account: account, fields: fields, paging: Way(account.Get(config.ExportPaging)),
		tokens: &tokens{account: account}, ledger: ledger,
	}, nil
}

// Login makes sure that JOOR accepts the account's credentials.
func (c *Client) Login(ctx context.Context) error {
	_, err := c.tokens.get(ctx)
	return c.report(ctx, tokenCall, err)
}

// call is one request to the API.
type call struct {
	purpose Purpose
	post    bool
	needs   config.Feature
	base    config.Key // the setting that holds the URL
	path    string
	query   url.Values
	note    string // tells the call from others like it

	// link is a URL that JOOR gave, which is asked for as it is, in place of the
	// setting's. If it leads to another host, the call goes without the token.
	link *url.URL
}

func (c call) method() (method string, credits int) {
	if c.post {
		return http.MethodPost, WriteCredits
	}
	return http.MethodGet, ReadCredits
}

// String names the URL by its setting, as a URL can hold a secret.
func (c call) String() string {
	method, _ := c.method()
	name := method + " " + string(c.base)
	if c.path != "" {
		name += "/" + c.path
	}
	return name + c.note
}

// fetch makes a call whose reply is small, and lets judge read it.
func (c *Client) fetch(ctx context.Context, what call, judge func(body []byte) error) error {
	return c.stream(ctx, what, func(reply *http.Response) error {
		body, err := readReply(reply)
		if err != nil {
			return err
		}
		return judge(body)
	})
}

// stream makes a call and hands a 2xx reply to read.
func (c *Client) stream(ctx context.Context, what call, read func(*http.Response) error) error {
	return c.report(ctx, what.String(), c.try(ctx, what, read))
}

// try is stream for a caller that expects some failures. It must pass any other to report.
func (c *Client) try(ctx context.Context, what call, read func(*http.Response) error) error {
	reply, err := c.open(ctx, what)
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

// maxThrottles is how many windows one call waits out.
const maxThrottles = 3

// open sends the request, once more after a 401, and again after a 429.
func (c *Client) open(ctx context.Context, what call) (*http.Response, error) {
	req, atJOOR, err := c.newRequest(ctx, what)
	if err != nil {
		return nil, err
	}
	if !atJOOR {
		return send(req)
	}
	for renewed, throttles := false, 0; ; {
		if err := c.spend(ctx, what); err != nil {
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
			c.tokens.drop(token)
			renewed = true
		case reply.StatusCode == http.StatusTooManyRequests:
			throttles++
			if err := c.waitOut(ctx, what, reply, throttles > maxThrottles); err != nil {
				return nil, err
			}
		default:
			return reply, nil
		}
	}
}

func (c *Client) newRequest(ctx context.Context, what call) (req *http.Request, atJOOR bool, err error) {
	if err := c.account.Require(what.needs); err != nil {
		return nil, false, err
	}
	home, err := endpoint(c.account, what.base)
	if err != nil {
		return nil, false, err
	}
	target := what.link
	if target == nil {
		if target = home; what.path != "" {
			target = home.JoinPath(what.path)
		}
		query := target.Query()
		maps.Copy(query, what.query)
		query.Set("account", c.account.Get(config.AccountID))
		target.RawQuery = query.Encode()
	}
	method, _ := what.method()
	req, err = http.NewRequestWithContext(ctx, method, target.String(), nil)
	return req, sameOrigin(home, target), err
}

// report names, scrubs and records a failure. Other errors pass unchanged.
func (c *Client) report(ctx context.Context, name string, err error) error {
	failure, ok := errors.AsType[*Error](err)
	if !ok || failure.reported {
		return err
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err() // our doing, not JOOR's
	}
	if failure.Call == "" {
		failure.Call = name
	}
	c.secrets().scrub(failure)
	failure.reported = true
	if failure.IsOnlyAWait() {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	if unrecorded := c.ledger.Record(ctx, failure); unrecorded != nil {
		return fmt.Errorf("%w (not recorded: %w)", err, unrecorded)
	}
	return err
}

func (c *Client) secrets() secrets { return append(secretsOf(c.account), c.tokens.issued()...) }
