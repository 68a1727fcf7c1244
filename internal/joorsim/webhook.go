package joorsim

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"
)

// The simulator's own signature scheme: a hex HMAC-SHA256 of "{timestamp}.{body}".
const (
	Secret          = "demo-secret"
	SignatureHeader = "X-Demo-Signature"
	TimestampHeader = "X-Demo-Timestamp"
	DeliveryHeader  = "X-Demo-Delivery"
)

// JOOR's timeouts for one attempt. Options.Speedup does not affect them.
const (
	connectTimeout = 2 * time.Second
	readTimeout    = 5 * time.Second
)

// Env returns the settings with which joorsync verifies the simulator's
// webhooks. Sim.Env adds those of the API.
func Env() map[string]string {
	return map[string]string{
		"JOOR_WEBHOOK_SECRET":     Secret,
		"JOOR_SIGNATURE_HEADER":   SignatureHeader,
		"JOOR_TIMESTAMP_HEADER":   TimestampHeader,
		"JOOR_DELIVERY_ID_HEADER": DeliveryHeader,
		"JOOR_SIGNED_CONTENT":     "{timestamp}.{body}",
	}
}

// Request returns a webhook request, signed now with Secret.
func Request(ctx context.Context, url, deliveryID string, body []byte) (*http.Request, error) {
	return signedRequest(ctx, Secret, url, deliveryID, body)
}

func signedRequest(ctx context.Context, secret, url, deliveryID string, body []byte) (*http.Request, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(timestamp + "."))
	mac.Write(body)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set(SignatureHeader, hex.EncodeToString(mac.Sum(nil)))
	req.Header.Set(TimestampHeader, timestamp)
	req.Header.Set(DeliveryHeader, deliveryID)
	return req, nil
}

// Answer is how one attempt ended.
type Answer struct {
	Status int    // 0 if no answer came in time
	Text   string // the start of the body, or why there was no answer
	Took   time.Duration
}

// Accepted reports whether JOOR would count the attempt as a success.
func (a Answer) Accepted() bool { return a.Status/100 == 2 }

// webhookClient has JOOR's timeouts, and follows no redirect.
var webhookClient = &http.Client{
	Timeout:       connectTimeout + readTimeout,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	Transport: &http.Transport{
		DialContext:           (&net.Dialer{Timeout: connectTimeout}).DialContext,
		ResponseHeaderTimeout: readTimeout,
		MaxIdleConnsPerHost:   256,
		IdleConnTimeout:       10 * time.Second,
	},
}

// Post makes one attempt at a delivery, signed with Secret, under JOOR's timeouts.
func Post(ctx context.Context, url string, d Delivery) Answer { return post(ctx, Secret, url, d) }

func post(ctx context.Context, secret, url string, d Delivery) Answer {
	req, err := signedRequest(ctx, secret, url, d.ID, d.Body)
	if err != nil {
		return Answer{Text: err.Error()}
	}
	began := time.Now()
	resp, err := webhookClient.Do(req)
	if err != nil {
		return Answer{Text: err.Error(), Took: time.Since(began)}
	}
	defer resp.Body.Close()
	text, _ := io.ReadAll(io.LimitReader(resp.Body, 1024)) // the status alone decides
	return Answer{Status: resp.StatusCode, Text: string(text), Took: time.Since(began)}
}
