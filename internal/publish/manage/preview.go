package manage

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"joorsync/internal/accounts"
	"joorsync/internal/destination"
	"joorsync/internal/destination/sender"
	"joorsync/internal/store/destinations"
	"joorsync/internal/store/mirror"
)

// Question says what to preview.
type Question struct {
	Name       string // empty for a destination that does not exist
	URL        string
	Definition *string  // nil for the destination's, or for every default
	Account    string   // empty for all of the destination's
	ProductIDs []string // empty for a few that the definition sends
	Limit      int      // changes of each type, or of each type and product if there are ProductIDs
}

// Sample is the requests for some changes of one type in the mirror. A filter can give a request another type.
type Sample struct {
	Type   destination.Type `json:"type"`
	MadeUp bool             `json:"made_up"` // the history has no delete, so these are of live products
	Trial
	Requests []Request `json:"requests"`
}

// Request is one request that would be made.
type Request struct {
	Products []Product `json:"products"`
	Method   string    `json:"method"`
	Path     string    `json:"path"` // what is added to the URL
	Body     string    `json:"body"`
	Text     string    `json:"text"` // all of it, with the URL and the headers, but no secret
}

// Preview returns the requests that a definition would make for real products. It sends nothing, and reads no secret.
func Preview(ctx context.Context, mirror *mirror.Store, q Question) ([]Sample, error) {
	p := &preview{Question: q, mirror: mirror}
	if err := p.plan(ctx); err != nil {
		return nil, err
	}
	if err := p.checkProducts(ctx); err != nil {
		return nil, err
	}
	var samples []Sample
	for _, kind := range []destination.Type{destination.Created, destination.Updated, destination.Deleted} {
		sample, err := p.sample(ctx, kind, p.read(ctx, kind, q.ProductIDs))
		if err == nil && kind == destination.Deleted && sample.Tried == sample.LeftOut.Count {
			sample, err = p.sample(ctx, kind, asDeleted(p.read(ctx, destination.Created, q.ProductIDs)))
			sample.MadeUp = sample.Tried > 0
		}
		if err != nil {
			return nil, err
		}
		samples = append(samples, sample)
	}
	return samples, nil
}

type preview struct {
	Question
	mirror      *mirror.Store
	destination destinations.Destination
	definition  *destination.Definition
	sender      *sender.Sender
}

func (p *preview) plan(ctx context.Context) (err error) {
	d := &p.destination
	var before *destinations.Settings
	if p.Name != "" {
		if *d, err = p.mirror.Destinations.Get(ctx, p.Name); err != nil {
			return err
		}
		before = &d.Settings
	}
	if p.definition, _, err = givenOrStored(p.Definition, *d); err != nil {
		return err
	}
	address, err := chooseURL(p.URL, p.definition)
	if err != nil {
		return err
	}
	p.sender = sender.ForPreview(p.definition, sender.Secrets{URL: cmp.Or(address, d.Address)})
	if d.Accounts, err = chooseAccounts(ctx, p.mirror, p.definition, before); err != nil || p.Account == "" {
		return err
	}
	if exists, err := p.mirror.Accounts.Exists(ctx, p.Account); err != nil || !exists {
		return cmp.Or(err, accounts.NoSuchAccount(p.Account))
	} else if !d.Covers(p.Account) {
		return fmt.Errorf("account %s is not one of this destination's: list it under accounts in the definition", p.Account)
	}
	d.Accounts = []string{p.Account}
	return nil
}

func (p *preview) read(ctx context.Context, kind destination.Type, productIDs []string) iter.Seq2[destination.Waiting, error] {
	q := destinations.SampleQuery{Type: kind, Accounts: p.destination.Accounts, Limit: mostTried}
	if len(productIDs) == 0 {
		return p.mirror.Destinations.Samples(ctx, q)
	}
	return func(yield func(destination.Waiting, error) bool) {
		for _, id := range productIDs {
			q.ProductIDs, q.Limit = []string{id}, p.Limit
			for sample, err := range p.mirror.Destinations.Samples(ctx, q) {
				if !yield(sample, err) {
					return
				}
			}
		}
	}
}

// checkProducts fails for an ID that is neither live nor has a delete in the history.
func (p *preview) checkProducts(ctx context.Context) error {
	for _, id := range p.ProductIDs {
		found := false
		for _, kind := range []destination.Type{destination.Created, destination.Deleted} {
			for _, err := range p.read(ctx, kind, []string{id}) {
				if found = true; err != nil {
					return err
				}
			}
		}
		if !found {
			return fmt.Errorf("no product of this destination's accounts has the ID %q", id)
		}
	}
	return nil
}

func asDeleted(live iter.Seq2[destination.Waiting, error]) iter.Seq2[destination.Waiting, error] {
	return func(yield func(destination.Waiting, error) bool) {
		for w, err := range live {
			w.Held, w.Assumed, w.Target.Live, w.Target.At = true, true, false, time.Now()
			if !yield(w, err) {
				return
			}
		}
	}
}

func (p *preview) sample(ctx context.Context, kind destination.Type, samples iter.Seq2[destination.Waiting, error]) (Sample, error) {
	enough := func(t Trial) bool { return len(p.ProductIDs) == 0 && len(t.changes) >= p.Limit }
	trial, err := runTrial(ctx, p.definition, p.destination.Scope(), samples, enough)
	sample := Sample{Type: kind, Trial: trial, Requests: []Request{}}
	for _, batch := range inBatches(trial.changes, p.definition.Batch) {
		var products []Product
		for _, change := range batch {
			products = append(products, Product{change.Account, change.ID})
		}
		requests, err := p.definition.Requests(ctx, batch)
		if err != nil {
			sample.Failed = append(sample.Failed, Failure{products[0], fmt.Sprintf("in a batch of %d: %s", len(batch), err)})
		}
		for i, r := range requests {
			text := p.sender.Preview(r.ID(p.destination.Nonce, batch, i), r)
			sample.Requests = append(sample.Requests, Request{products, r.Method, r.Path, string(r.Body), text})
		}
	}
	return sample, err
}

// inBatches puts no product in a batch twice, since a worker never does.
func inBatches(changes []destination.Change, size int) (batches [][]destination.Change) {
	for _, c := range changes {
		same := func(other destination.Change) bool { return other.Account == c.Account && other.ID == c.ID }
		if last := len(batches) - 1; last >= 0 && len(batches[last]) < size && !slices.ContainsFunc(batches[last], same) {
			batches[last] = append(batches[last], c)
		} else {
			batches = append(batches, []destination.Change{c})
		}
	}
	return batches
}
