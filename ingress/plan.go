package ingress

import (
	"sync"
	"sync/atomic"
	"time"

	"joorsync/internal/logs"
)

// plan says which paths a delivery tries.
type plan struct {
	first         path
	fallback      path          // tried too if first fails or is slow; "" if there is none
	fallBackAfter time.Duration // how long first may take before it counts as slow
	probe         bool          // the fallback is tried only to learn whether it has recovered
}

// planner chooses each delivery's plan from the results of the last ones.
//
// One slow start changes nothing for the others, so a steady stream stays on
// Temporal. A burst or an outage moves everything to the inbox.
type planner struct {
	limits     limits
	log        *logs.Throttled
	deliveries atomic.Int64 // waiting for their answer

	mu              sync.Mutex
	starts          int // in flight, even if the inbox has taken the delivery meanwhile
	burstUntil      time.Time
	temporalDown    bool      // its last start failed
	nextProbe       time.Time // while temporalDown
	avoidInboxUntil time.Time // set when the inbox fails or is slow
}

// begin returns the plan for a new delivery. The caller must call attemptEnded
// after each attempt, and end when the delivery has its answer.
func (p *planner) begin(now time.Time, large bool) plan {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.deliveries.Add(1) > maxStarts || p.starts >= maxStarts {
		p.burstUntil = now.Add(p.limits.burstHold)
	}
	switch {
	case large:
		return plan{first: viaInbox}
	case now.Before(p.avoidInboxUntil) && !p.temporalDown:
		// Only Temporal works, so use it even beyond maxStarts.
	case now.Before(p.burstUntil), p.temporalDown && now.Before(p.nextProbe):
		return plan{first: viaInbox, fallback: viaTemporal, fallBackAfter: p.limits.slowPut}
	case p.temporalDown:
		p.nextProbe = now.Add(p.limits.probeEvery)
		return plan{first: viaInbox, fallback: viaTemporal, fallBackAfter: 0, probe: true}
	}
	p.starts++
	return plan{first: viaTemporal, fallback: viaInbox, fallBackAfter: p.limits.slowStart}
}

func (p *planner) end() { p.deliveries.Add(-1) }

// fallingBack records that a delivery is about to try its second path.
func (p *planner) fallingBack(now time.Time, chosen plan) {
	if chosen.fallback != viaTemporal {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.starts++
	if !chosen.probe {
		p.avoidInboxUntil = now.Add(p.limits.probeEvery)
	}
}

// attemptEnded records the result of one attempt on one path.
func (p *planner) attemptEnded(now time.Time, via path, err error) {
	if err != nil {
		p.log.Warn("a back end did not take a delivery", "path", string(via), "error", err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case via == viaTemporal:
		p.starts--
		if err != nil && !p.temporalDown {
			p.nextProbe = now.Add(p.limits.probeEvery)
		}
		p.temporalDown = err != nil
	case err != nil:
		p.avoidInboxUntil = now.Add(p.limits.probeEvery)
	default:
		p.avoidInboxUntil = time.Time{}
	}
}
