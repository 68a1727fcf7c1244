package publish

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"joorsync/internal/destination"
)

// mostFailures is how many products may fail in a row before a round gives up.
const mostFailures = 20

// batch is the changes that go through the mapping together.
type batch []*destination.Turn

// sending is the requests of one round.
type sending struct {
	*stint
	definition *destination.Definition
	until      time.Time

	mu       sync.Mutex
	round    *destination.Round
	batches  []batch // not yet begun
	failures int     // in a row
	example  string  // the first answer that took something
}

// send sends a round's changes, and gives each turn its result. A product has one
// turn in a round, and a round ends before the next begins: that keeps each product in order.
func (s *stint) send(ctx context.Context, round *destination.Round) {
	definition := s.link.definition
	round.Began = s.now()
	r := &sending{
		stint: s, definition: definition, until: round.Began.Add(roundTime),
		round: round, batches: inBatches(toSend(*round), s.BatchSize(definition)),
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

// inBatches sorts each batch, so that a retry of the same products is the same request.
func inBatches(turns []*destination.Turn, size int) (batches []batch) {
	open := -1
	for _, t := range turns {
		switch {
		case t.Suspect():
			batches = append(batches, batch{t})
		case open >= 0 && len(batches[open]) < size:
			batches[open] = append(batches[open], t)
		default:
			open, batches = len(batches), append(batches, batch{t})
		}
	}
	for _, b := range batches {
		slices.SortFunc(b, func(a, b *destination.Turn) int {
			return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.ID, b.ID))
		})
	}
	return batches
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

// sendBatch sends the requests of a batch in order, until one fails.
func (r *sending) sendBatch(ctx context.Context, b batch) (result destination.Result) {
	changes := make([]destination.Change, len(b))
	for i, t := range b {
		changes[i] = *t.Change
	}
	requests, err := r.definition.Requests(ctx, changes)
	if err != nil {
		return r.findUnmappable(ctx, b, err)
	}
	result.Kind = destination.NothingToSend
	for i, request := range requests {
		if result.PartlySent = i > 0; !r.awaitRate(ctx, result.PartlySent) {
			return destination.Result{Kind: destination.NotSent, PartlySent: result.PartlySent}
		}
		result.Began = r.now()
		reply := r.link.sender.Send(ctx, request.ID(r.Nonce, changes, i), request)
		result.Ended, result.Status = r.now(), reply.Status
		verdict := r.definition.Judge(ctx, changes, request, reply, time.Now())
		if verdict.Outcome != destination.Taken {
			result.Kind, result.RetryAfter, result.Reason, result.Answer = failureOf(verdict.Outcome, b), verdict.RetryAfter, verdict.Reason, reply.String()
			return result
		}
		result.Kind, result.Answer = destination.Acknowledged, r.exampleAnswer(reply)
		b.refuse(verdict.Refused, result, reply, len(requests) > 1)
	}
	return result
}

func failureOf(outcome destination.Outcome, b batch) destination.ResultKind {
	switch {
	case outcome == destination.Wait:
		return destination.Held
	case outcome == destination.Gone:
		return destination.Ended
	case len(b) > 1:
		return destination.FailedWithOthers
	}
	return destination.FailedAlone
}

// refuse gives their result to the turns that a reply has refused by name.
func (b batch) refuse(reasons map[int]string, result destination.Result, reply destination.Reply, severalRequests bool) {
	if len(reasons) == 0 {
		return
	}
	result.Kind, result.Answer, result.PartlySent = destination.Refused, reply.String(), severalRequests
	for i, reason := range reasons {
		b[i].Result, b[i].Result.Reason = result, reason
	}
}

// exampleAnswer stands for all of a round's successes, since removing the secrets from each would take longer than sending.
func (r *sending) exampleAnswer(reply destination.Reply) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.example == "" {
		r.example = reply.String()
	}
	return r.example
}

// findUnmappable refuses the changes that fail the mapping on their own, and leaves
// the others for the next round. If it finds none, the batch is too much for the mapping.
func (r *sending) findUnmappable(ctx context.Context, b batch, err error) destination.Result {
	found, until := false, r.now().Add(roundTime)
	for i := 0; i < len(b) && r.now().Before(until); i++ {
		if len(b) > 1 {
			_, err = r.definition.Requests(ctx, []destination.Change{*b[i].Change})
		}
		if err != nil && ctx.Err() == nil {
			b[i].Result, found = destination.Result{Kind: destination.Refused, Reason: err.Error()}, true
		}
	}
	if found || ctx.Err() != nil {
		return destination.Result{Kind: destination.NotSent}
	}
	return destination.Result{Kind: destination.FailedWithOthers, Reason: "the mapping takes each change alone, but not all together"}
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
