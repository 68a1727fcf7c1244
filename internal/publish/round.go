package publish

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"joorsync/internal/destination"
	"joorsync/internal/store/destinations"
)

const (
	// roundTime is how long a round begins new requests. A change that comes meanwhile waits for the next.
	roundTime = time.Second

	leastProducts, mostProducts = 64, 1000
	roundBytes                  = 4 << 20
)

// round is a destination.Round that is recorded as being sent.
type round struct {
	destination.Round
	id destinations.Sending
}

// rounds gives some products their turn. If a round is outdated meanwhile, its products are still waiting.
func (s *stint) rounds(ctx context.Context) error {
	err := s.openLink(ctx)
	if unusable, ok := errors.AsType[unusableError](err); ok {
		s.notePace(s.Unusable(s.now(), unusable.Error()))
		err = s.record(ctx, destinations.Ending{Pace: s.Pace})
	} else if err == nil {
		err = s.sendRounds(ctx)
	}
	if errors.Is(err, destinations.ErrOutdated) {
		return nil
	}
	return err
}

// sendRounds sends a round, and further ones for as long as the receiver takes all that it is given. While
// one is sent, the one before it is recorded and the next is prepared, so that the receiver never waits for the mirror.
func (s *stint) sendRounds(ctx context.Context) error {
	current, err := s.prepare(ctx, nil)
	if err != nil {
		return err
	}
	var last *destinations.Ending
	for {
		var (
			next   *round
			mirror sync.WaitGroup
		)
		mirror.Go(func() {
			if last != nil {
				err = s.record(ctx, *last)
			}
			if err == nil && !current.Drained && s.link.keepsUp && !s.isOver() {
				next, err = s.prepareNext(ctx, current)
			}
		})
		s.send(ctx, &current.Round)
		current.Ended = s.now()
		mirror.Wait()

		if last = s.settle(current); next != nil && s.link.keepsUp {
			current = next
			continue
		}
		if next != nil {
			last.Rounds = append(last.Rounds, next.id)
		}
		return errors.Join(err, s.record(ctx, *last))
	}
}

// prepareNext returns nil if a person has changed or paused the destination.
func (s *stint) prepareNext(ctx context.Context, underWay *round) (*round, error) {
	d, err := s.read(ctx)
	if err != nil || d.Paused() || !d.EditedAt.Equal(s.EditedAt) {
		return nil, err
	}
	return s.prepare(ctx, underWay.Turns)
}

// prepare decides what each of the next products is due, and records those that will be sent. It leaves out the ones under way.
func (s *stint) prepare(ctx context.Context, underWay []*destination.Turn) (*round, error) {
	ctx, cancel := s.store.DB.WithTimeout(ctx, roundBytes)
	defer cancel()
	definition := s.link.definition
	waiting, all, err := s.store.Waiting(ctx, s.Destination, destinations.Ask{
		Products: s.roundSize(), Bytes: roundBytes, EveryChange: definition.EveryChange, Except: underWay,
	})
	if err != nil {
		return nil, err
	}
	r, began := &round{}, time.Now()
	for scope := s.Scope(); len(waiting) > 0 && time.Since(began) < roundTime; waiting = waiting[1:] { // a filter can be slow
		r.Turns = append(r.Turns, definition.Due(ctx, waiting[0], scope))
	}
	r.Drained = all && len(waiting) == 0
	if err := ctx.Err(); err != nil { // a filter that was interrupted has not failed
		return nil, err
	}
	if turns := toSend(r.Round); len(turns) > 0 {
		if r.id, err = s.store.RecordSending(ctx, s.lease.Lease, s.Destination, turns); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func toSend(r destination.Round) []*destination.Turn {
	return slices.DeleteFunc(slices.Clone(r.Turns), func(t *destination.Turn) bool { return t.Change == nil })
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

// settle judges a round that has been sent, and reports it.
func (s *stint) settle(r *round) *destinations.Ending {
	pace, products := s.Settle(s.link.definition, r.Round)
	s.notePace(pace)
	s.report.AddRound(r.Round, products)

	done := 0
	for _, p := range products {
		if p.Result.Kind != destination.NotSent {
			done++
		}
		if p.SetAsideAt.IsZero() && !p.Record.SetAsideAt.IsZero() {
			s.log.Warn("a product is set aside: see joorsync destination show", "destination", s.name, "account", p.Account, "product_id", p.ID)
		}
	}
	if done < len(products) || !r.Drained {
		s.link.roundSize = 2 * done
	}
	s.link.keepsUp = s.link.definition.Interval == 0 && pace.BatchLimit == 0 &&
		!slices.ContainsFunc(products, func(p destination.Settled) bool { return !p.DealtWith })
	return &destinations.Ending{Rounds: []destinations.Sending{r.id}, Pace: pace, Products: products}
}

func (s *stint) notePace(pace destination.Pace) {
	if pace.Failing() && !s.Failing() {
		s.log.Warn("nothing goes through to a destination; its changes wait", "destination", s.name, "cause", pace.Reason)
	}
	s.Pace = pace
}

// record goes on while the worker stops, or what the receiver has taken would be sent again.
func (s *stint) record(ctx context.Context, ending destinations.Ending) error {
	ctx, cancel := s.store.DB.WithTimeout(context.WithoutCancel(ctx), 0)
	defer cancel()
	return s.store.RecordEnding(ctx, s.lease.Lease, s.Destination, ending)
}
