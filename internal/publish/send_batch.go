package publish

import (
	"cmp"
	"context"
	"slices"
	"time"

	"joorsync/internal/destination"
)

// batch is the changes that go through the mapping together.
type batch []*destination.Turn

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

// exampleAnswer stands for a round's successes with the same status, since removing the secrets from each would take longer than sending.
func (r *sending) exampleAnswer(reply destination.Reply) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.examples[reply.Status] == "" {
		r.examples[reply.Status] = reply.String()
	}
	return r.examples[reply.Status]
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
