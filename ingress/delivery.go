package ingress

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"

	"joorsync/ingress/receive"
	"joorsync/internal/catalog"
	"joorsync/internal/config"
	"joorsync/internal/joor/signature"
	"joorsync/internal/starter"
)

// delivery handles one webhook request: it verifies it, stores it, and only then answers.
func (h *handler) delivery(w http.ResponseWriter, r *http.Request) {
	name := ""
	a, refused := h.lookupAccount(cmp.Or(chi.URLParam(r, "account"), config.DefaultAccount))
	if refused == nil {
		name, refused = a.name, h.verifyAndStore(w, r, a)
	}
	if refused != nil {
		h.Journal.Refused(name, string(refused.Reason))
		h.answerRefused(w, r, refused)
		return
	}
	h.Journal.Accepted(name)
	answerOK(w)
}

// verifyAndStore returns nil once the delivery is durable.
func (h *handler) verifyAndStore(w http.ResponseWriter, r *http.Request, a *account) *receive.Refusal {
	arrival := catalog.Arrival(time.Now())
	sig, refused := a.readSignature(r.Header)
	if refused != nil {
		h.captureUnread(w, r)
		return refused
	}
	body, refused := h.server.ReadBody(w, r)
	if refused != nil {
		return refused
	}
	defer body.Release()
	if refused := h.verify(a, &sig, body, arrival); refused != nil {
		if refused.Reason == badSignature {
			h.capture.save(r, body)
		}
		return refused
	}
	receive.MarkVerified(r.Context())
	return h.store(a, &sig, body, arrival)
}

func (a *account) readSignature(header http.Header) (signature.Claim, *receive.Refusal) {
	if a.schemeErr != nil {
		return signature.Claim{}, receive.Refuse(notConfigured, "%v", a.schemeErr)
	}
	sig, err := a.scheme.Read(header)
	if err != nil {
		return sig, receive.Refuse(badHeader, "%v", err)
	}
	return sig, nil
}

// captureUnread saves a request that was refused for its headers. It reads the
// body only if the request would be saved.
func (h *handler) captureUnread(w http.ResponseWriter, r *http.Request) {
	if !h.capture.wouldSave(r.ContentLength) {
		return
	}
	if body, refused := h.server.ReadBody(w, r); refused == nil {
		defer body.Release()
		h.capture.save(r, body)
	}
}

// verify checks the signature before the timestamp, so that only a sender with
// the secret can cause a warning about our clock.
func (h *handler) verify(a *account, sig *signature.Claim, body *receive.Body, arrival time.Time) *receive.Refusal {
	if a.scheme.SignsBodyID() {
		if refused := body.Peek(func(data []byte) { sig.ID, _ = catalog.DeliveryID(data) }); refused != nil {
			return refused
		}
		if len(sig.ID) > receive.MaxHeaderBytes {
			return receive.Refuse(receive.TooLarge, "the delivery_id is over the limit of %d KiB", receive.MaxHeaderBytes>>10)
		}
	}
	secret, err := sig.Verify(body)
	if errors.Is(err, signature.ErrMismatch) {
		return receive.Refuse(badSignature, "%v", err)
	} else if err != nil {
		return body.RefusalFor(err)
	}
	if err := sig.CheckClock(arrival, h.Tolerance); err != nil {
		return receive.Refuse(badTimestamp, "%v", err)
	}
	h.metrics.matches.WithLabelValues(a.name, string(secret)).Inc()
	return nil
}

// store makes a verified request durable.
func (h *handler) store(a *account, sig *signature.Claim, body *receive.Body, arrival time.Time) *receive.Refusal {
	defer func() { h.metrics.answerSeconds.Observe(time.Since(body.Completed).Seconds()) }()
	data, refused := body.Load()
	if refused != nil {
		return refused
	}
	d := catalog.Delivery{Account: a.name, ID: h.deliveryID(a, sig, data), ReceivedAt: arrival, Body: data}
	via, err := h.dispatcher.store(d, body.Completed.Add(h.answerTime))
	if err != nil {
		cause := "neither Temporal nor the inbox took the delivery within 4 s"
		if catalog.Size(data) > starter.MaxInlineBody {
			cause = "the inbox did not take the delivery within 4 s, and it is too large for Temporal"
		}
		return receive.Refuse(notStored, "%s", cause).WithErr(fmt.Errorf("delivery %s: %w", d.ID, err))
	}
	h.metrics.accepted.WithLabelValues(a.name, string(via)).Inc()
	return nil
}

// deliveryID takes the ID from the headers or the body. If neither has one it
// makes one, since refusing the delivery would lose it. That ID includes the
// signed timestamp, so that two events with the same body get different IDs.
func (h *handler) deliveryID(a *account, sig *signature.Claim, body []byte) string {
	if sig.ID != "" {
		return catalog.CleanID(sig.ID)
	}
	if id, found := catalog.DeliveryID(body); found {
		return catalog.CleanID(id)
	}
	id := catalog.HashID(fmt.Sprintf("%x %s", sha256.Sum256(body), sig.SignedTimestamp()))
	h.missingIDLog.Warn("a signed request has no delivery ID, so its repeats may not be recognised: check JOOR_DELIVERY_ID_HEADER",
		"account", a.name, "delivery_id", id)
	return id
}
