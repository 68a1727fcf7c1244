// Package pimsim is a simulated receiver of joorsync's default requests, for the tests and the demo.
// It stands for no real product, and shares no code with the sender. It is strict: it checks each
// signature with the Standard Webhooks library, drops a repeated ID, and takes only the parts that an update names.
package pimsim

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// Event is one request.
type Event struct {
	ID        string    `json:"-"` // its webhook-id
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      struct {
		Account   string   `json:"account"`
		ProductID string   `json:"product_id"`
		Seq       int64    `json:"seq"`
		Parts     []string `json:"parts"`
		Product   Product  `json:"product"`
		Before    Product  `json:"before"`
		Summary   string   `json:"summary"`
	} `json:"data"`
}

// Product is the JSON of each part, by name.
type Product map[string]json.RawMessage

// Key names a product.
type Key struct{ Account, ProductID string }

// Key names the event's product.
func (e Event) Key() Key { return Key{e.Data.Account, e.Data.ProductID} }

// Reaction is what the receiver does with a request. The zero value takes it and answers 200.
type Reaction struct {
	Stall      time.Duration // before anything else. If the sender gives up meanwhile, the event is not taken
	Status     int           // outside 2xx, the event is not taken
	Body       string
	RetryAfter string
	LoseAnswer bool // the connection is cut in place of the answer
}

// Receiver is an http.Handler. It is safe for concurrent use.
type Receiver struct {
	mu        sync.Mutex
	verifiers []*standardwebhooks.Webhook
	react     func(Event) Reaction
	book
}

// New returns a receiver that trusts no secret yet.
func New() *Receiver { return &Receiver{book: newBook()} }

// Trust replaces the signing secrets. Each request must verify with every one of them.
func (r *Receiver) Trust(secrets ...string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.verifiers = nil
	for _, secret := range secrets {
		verifier, err := standardwebhooks.NewWebhook(secret)
		if err != nil {
			return err
		}
		r.verifiers = append(r.verifiers, verifier)
	}
	return nil
}

// React says what to do with each request from now on. With nil, all are taken. react is never called twice at once.
func (r *Receiver) React(react func(Event) Reaction) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.react = react
}

func (r *Receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return
	}
	event, reaction := r.consider(request.Header, body)
	if reaction.Stall > 0 {
		select {
		case <-time.After(reaction.Stall):
		case <-request.Context().Done():
			return
		}
	}
	if reaction.Status == 0 || reaction.Status/100 == 2 {
		r.mu.Lock()
		r.take(event)
		r.mu.Unlock()
	}
	if reaction.LoseAnswer {
		panic(http.ErrAbortHandler)
	}
	if reaction.RetryAfter != "" {
		w.Header().Set("Retry-After", reaction.RetryAfter)
	}
	w.WriteHeader(max(reaction.Status, http.StatusOK))
	_, _ = io.WriteString(w, reaction.Body)
}

func (r *Receiver) consider(header http.Header, body []byte) (Event, Reaction) {
	event := Event{ID: header.Get("webhook-id")}
	malformed := json.Unmarshal(body, &event)
	r.mu.Lock()
	defer r.mu.Unlock()
	switch refuses := func(v *standardwebhooks.Webhook) bool { return v.Verify(body, header) != nil }; {
	case len(r.verifiers) == 0:
		return event, Reaction{Status: http.StatusServiceUnavailable, Body: "no secret is set yet"}
	case slices.ContainsFunc(r.verifiers, refuses):
		r.fault("%s has no valid signature", event.ID)
		return event, Reaction{Status: http.StatusUnauthorized}
	case malformed != nil:
		r.fault("%s is malformed: %v", event.ID, malformed)
		return event, Reaction{Status: http.StatusBadRequest, Body: fmt.Sprint(malformed)}
	}
	if r.note(event, body); r.react == nil {
		return event, Reaction{}
	}
	return event, r.react(event)
}
