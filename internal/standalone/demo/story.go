package demo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"joorsync/internal/config"
	"joorsync/internal/joorsim"
)

const (
	account               = config.DefaultAccount
	initialProducts       = 10
	products              = 300
	changesInADay         = 500
	changesWhileSuspended = 25
	changesWhileDown      = 150
)

var steps = []struct {
	title string
	play  func(*Demo, context.Context) error
}{
	{"A brand publishes its catalog", (*Demo).publish},
	{"A day of changes arrives, repeated and out of order", (*Demo).disorder},
	{"JOOR suspends the subscription", (*Demo).suspension},
	{"A delivery fails four times and expires", (*Demo).expiry},
	{"A destination is down during another day of changes", (*Demo).destinationOutage},
}

func (d *Demo) say(format string, args ...any) { _, _ = fmt.Fprintf(d.out, format+"\n", args...) }

func (d *Demo) publish(ctx context.Context) error {
	for _, id := range d.sim.IDs() {
		d.sim.Send(d.sim.Publish(id))
	}
	for range products - initialProducts {
		d.sim.Send(d.sim.Create())
	}
	d.say("   Sent %d products with colours, sizes, prices, images and collections.", d.sim.Stats().Sent)
	return d.reportAgreement(ctx)
}

func (d *Demo) disorder(ctx context.Context) error {
	start, earlier := d.sim.Snapshot(), d.sim.Stats()
	d.sim.SetDisorder(joorsim.Disorder{Repeat: 0.1, Delay: 0.15, Fail: 0.05})
	defer d.sim.SetDisorder(joorsim.Disorder{})

	events, ties := map[string]int{}, 0
	versions := map[string]int64{}
	for range changesInADay {
		sent := d.sim.RandomChange()
		events[sent.Event]++
		version := sent.Change().Version
		if sent.Event == joorsim.Updated && (version == versions[sent.ProductID] || version == start[sent.ProductID].Version) {
			ties++
		}
		versions[sent.ProductID] = version
		d.sim.Send(sent)
	}
	if err := d.sim.Wait(ctx); err != nil {
		return err
	}
	now := d.sim.Stats()
	d.say("   Sent %d edits (%d under an unchanged version_at), %d deletes and %d returns.",
		events[joorsim.Updated], ties, events[joorsim.Deleted], events[joorsim.Created])
	d.say("   %d came twice, and %d attempts failed on the way and were retried.", now.Repeats, now.Failed-earlier.Failed)
	if err := d.reportAgreement(ctx); err != nil {
		return err
	}
	sample := joorsim.BySampleRule(start, d.sim.Attempts()[earlier.Attempts:])
	d.say("   JOOR's sample rule, given the same deliveries, leaves %d products wrong.", len(joorsim.Compare(d.sim.Snapshot(), sample)))
	return nil
}

func (d *Demo) suspension(ctx context.Context) error {
	// joorsync waits longer to resume a subscription that it has resumed recently.
	// Forget an earlier demo's resume, which was for another simulator.
	if _, err := d.db.Exec(ctx, `UPDATE joor.subscriptions SET resumes = 0, resumed_at = NULL WHERE account = $1`, account); err != nil {
		return fmt.Errorf("forget the last run's resume: %w", err)
	}
	d.sim.Suspend()
	began := time.Now()
	for _, id := range d.sim.IDs()[:changesWhileSuspended] {
		d.sim.Send(d.sim.Edit(id, joorsim.Images))
	}
	d.say("   %d changes pile up at JOOR, and no webhook says so.", changesWhileSuspended)
	err := stepWait.Until(ctx, func() error {
		if d.sim.Stats().Suspended {
			return errors.New("the subscription is still suspended: see RecoverSubscription in the Temporal UI")
		}
		return nil
	})
	if err != nil {
		return err
	}
	d.say("   joorsync noticed, checked its own ingress and resumed, after %s.", since(began))
	return d.reportAgreement(ctx)
}

func (d *Demo) expiry(ctx context.Context) error {
	// Use a new product: it is not in doubt, so no re-walk can repair it by chance.
	created := d.sim.Create()
	d.sim.Send(created)
	if _, err := d.waitForMirror(ctx); err != nil {
		return err
	}
	id := created.ProductID
	before, _ := d.sim.Product(id)
	began := time.Now()
	d.sim.Lose(d.sim.Edit(id, joorsim.SKUs))
	after, _ := d.sim.Product(id)
	d.say("   Product %s, %s, is new at $%s.", id, after.Name, before.Prices[0].Wholesale)
	d.say("   Its price rises to $%s, and that webhook never arrives.", after.Prices[0].Wholesale)

	var price string
	err := stepWait.Until(ctx, func() error {
		err := d.db.QueryRow(ctx, `SELECT prices->0->>'wholesale_value' FROM joor.products WHERE account = $1 AND product_id = $2`, account, id).Scan(&price)
		if err == nil && price != after.Prices[0].Wholesale {
			return fmt.Errorf("the mirror still says $%s: see Reconcile in the Temporal UI", price)
		}
		return err
	})
	if err != nil {
		return err
	}
	d.say("   joorsync saw the expiry and reconciled. After %s the mirror says $%s.", since(began), price)
	return d.reportAgreement(ctx)
}

// waitForMirror waits until every product in the mirror is right or has a
// discrepancy. Discrepancies get 10 s to close, since the reconciliation that
// opened them may still be asking JOOR.
func (d *Demo) waitForMirror(ctx context.Context) (audit joorsim.Audit, err error) {
	if err := d.sim.Wait(ctx); err != nil {
		return audit, err
	}
	lastWrong := time.Now()
	err = stepWait.Until(ctx, func() (err error) {
		switch audit, err = d.sim.Audit(ctx, d.db, account); {
		case len(audit.Wrong) > 0:
			lastWrong = time.Now()
			return fmt.Errorf("the mirror has %d products wrong, such as: %s", len(audit.Wrong), audit.Wrong[0])
		case len(audit.Discrepancies) > 0 && time.Since(lastWrong) < 10*time.Second:
			return fmt.Errorf("the mirror has %d discrepancies, such as: %s", len(audit.Discrepancies), audit.Discrepancies[0])
		}
		return err
	})
	return audit, err
}

func (d *Demo) reportAgreement(ctx context.Context) error {
	audit, err := d.waitForMirror(ctx)
	if err != nil {
		return err
	}
	d.say("   Mirror and simulator agree on %d of %d products.", audit.Equal, len(d.sim.IDs()))
	for _, discrepancy := range audit.Discrepancies {
		d.say("   Product %s waits for a person in joor.discrepancies (%s).", discrepancy.ProductID, discrepancy.What)
	}
	return nil
}

func since(t time.Time) string { return fmt.Sprintf("%.1f s", time.Since(t).Seconds()) }
