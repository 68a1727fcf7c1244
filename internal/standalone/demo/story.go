package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"joorsync/internal/config"
	"joorsync/internal/joorsim"
)

const (
	account      = config.DefaultAccount
	carriedOver  = 10
	products     = 300
	dayOfChanges = 500
	piledUp      = 25
)

var steps = []struct {
	title string
	play  func(*story, context.Context) error
}{
	{"A brand publishes its catalog", (*story).publish},
	{"A day of changes arrives, repeated and out of order", (*story).disorder},
	{"JOOR suspends the subscription", (*story).suspension},
	{"A delivery fails four times and expires", (*story).expiry},
}

type story struct {
	sim *joorsim.Sim
	db  *pgxpool.Pool
	out io.Writer
}

func (s *story) say(format string, args ...any) { _, _ = fmt.Fprintf(s.out, format+"\n", args...) }

func (s *story) publish(ctx context.Context) error {
	for _, id := range s.sim.IDs() {
		s.sim.Send(s.sim.Publish(id))
	}
	for range products - carriedOver {
		s.sim.Send(s.sim.Create())
	}
	s.say("   Sent %d products with colours, sizes, prices, images and collections.", s.sim.Stats().Sent)
	return s.compare(ctx)
}

func (s *story) disorder(ctx context.Context) error {
	start, earlier := s.sim.Snapshot(), s.sim.Stats()
	s.sim.SetDisorder(joorsim.Disorder{Repeat: 0.1, Delay: 0.15, Fail: 0.05})
	defer s.sim.SetDisorder(joorsim.Disorder{})

	events, ties := map[string]int{}, 0
	versions := map[string]int64{}
	for range dayOfChanges {
		d := s.sim.RandomChange()
		events[d.Event]++
		version := d.Change().Version
		if d.Event == joorsim.Updated && (version == versions[d.ProductID] || version == start[d.ProductID].Version) {
			ties++
		}
		versions[d.ProductID] = version
		s.sim.Send(d)
	}
	if err := s.sim.Wait(ctx); err != nil {
		return err
	}
	now := s.sim.Stats()
	s.say("   Sent %d edits (%d under an unchanged version_at), %d deletes and %d returns.",
		events[joorsim.Updated], ties, events[joorsim.Deleted], events[joorsim.Created])
	s.say("   %d came twice, and %d attempts failed on the way and were retried.", now.Repeats, now.Failed-earlier.Failed)
	if err := s.compare(ctx); err != nil {
		return err
	}
	sample := joorsim.BySampleRule(start, s.sim.Attempts()[earlier.Attempts:])
	s.say("   JOOR's sample rule, given the same deliveries, leaves %d products wrong.", len(joorsim.Compare(s.sim.Snapshot(), sample)))
	return nil
}

func (s *story) suspension(ctx context.Context) error {
	// joorsync backs off from a subscription that is suspended again soon after
	// a resume. An earlier run's resume was of another simulator's subscription.
	if _, err := s.db.Exec(ctx, `UPDATE joor.subscriptions SET resumes = 0, resumed_at = NULL WHERE account = $1`, account); err != nil {
		return fmt.Errorf("forget the last run's resume: %w", err)
	}
	s.sim.Suspend()
	began := time.Now()
	for _, id := range s.sim.IDs()[:piledUp] {
		s.sim.Send(s.sim.Edit(id, joorsim.Images))
	}
	s.say("   %d changes pile up at JOOR, and no webhook says so.", piledUp)
	err := until(ctx, func() error {
		if s.sim.Stats().Suspended {
			return errors.New("the subscription is still suspended: see RecoverSubscription in the Temporal UI")
		}
		return nil
	})
	if err != nil {
		return err
	}
	s.say("   joorsync noticed, checked its own ingress and resumed, after %s.", since(began))
	return s.compare(ctx)
}

func (s *story) expiry(ctx context.Context) error {
	// A new product is in no doubt, so no re-walk is due that would repair it by chance.
	created := s.sim.Create()
	s.sim.Send(created)
	if _, err := s.settle(ctx); err != nil {
		return err
	}
	id := created.ProductID
	before, _ := s.sim.Product(id)
	began := time.Now()
	s.sim.Lose(s.sim.Edit(id, joorsim.SKUs))
	after, _ := s.sim.Product(id)
	s.say("   Product %s, %s, is new at $%s.", id, after.Name, before.Prices[0].Wholesale)
	s.say("   Its price rises to $%s, and that webhook never arrives.", after.Prices[0].Wholesale)

	var price string
	err := until(ctx, func() error {
		err := s.db.QueryRow(ctx, `SELECT prices->0->>'wholesale_value' FROM joor.products WHERE account = $1 AND product_id = $2`, account, id).Scan(&price)
		if err == nil && price != after.Prices[0].Wholesale {
			return fmt.Errorf("the mirror still says $%s: see Reconcile in the Temporal UI", price)
		}
		return err
	})
	if err != nil {
		return err
	}
	s.say("   joorsync saw the expiry and reconciled. After %s the mirror says $%s.", since(began), price)
	return s.compare(ctx)
}

// settle waits until the mirror has every product right, or knows that it has
// not. A discrepancy gets a while to close, as its run may still be asking JOOR.
func (s *story) settle(ctx context.Context) (audit joorsim.Audit, err error) {
	if err := s.sim.Wait(ctx); err != nil {
		return audit, err
	}
	lastWrong := time.Now()
	err = until(ctx, func() (err error) {
		switch audit, err = s.sim.Audit(ctx, s.db, account); {
		case len(audit.Wrong) > 0:
			lastWrong = time.Now()
			return fmt.Errorf("the mirror has %d products wrong, such as: %s", len(audit.Wrong), audit.Wrong[0])
		case len(audit.Disputed) > 0 && time.Since(lastWrong) < 10*time.Second:
			return fmt.Errorf("the mirror has %d discrepancies, such as: %s", len(audit.Disputed), audit.Disputed[0])
		}
		return err
	})
	return audit, err
}

func (s *story) compare(ctx context.Context) error {
	audit, err := s.settle(ctx)
	if err != nil {
		return err
	}
	s.say("   Mirror and simulator agree on %d of %d products.", audit.Equal, len(s.sim.IDs()))
	for _, d := range audit.Disputed {
		s.say("   Product %s waits for a person in joor.discrepancies (%s).", d.ProductID, d.What)
	}
	return nil
}

func since(t time.Time) string { return fmt.Sprintf("%.1f s", time.Since(t).Seconds()) }
