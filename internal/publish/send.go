package publish

import (
	"cmp"
	"context"
	"sync"
	"time"

	"joorsync/internal/destination"
)

// mostFailures is how many products may fail in a row before a round gives up.
const mostFailures = 20

// sending is the requests of one round.
type sending struct {
	*stint
	definition *destination.Definition
	until      time.Time

	mu       sync.Mutex
	round    *destination.Round
	batches  []batch        // not yet begun
	failures int            // in a row
	examples map[int]string // for each status, the first answer that took something
}

// send sends a round's changes, and gives each turn its result. A product has one
// turn in a round, and a round ends before the next begins: that keeps each product in order.
func (s *stint) send(ctx context.Context, round *destination.Round) {
	definition := s.link.definition
	round.Began = s.now()
	r := &sending{
		stint: s, definition: definition, until: round.Began.Add(roundTime),
		round: round, batches: inBatches(toSend(*round), s.BatchSize(definition)), examples: map[int]string{},
	}
	senders := min(definition.Concurrency, len(r.batches))
	if definition.Interval >= roundTime { // the round's one request must go to the head of the queue
		senders = 1
	}
	var group sync.WaitGroup
	for range senders {
		group.Go(func() {
			for b := r.next(); b != nil; b = r.next() {
				r.note(b, r.sendBatch(ctx, b))
			}
		})
	}
	group.Wait()
}

// next returns nil once the round is over.
func (r *sending) next() (b batch) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.batches) > 0 && r.now().Before(r.until) && !r.stopping() {
		b, r.batches = r.batches[0], r.batches[1:]
	}
	return b
}

// note gives a batch's result to each turn that has none of its own, and ends the round if there is no point in going on.
func (r *sending) note(b batch, result destination.Result) {
	for _, t := range b {
		if t.Result.Kind == destination.NotSent {
			t.Result = result
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch result.Kind {
	case destination.Acknowledged:
		r.failures = 0
	case destination.FailedAlone:
		if !r.AtFault(b[0].Record) {
			r.failures++
		}
		if r.failures >= mostFailures || (r.Failing() && r.failures >= r.definition.Concurrency) {
			r.batches = nil
		}
	case destination.FailedWithOthers:
		r.round.Halved, r.batches = min(cmp.Or(r.round.Halved, len(b)), len(b)), nil
	case destination.Held, destination.Ended:
		r.batches = nil
	}
}

// awaitRate waits until the rate allows a request, and reports whether to send it. A batch that has begun may outlast the round's time.
func (r *sending) awaitRate(ctx context.Context, begun bool) bool {
	r.mu.Lock()
	now := r.now()
	wait := max(r.round.LastRequest.Add(r.definition.Interval).Sub(now), 0)
	inTime := begun || wait == 0 || now.Add(wait).Before(r.until)
	if inTime {
		r.round.LastRequest = now.Add(wait)
	} else {
		r.batches = nil
	}
	r.mu.Unlock()
	if inTime && wait > 0 {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	return inTime && r.lease.safe()
}
