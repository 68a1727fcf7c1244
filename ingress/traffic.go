package ingress

import (
	"sync"
	"time"

	"joorsync/internal/logs"
)

// plan says which path a delivery tries first. The other is tried too once the
// first has failed or has taken longer than patience.
type plan struct {
	first    path
	patience time.Duration
	alone    bool // the other path cannot take this delivery
	probe    bool // the other is tried at once, to learn whether it is back
}

// traffic chooses each delivery's plan from how the last ones fared.
//
// One slow start changes nothing for the others, so a steady stream stays on
// Temporal. A burst or an outage moves everything to the inbox.
type traffic struct {
	limits limits
	log    *logs.Throttled

	mu           sync.Mutex
	deliveries   int // waiting for their answer
	starts       int // in flight, those that lost their race included
	burstUntil   time.Time
	temporalDown bool      // its last start failed
	nextProbe    time.Time // while temporalDown
	shunInbox    time.Time // until then, as it failed or hung
}

// enter admits a delivery. The caller calls leave when it has its answer, and
// finished after each attempt.
func (t *traffic) enter(now time.Time, large bool) plan {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.deliveries++
	if t.starts >= maxStarts || t.deliveries > maxStarts {
		t.burstUntil = now.Add(t.limits.burstHold)
	}
	inboxFirst := plan{first: viaInbox, patience: t.limits.inboxPatience}
	switch {
	case large:
		return plan{first: viaInbox, alone: true}
	case now.Before(t.shunInbox) && !t.temporalDown:
		// Temporal is all that there is, so the cap does not apply.
	case now.Before(t.burstUntil):
		return inboxFirst
	case t.temporalDown && now.Before(t.nextProbe):
		return inboxFirst
	case t.temporalDown:
		t.nextProbe = now.Add(t.limits.probeEvery)
		return plan{first: viaInbox, probe: true}
	}
	t.starts++
	return plan{first: viaTemporal, patience: t.limits.startPatience}
}

func (t *traffic) leave() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.deliveries--
}

// hedged records that a delivery is about to try its second path.
func (t *traffic) hedged(now time.Time, p plan) {
	if p.first != viaInbox {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.starts++
	if !p.probe {
		t.shunInbox = now.Add(t.limits.probeEvery)
	}
}

// finished records how an attempt ended.
func (t *traffic) finished(now time.Time, via path, err error) {
	if err != nil {
		t.log.Warn("a back end did not take a delivery", "path", string(via), "error", err)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case via == viaTemporal:
		t.starts--
		if err != nil && !t.temporalDown {
			t.nextProbe = now.Add(t.limits.probeEvery)
		}
		t.temporalDown = err != nil
	case err != nil:
		t.shunInbox = now.Add(t.limits.probeEvery)
	default:
		t.shunInbox = time.Time{}
	}
}
