// Package sender makes the calls to one destination: it adds the address, the login and the
// signature to a request, and brings back the reply. What that means is for package destination.
package sender

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"joorsync/internal/destination"
)

// Secrets is what a destination keeps out of its definition.
type Secrets struct {
	URL     string            // if it is empty, the definition's is used
	Signing []string          // whsec_..., the current one first
	Named   map[string]string // those that auth names
}

// String keeps the secrets out of whatever prints them.
func (Secrets) String() string { return "a destination's secrets" }

// GoString keeps the secrets out of %#v.
func (s Secrets) GoString() string { return s.String() }

// Sender calls one destination. It is safe for concurrent use.
type Sender struct {
	definition *destination.Definition
	url        *url.URL
	signer     signer
	login      login
	secrets    *redactor
	redact     func(string) string // secrets.remove, made once
	transport  *http.Transport
	unusable   error // why it can only preview
}

// New makes no call. Its error names a secret that is missing or not valid.
func New(d *destination.Definition, secrets Secrets) (*Sender, error) {
	s := ForPreview(d, secrets)
	if s.unusable != nil {
		return nil, s.unusable
	}
	return s, nil
}

// ForPreview is New for a destination that may lack its URL or secrets. If it does, Send only says so.
func ForPreview(d *destination.Definition, secrets Secrets) *Sender {
	s := &Sender{definition: d, transport: newTransport(d), secrets: new(redactor)}
	s.redact = s.secrets.remove
	var urlErr, signerErr, loginErr error
	s.url, urlErr = parseURL(d, secrets)
	s.signer, signerErr = newSigner(secrets.Signing)
	s.secrets.addStored(s.url, secrets)
	s.login, loginErr = s.newLogin(secrets.Named)
	s.unusable = cmp.Or(urlErr, loginErr, signerErr)
	return s
}

// Close closes the connections that are idle.
func (s *Sender) Close() { s.transport.CloseIdleConnections() }

// Send makes a request, with id as its webhook-id, within the definition's timeout.
// It makes it a second time only if a token was refused, and then with a new one.
func (s *Sender) Send(ctx context.Context, id string, r destination.Request) destination.Reply {
	if s.unusable != nil {
		return destination.Reply{Failure: s.unusable.Error()}
	}
	ctx, cancel := context.WithTimeout(ctx, s.definition.Timeout)
	defer cancel()
	reply, credential := s.attempt(ctx, id, r)
	if reply.Status == http.StatusUnauthorized && s.login.tokens != nil {
		s.login.tokens.forget(credential)
		reply, _ = s.attempt(ctx, id, r)
	}
	reply.Redact = s.redact
	return reply
}

func (s *Sender) attempt(ctx context.Context, id string, r destination.Request) (_ destination.Reply, credential string) {
	credential, err := s.login.credential(ctx)
	if err != nil {
		return s.failedLogin(err), ""
	}
	target, err := join(s.url, r.Path)
	if err != nil {
		return destination.Reply{Failure: err.Error()}, credential
	}
	now := time.Now()
	request := &http.Request{Method: r.Method, URL: target, Header: s.headers(id, r, now, credential, s.signer.sign(id, now, r.Body))}
	if len(r.Body) > 0 {
		request.ContentLength = int64(len(r.Body))
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(r.Body)), nil }
		request.Body, _ = request.GetBody()
	}
	response, err := s.transport.RoundTrip(request.WithContext(ctx)) // unlike a Client, it follows no redirect
	if err != nil {
		return destination.Reply{Failure: "no answer: " + s.explain(err)}, credential
	}
	defer response.Body.Close()
	return s.read(response), credential
}

// explain words a failure of the network for a person, without secrets.
func (s *Sender) explain(err error) string {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	timeout, _ := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded), timeout != nil && timeout.Timeout():
		return fmt.Sprintf("the timeout of %s passed", s.definition.Timeout)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "the connection was closed"
	}
	return s.secrets.line(err.Error())
}
