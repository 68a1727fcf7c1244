package signature

import (
	"crypto/hmac"
	"fmt"
	"hash"
	"io"
	"net/http"
	"time"

	"joorsync/internal/config"
)

// ErrMismatch means that no secret gives the request's signature.
var ErrMismatch = fmt.Errorf("the signature does not match: check %s and %s, or run joorsync signature detect",
	config.WebhookSecret, config.SignedContent)

// Body is the raw bytes of a request, in memory or in a file.
type Body interface {
	// CopyTo writes the whole body. It may be called more than once.
	CopyTo(w io.Writer) error
}

// Bytes is a Body in memory.
type Bytes []byte

// CopyTo implements Body.
func (b Bytes) CopyTo(w io.Writer) error {
	_, err := w.Write(b)
	return err
}

// Claim is what a request's headers say. Trust none of it until Verify succeeds.
type Claim struct {
	ID string // the delivery ID, or "" if no header carries one

	scheme    *Scheme
	digests   []digest
	timestamp string // as it was sent, and so as it was signed
	signedAt  time.Time
}

// Read takes the claim from a request's headers. An error names the header that
// is missing or malformed, and repeats nothing that the sender wrote.
func (s *Scheme) Read(h http.Header) (Claim, error) {
	c := Claim{scheme: s, ID: h.Get(s.idHeader), digests: digests(h[s.signatureHeader])}
	switch {
	case h[s.signatureHeader] == nil:
		return c, missingHeader(s.signatureHeader, config.SignatureHeader)
	case c.digests == nil:
		return c, fmt.Errorf("the %s header holds no HMAC-SHA256 signature in hex or base64", s.signatureHeader)
	case c.ID == "" && s.signsID && s.idHeader != "":
		return c, missingHeader(s.idHeader, config.DeliveryIDHeader)
	}
	switch s.timestampHeader {
	case "":
		return c, nil
	case s.signatureHeader:
		c.timestamp = labelledTimestamp(h[s.signatureHeader])
	default:
		if h[s.timestampHeader] == nil {
			return c, missingHeader(s.timestampHeader, config.TimestampHeader)
		}
		c.timestamp = h.Get(s.timestampHeader)
	}
	signedAt, ok := parseTimestamp(c.timestamp)
	if !ok {
		return c, fmt.Errorf("the %s header holds no timestamp in Unix seconds, milliseconds or RFC 3339", s.timestampHeader)
	}
	c.signedAt = signedAt
	return c, nil
}

func missingHeader(name string, setting config.Key) error {
	return fmt.Errorf("the request has no %s header, which %s names", name, setting)
}

// Verify returns the secret that signed the body, comparing in constant time. The error is
// ErrMismatch, or an error from reading the body.
func (c *Claim) Verify(body Body) (Secret, error) {
	signer, err := c.signer(body)
	return signer.secret, err
}

func (c *Claim) signer(body Body) (key, error) {
	for _, k := range c.scheme.keys {
		sum, err := c.sum(k, body)
		if err != nil {
			return key{}, err
		}
		for i := range c.digests {
			if hmac.Equal(sum, c.digests[i][:]) {
				return k, nil
			}
		}
	}
	return key{}, ErrMismatch
}

func (c *Claim) sum(key key, body Body) ([]byte, error) {
	mac, _ := key.macs.Get().(hash.Hash)
	defer key.macs.Put(mac)
	mac.Reset()
	text := make([]byte, 0, 64)
	for _, part := range c.scheme.content {
		switch part {
		case bodyField:
			mac.Write(text)
			text = text[:0]
			if err := body.CopyTo(mac); err != nil {
				return nil, err
			}
		case timestampField:
			text = append(text, c.timestamp...)
		case idField:
			text = append(text, c.ID...)
		default:
			text = append(text, part...)
		}
	}
	mac.Write(text)
	return mac.Sum(text[:0]), nil
}

// CheckClock refuses a timestamp that is further than tolerance from now, either way.
func (c *Claim) CheckClock(now time.Time, tolerance time.Duration) error {
	offset := now.Sub(c.signedAt)
	if c.timestamp == "" || offset.Abs() <= tolerance {
		return nil
	}
	side := "behind"
	if offset < 0 {
		side = "ahead of"
	}
	return fmt.Errorf("the timestamp is %s %s our clock, and JOORSYNC_TIMESTAMP_TOLERANCE allows %s: check this machine's clock",
		offset.Abs().Round(time.Second), side, tolerance)
}

// SignedTimestamp returns the timestamp as it was sent, or "" if the scheme does not sign it.
func (c *Claim) SignedTimestamp() string {
	if !c.scheme.signsTimestamp {
		return ""
	}
	return c.timestamp
}
