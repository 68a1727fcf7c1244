package publish

import (
	"context"
	"errors"
	"slices"
	"time"

	"joorsync/internal/destination"
	"joorsync/internal/store/destinations"
)

const (
	// roundTime is how long a round begins new requests. A change that comes meanwhile waits for the next.
	roundTime = time.Second

	leastProducts, mostProducts = 64, 1000
	roundBytes                  = 8 << 20
)

// round gives some products their turn. If it is outdated meanwhile, they get another.
func (s *stint) round(ctx context.Context) error {
	if err := s.tryRound(ctx); !errors.Is(err, destinations.ErrOutdated) {
		return err
	}
	return nil
}

func (s *stint) tryRound(ctx context.Context) error {
	round, err := s.plan(ctx)
	if unusable, ok := errors.AsType[unusableError](err); ok {
		return s.record(ctx, s.Unusable(s.now(), unusable.Error()), nil)
	} else if err != nil {
		return err
	}
	s.send(ctx, &round)
	round.Ended = s.now()
	s.link.resize(round)

	pace, products := s.Settle(s.link.definition, round)
	s.report.AddRound(round, products)
	return s.record(ctx, pace, products)
}

// plan decides what each product is due, and records those that will be sent.
func (s *stint) plan(ctx context.Context) (round destination.Round, _ error) {
	ctx, cancel := s.store.DB.WithTimeout(ctx, roundBytes)
	defer cancel()
	// A copy of the mirror must not send one request. If this finds that it is one, RecordSending refuses.
	if err := s.store.LookForRestore(ctx); err != nil {
		return round, err
	}
	if err := s.openLink(ctx); err != nil {
		return round, err
	}
	definition := s.link.definition
	waiting, all, err := s.store.Waiting(ctx, s.Destination, destinations.Ask{Products: s.roundSize(), Bytes: roundBytes, EveryChange: definition.EveryChange})
	if err != nil {
		return round, err
	}
	round.Began = s.now()
	for scope := s.Scope(); len(waiting) > 0 && s.now().Sub(round.Began) < roundTime; waiting = waiting[1:] { // a filter can be slow
		round.Turns = append(round.Turns, definition.Due(ctx, waiting[0], scope))
	}
	round.Drained = all && len(waiting) == 0
	if sending := toSend(round); len(sending) > 0 && ctx.Err() == nil {
		return round, s.store.RecordSending(ctx, s.lease.Lease, s.Destination, sending)
	}
	return round, ctx.Err() // a filter that was interrupted has not failed
}

func toSend(round destination.Round) []*destination.Turn {
	return slices.DeleteFunc(slices.Clone(round.Turns), func(t *destination.Turn) bool { return t.Change == nil })
}

// roundSize is a whole number of batches. While one is being halved there are few, so that the size can soon grow again.
func (s *stint) roundSize() int {
	definition := s.link.definition
	batch := s.BatchSize(definition)
	size := min(max(s.link.roundSize, leastProducts, batch*definition.Concurrency), mostProducts)
	if batch < definition.Batch {
		size = min(size, 2*batch*definition.Concurrency)
	}
	return max(size/batch, 1) * batch
}

func (l *link) resize(round destination.Round) {
	done := 0
	for _, t := range round.Turns {
		if t.Result.Kind != destination.NotSent {
			done++
		}
	}
	if done < len(round.Turns) || !round.Drained {
		l.roundSize = 2 * done
	}
}

// record goes on while the worker stops, or what the receiver has taken would be sent again.
func (s *stint) record(ctx context.Context, pace destination.Pace, products []destination.Settled) error {
	ctx, cancel := s.store.DB.WithTimeout(context.WithoutCancel(ctx), 0)
	defer cancel()
	pauseReason := ""
	for _, p := range products {
		if p.Result.Kind == destination.Ended {
			pauseReason = p.Result.Answer
		}
	}
	s.logNews(pace, products)
	return s.store.RecordRound(ctx, s.lease.Lease, s.Destination, pace, products, pauseReason)
}

func (s *stint) logNews(pace destination.Pace, products []destination.Settled) {
	if pace.Failing() && !s.Failing() {
		s.log.Warn("nothing goes through to a destination; its changes wait", "destination", s.name, "cause", pace.Reason)
	}
	for _, p := range products {
		if p.SetAsideAt.IsZero() && !p.Record.SetAsideAt.IsZero() {
			s.log.Warn("a product is set aside: see joorsync destination show", "destination", s.name, "account", p.Account, "product_id", p.ID)
		}
	}
}
