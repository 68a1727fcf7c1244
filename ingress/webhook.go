package ingress

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"

	"joorsync/internal/catalog"
	"joorsync/internal/config"
	"joorsync/internal/joor/signature"
	"joorsync/internal/starter"
)

func (h *handler) webhook(w http.ResponseWriter, r *http.Request) {
	name := ""
	a, refused := h.accounts.lookup(cmp.Or(chi.URLParam(r, "account"), config.DefaultAccount))
	if refused == nil {
		name, refused = a.name, h.accept(w, r, a)
	}
	if refused != nil {
		h.journal.Refused(name, string(refused.reason))
		h.refusals.answer(w, r, refused)
		return
	}
	h.journal.Accepted(name)
	answerOK(w)
}

// accept takes a request from its headers to a durable delivery.
func (h *handler) accept(w http.ResponseWriter, r *http.Request, a *account) *refusal {
	arrival := catalog.Arrival(time.Now())
	claim, refused := a.readClaim(r.Header)
	if refused != nil {
		h.captureUnread(w, r)
		return refused
	}
	body, refused := h.intake.receive(w, r)
	if refused != nil {
		return refused
	}
	defer body.release()
	if refused := h.verify(a, &claim, body, arrival); refused != nil {
		if refused.reason == badSignature {
			h.capture.save(r, body)
		}
		return refused
	}
	trustConn(r.Context())
	return h.store(a, &claim, body, arrival)
}

func (a *account) readClaim(header http.Header) (signature.Claim, *refusal) {
	if a.unusable != nil {
		return signature.Claim{}, refuse(notConfigured, "%v", a.unusable)
	}
	claim, err := a.scheme.Read(header)
	if err != nil {
		return claim, refuse(badHeader, "%v", err)
	}
	return claim, nil
}

// captureUnread reads the body of a request that its headers have already failed, if it would be saved.
func (h *handler) captureUnread(w http.ResponseWriter, r *http.Request) {
	if !h.capture.wants(r.ContentLength) {
		return
	}
	if body, refused := h.intake.receive(w, r); refused == nil {
		defer body.release()
		h.capture.save(r, body)
	}
}

// verify checks the signature before the clock, so that only a sender who has
// the secret can make us doubt our clock.
func (h *handler) verify(a *account, claim *signature.Claim, body *body, arrival time.Time) *refusal {
	if a.scheme.SignsBodyID() {
		var refused *refusal
		if claim.ID, refused = body.peekID(); refused != nil {
			return refused
		}
	}
	secret, err := claim.Verify(body)
	if errors.Is(err, signature.ErrMismatch) {
		return refuse(badSignature, "%v", err)
	} else if err != nil {
		return h.intake.spoolRefusal(err)
	}
	if err := claim.CheckClock(arrival, h.tolerance); err != nil {
		return refuse(badClock, "%v", err)
	}
	a.counters.matches[secret].Inc()
	return nil
}

// store makes a verified request durable.
func (h *handler) store(a *account, claim *signature.Claim, body *body, arrival time.Time) *refusal {
	defer func() { h.metrics.answerSeconds.Observe(time.Since(body.completed).Seconds()) }()
	data, refused := body.load()
	if refused != nil {
		return refused
	}
	d := catalog.Delivery{Account: a.name, ID: h.deliveryID(a, claim, data), ReceivedAt: arrival, Body: data}
	via, err := h.dispatch.store(d, body.completed.Add(h.limits.answerTime))
	if err != nil {
		cause := "neither Temporal nor the inbox took the delivery within 4 s"
		if catalog.Size(data) > starter.MaxInlineBody {
			cause = "the inbox did not take the delivery within 4 s, and it is too large for Temporal"
		}
		return refuse(notStored, "%s", cause).because(fmt.Errorf("delivery %s: %w", d.ID, err))
	}
	a.counters.accepted[via].Inc()
	return nil
}

// deliveryID makes an ID for a request that has none, since refusing it would
// lose it. The signed timestamp keeps two real events with one body apart.
func (h *handler) deliveryID(a *account, claim *signature.Claim, body []byte) string {
	if claim.ID != "" {
		return catalog.CleanID(claim.ID)
	}
	if id, found := catalog.DeliveryID(body); found {
		return catalog.CleanID(id)
	}
	id := catalog.HashID(fmt.Sprintf("%x %s", sha256.Sum256(body), claim.SignedTimestamp()))
	h.madeIDs.Warn("a signed request has no delivery ID, so its repeats may not be recognised: check JOOR_DELIVERY_ID_HEADER",
		"account", a.name, "delivery_id", id)
	return id
}
