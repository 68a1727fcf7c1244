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

func (p path) other() path {
	if p == viaInbox {
		return viaTemporal
	}
	return viaInbox
}

// dispatcher makes deliveries durable, by the plan that traffic gives for each.
// One that ends up on both paths is still applied once: they share its ID and stamp.
type dispatcher struct {
	starter Starter
	inbox   Inbox
	traffic *traffic
}

func newDispatcher(opts Options, lim limits) *dispatcher {
	return &dispatcher{starter: opts.Starter, inbox: opts.Inbox, traffic: &traffic{limits: lim, log: throttled(opts.Log)}}
}

type attempt struct {
	via path
	err error
}

// store returns the first path that took d. It returns by the deadline even if
// a back end does not. An attempt that loses the race is left to finish: to
// cancel a start half-way could delay its workflow.
func (s *dispatcher) store(d catalog.Delivery, deadline time.Time) (path, error) {
	plan := s.traffic.enter(time.Now(), catalog.Size(d.Body) > starter.MaxInlineBody)
	defer s.traffic.leave()

	results := make(chan attempt, 2)
	try := func(via path) {
		err := s.send(via, d, deadline)
		s.traffic.finished(time.Now(), via, err)
		results <- attempt{via, err}
	}
	go try(plan.first)
	running, canHedge := 1, !plan.alone

	wait := time.Until(deadline)
	if canHedge {
		wait = min(wait, plan.patience)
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
			if !canHedge {
				return "", errors.Join(failures, errors.New("no answer in time"))
			}
		}
		if canHedge {
			running, canHedge = running+1, false
			s.traffic.hedged(time.Now(), plan)
			go try(plan.first.other())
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
		// The SDK gives a call half of its context's time, and does not try again.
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
