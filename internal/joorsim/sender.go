package joorsim

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"
)

// retryWaits are the waits between a delivery's four attempts. JOOR publishes only their sum.
var retryWaits = [...]time.Duration{time.Minute, 5 * time.Minute, 30 * time.Minute}

// maxDelay bounds how late a delayed or repeated delivery is, on the scaled clock.
const maxDelay = 5 * time.Minute

// Disorder sets how unreliable deliveries are. Each field is a share from 0 to 1, and the seed
// decides which deliveries are affected.
type Disorder struct {
	Repeat float64 // of deliveries are sent again after a success
	Delay  float64 // of deliveries are held back, so that later ones overtake them
	Fail   float64 // of attempts get a 502 before they reach the endpoint
}

// Attempt is one try at a delivery.
type Attempt struct {
	Delivery
	Answer
	Began   time.Time
	At      time.Time // when it ended
	Expired bool      // it was the last, and the delivery is lost
}

// outgoing is a delivery being sent. It has its own random source, so timing cannot affect its draws.
type outgoing struct {
	Delivery
	Disorder
	rng *rand.Rand
}

func (p outgoing) chance(share float64) bool { return p.rng.Float64() < share }

func (p outgoing) randomDelay() time.Duration { return time.Duration(p.rng.Int64N(int64(maxDelay))) }

// DeliverTo sets the webhook's URL. Each attempt picks one of several, as a load balancer would.
func (s *Sim) DeliverTo(urls ...string) { s.locked(func() { s.sub.urls = urls }) }

// SetDisorder applies to the deliveries sent from now on. At the start there is none.
func (s *Sim) SetDisorder(d Disorder) { s.locked(func() { s.sub.disorder = d }) }

// Send delivers as JOOR does: up to four attempts each, or into the backlog
// during a suspension. It blocks only while every connection is busy; see Wait.
func (s *Sim) Send(deliveries ...Delivery) {
	for _, d := range deliveries {
		s.dispatch(s.newOutgoing(d))
	}
}

// Lose makes deliveries expire at once. None of their attempts reaches the endpoint.
func (s *Sim) Lose(deliveries ...Delivery) {
	for _, d := range deliveries {
		for n := range len(retryWaits) + 1 {
			s.record(Attempt{Delivery: d, Answer: badGateway, Expired: n == len(retryWaits)})
		}
		s.locked(func() { s.stats.Sent++ })
	}
}

// Wait returns once every delivery sent is accepted, expired or in the backlog.
func (s *Sim) Wait(ctx context.Context) error {
	for s.Stats().Pending > 0 {
		select {
		case <-time.After(10 * time.Millisecond):
		case <-ctx.Done():
			return fmt.Errorf("%d deliveries are still under way: %w", s.Stats().Pending, ctx.Err())
		}
	}
	return nil
}

// Attempts returns every attempt so far, in the order in which they ended.
func (s *Sim) Attempts() []Attempt {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.sub.attempts)
}

func (s *Sim) newOutgoing(d Delivery) outgoing {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stats.Sent++
	s.stats.Pending++
	return outgoing{d, s.sub.disorder, rand.New(rand.NewPCG(^s.opts.Seed, uint64(s.stats.Sent)))}
}

// dispatch starts sending a pending delivery. Unless the delivery is delayed, it takes a
// connection before it returns, so that first attempts begin in order.
func (s *Sim) dispatch(p outgoing) {
	delayed := p.chance(p.Delay)
	if !delayed && !s.connectAfter(0) {
		return
	}
	s.tasks.Go(func() {
		defer s.locked(func() { s.stats.Pending-- })
		if !delayed || s.connectAfter(p.randomDelay()) {
			s.deliver(p)
		}
	})
}

// deliver makes a delivery's attempts. The caller has taken the connection for the first.
func (s *Sim) deliver(p outgoing) {
	for n := 0; ; n++ {
		if s.backlogIfSuspended(p) {
			<-s.slots
			return
		}
		last := n == len(retryWaits)
		if s.attempt(p, last) {
			break
		}
		if last || !s.connectAfter(retryWaits[n]) {
			return
		}
	}
	if p.chance(p.Repeat) && s.connectAfter(p.randomDelay()) {
		s.locked(func() { s.stats.Repeats++ })
		s.attempt(p, false)
	}
}

// connectAfter waits on the scaled clock and then takes a connection. It
// reports false if Close came first.
func (s *Sim) connectAfter(wait time.Duration) bool {
	if wait > 0 && !s.sleep(wait) {
		return false
	}
	select {
	case s.slots <- struct{}{}:
		return true
	case <-s.ctx.Done():
		return false
	}
}

var badGateway = Answer{Status: http.StatusBadGateway, Text: "simulated failure on the way to the endpoint"}

// attempt makes one attempt on the caller's connection, releases it, and reports success.
func (s *Sim) attempt(p outgoing, last bool) bool {
	defer func() { <-s.slots }()
	var urls []string
	s.locked(func() { urls = s.sub.urls })
	answer, began := badGateway, time.Now()
	if !p.chance(p.Fail) && len(urls) > 0 {
		answer = post(s.ctx, s.credential("secret"), pick(p.rng, urls), p.Delivery)
	}
	s.record(Attempt{Delivery: p.Delivery, Answer: answer, Began: began, Expired: last && !answer.Accepted()})
	return answer.Accepted()
}
