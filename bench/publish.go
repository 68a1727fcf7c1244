package main

import (
	"context"
	"slices"
	"time"

	"joorsync/internal/catalog"
	"joorsync/internal/config"
	"joorsync/internal/joorsim"
	"joorsync/internal/store/mirror"
)

// publishDefinition is the same for joorsync and for River.
const publishDefinition = "concurrency: 16"

// publish sends a catalog to one receiver, with a request for each product. The clock
// runs from before the products are queued until the last one is received.
func publish(ctx context.Context, b *bench) error {
	products, rates := b.scaled(50_000), map[string]float64{}
	askRiver := func(_ *rig, p *process, url string) (string, error) { return askRiverToPublish(ctx, p, url) }
	for _, e := range []struct {
		contender
		begin func(r *rig, p *process, url string) (secret string, _ error)
	}{
		{contender{"joorsync", joorsync}, func(r *rig, _ *process, url string) (string, error) {
			return r.addDestination(ctx, url, publishDefinition)
		}},
		{contender{"river", peer(riverPublisher).start}, askRiver},
		{contender{"plain_river", peer(plainRiverPublisher).start}, askRiver},
	} {
		err := withRig(ctx, func(r *rig) error {
			receiver := newReceiver()
			defer receiver.Close()
			if err := r.fillWith(ctx, joorsim.NewCatalog(b.seed, products, nil)); err != nil {
				return err
			}
			p, err := e.start(ctx, r)
			if err != nil {
				return err
			}
			before, err := r.cpu()
			if err != nil {
				return err
			}
			began := time.Now()
			secret, err := e.begin(r, p, receiver.URL)
			if err != nil {
				return err
			}
			requests, err := receiver.await(ctx, products)
			if err != nil {
				return err
			}
			rates[e.name] = float64(products) / requests[products-1].at.Sub(began).Seconds()
			b.record("publish_"+e.name+"_per_s", rates[e.name])
			b.record("publish_"+e.name+"_first_ms", requests[0].at.Sub(began).Seconds()*1000)
			if err := b.recordCPU(r, "publish_"+e.name, before, products); err != nil {
				return err
			}
			_, err = r.checkReceived(ctx, requests, secret)
			return err
		})
		if err != nil {
			return err
		}
	}
	b.record("publish_vs_river", rates["joorsync"]/rates["river"])
	b.record("publish_vs_plain_river", rates["joorsync"]/rates["plain_river"])
	return nil
}

// fillWith writes a catalog to the mirror directly, and does the upkeep that would otherwise fall into what is timed.
func (r *rig) fillWith(ctx context.Context, products *joorsim.Catalog) error {
	mirror, err := mirror.Open(r.DatabaseURL, 2)
	if err != nil {
		return err
	}
	defer mirror.Close()
	for ids := range slices.Chunk(products.IDs(), 500) {
		var batch []catalog.Delivery
		for _, id := range ids {
			d := products.Publish(id)
			batch = append(batch, catalog.Delivery{Account: config.DefaultAccount, ID: d.ID, ReceivedAt: catalog.Arrival(time.Now()), Body: d.Body})
		}
		if _, err := mirror.Deliveries.Apply(ctx, batch); err != nil {
			return err
		}
	}
	for more := true; more; {
		if more, err = mirror.SearchIndex.Advance(ctx); err != nil {
			return err
		}
	}
	return r.settle(ctx)
}
