package ingress

import (
	"context"
	"errors"
	"fmt"
	"time"

	"joorsync/internal/catalog"
	"joorsync/internal/starter"
)

// path is a way to make a delivery durable.
type path string

const (
	viaTemporal path = "temporal"
	viaInbox    path = "inbox"
)

// dispatcher stores each delivery in Temporal or the inbox, as the planner says.
// A delivery that reaches both is still applied once, because both copies have
// the same ID and arrival time.
type dispatcher struct {
	starter Starter
	inbox   Inbox
	planner *planner
}

func newDispatcher(opts Options, lim limits) *dispatcher {
	return &dispatcher{starter: opts.Starter, inbox: opts.Inbox, planner: &planner{limits: lim, log: throttled(opts.Log)}}
}

// attempt is the result of trying one path.
type attempt struct {
	via path
	err error
}

// store returns the first path that took d. It returns by the deadline even if
// a back end does not. The slower attempt is left to finish, because cancelling
// a start half-way could delay its workflow.
func (s *dispatcher) store(d catalog.Delivery, deadline time.Time) (path, error) {
	plan := s.planner.begin(time.Now(), catalog.Size(d.Body) > starter.MaxInlineBody)
	defer s.planner.end()

	results := make(chan attempt, 2)
	try := func(via path) {
		err := s.send(via, d, deadline)
		s.planner.attemptEnded(time.Now(), via, err)
		results <- attempt{via, err}
	}
	go try(plan.first)
	running, canFallBack := 1, plan.fallback != ""

	wait := time.Until(deadline)
	if canFallBack {
		wait = min(wait, plan.fallBackAfter)
	}
	timer := time.NewTimer(wait)
	defer timer.Stop()
	var failures error
	for running > 0 {
		select {
		case result := <-results:
			if result.err == nil {
				return result.via, nil
			}
			running--
			failures = errors.Join(failures, fmt.Errorf("%s: %w", result.via, result.err))
		case <-timer.C:
			if !canFallBack {
				return "", errors.Join(failures, errors.New("no answer in time"))
			}
		}
		if canFallBack {
			running, canFallBack = running+1, false
			s.planner.fallingBack(time.Now(), plan)
			go try(plan.fallback)
			timer.Reset(time.Until(deadline))
		}
	}
	return "", failures
}

// send does not use the request's context: a verified delivery is worth keeping
// even if its sender has hung up.
func (s *dispatcher) send(via path, d catalog.Delivery, deadline time.Time) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = panicError(p)
		}
	}()
	if via == viaTemporal {
		// Double the time: the SDK gives a call only half of it, and does not try again.
		deadline = deadline.Add(time.Until(deadline))
	}
	ctx, cancel := context.WithDeadline(context.Background(), deadline)
	defer cancel()
	if via == viaInbox {
		return s.inbox.Put(ctx, d)
	}
	_, err = s.starter.StartDelivery(ctx, d)
	return err
}
