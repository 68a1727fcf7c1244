package joorsim

import (
	"fmt"
	"time"
)

// Delivery is the webhook that announces one change. A change takes effect in
// the catalog at once, whether or not its delivery is ever sent.
type Delivery struct {
	ID        string
	Event     string
	ProductID string
	Body      []byte
}

// The names of the events.
const (
	Created = "product.created"
	Updated = "product.updated"
	Deleted = "product.deleted"
)

// webhookBody is a webhook's JSON. It carries the whole product, whatever changed.
type webhookBody struct {
	DeliveryID string    `json:"delivery_id"`
	Event      string    `json:"event"`
	Changes    []Section `json:"changes,omitzero"`
	Data       struct {
		ProductID string   `json:"product_id,omitzero"`
		Product   *Product `json:"product,omitzero"`
	} `json:"data"`
}

// Create adds a product.
func (c *Catalog) Create() Delivery {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.products = append(c.products, state{})
	return c.publish(len(c.products) - 1)
}

// Publish announces a product as created, at a new version. This restores a deleted product.
func (c *Catalog) Publish(id string) Delivery {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.publish(c.mustIndex(id))
}

// Edit changes the content of sections of a live product, at a new version.
func (c *Catalog) Edit(id string, changed ...Section) Delivery {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.edit(c.bumpVersion(c.mustIndex(id)), changed...)
}

// Tie is Edit without a new version: different content under the same version_at.
func (c *Catalog) Tie(id string, changed ...Section) Delivery {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.edit(c.mustIndex(id), changed...)
}

// Clear empties the lists of a section other than Core, until its next edit.
func (c *Catalog) Clear(id string, section Section) Delivery {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.clear(c.mustIndex(id), section)
}

// Delete removes a product.
func (c *Catalog) Delete(id string) Delivery {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.delete(c.mustIndex(id))
}

// RandomChange makes a random change. The catalog must not be empty. Most changes are edits; the
// rest are ties, emptied lists, deletes and restores. Three in ten touch the same product as the
// previous change, so that reordering matters.
func (c *Catalog) RandomChange() Delivery {
	c.mu.Lock()
	defer c.mu.Unlock()
	index := c.lastChanged
	if c.rng.IntN(10) >= 3 {
		index = c.rng.IntN(len(c.products))
	}
	section := pick(c.rng, sections[:])
	switch roll := c.rng.IntN(100); {
	case c.products[index].deleted:
		return c.publish(index)
	case roll < 4:
		return c.delete(index)
	case roll < 6:
		return c.clear(index, Collections)
	case roll < 14:
		return c.edit(index, section)
	case roll < 24 && section != Core:
		return c.edit(c.bumpVersion(index), Core, section)
	default:
		return c.edit(c.bumpVersion(index), section)
	}
}

// bumpVersion gives a product a new version, and returns its index.
func (c *Catalog) bumpVersion(index int) int {
	s := &c.products[index]
	s.version = max(time.Now().UnixMicro(), s.version+1)
	return index
}

func (c *Catalog) publish(index int) Delivery {
	c.products[index].deleted = false
	return c.newDelivery(c.bumpVersion(index), Created, sections[:]...)
}

func (c *Catalog) edit(index int, changed ...Section) Delivery {
	for _, section := range changed {
		c.products[index].revisions[section.index()]++
		c.products[index].cleared[section.index()] = false
	}
	return c.newDelivery(index, Updated, changed...)
}

func (c *Catalog) clear(index int, section Section) Delivery {
	c.products[index].cleared[section.index()] = true
	return c.newDelivery(c.bumpVersion(index), Updated, section)
}

func (c *Catalog) delete(index int) Delivery {
	c.products[index].deleted = true
	return c.newDelivery(index, Deleted)
}

func (c *Catalog) newDelivery(index int, event string, changed ...Section) Delivery {
	c.lastChanged = index
	c.deliveries++
	b := webhookBody{DeliveryID: fmt.Sprintf("dlv-%s-%06d", c.run, c.deliveries), Event: event, Changes: changed}
	c.history.add(index, c.products[index], b.DeliveryID, changed)
	if event == Deleted {
		b.Data.ProductID = productID(index)
	} else {
		b.Data.Product = new(c.render(index, c.products[index]).withoutEmptyLists())
	}
	return Delivery{ID: b.DeliveryID, Event: event, ProductID: productID(index), Body: encode(b)}
}

// withoutEmptyLists drops the keys of empty lists, as JOOR's webhooks may.
func (p Product) withoutEmptyLists() Product {
	p.Images, p.Colors = nilIfEmpty(p.Images), nilIfEmpty(p.Colors)
	p.Prices, p.Collections = nilIfEmpty(p.Prices), nilIfEmpty(p.Collections)
	return p
}

func nilIfEmpty[T any](list []T) []T {
	if len(list) == 0 {
		return nil
	}
	return list
}
