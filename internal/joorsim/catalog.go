package joorsim

import (
	crand "crypto/rand"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Section is a name in the "changes" list of a webhook.
type Section string

// The sections.
const (
	Core        Section = "core"
	Images      Section = "images"
	SKUs        Section = "skus"
	Collections Section = "collection_membership"
)

var sections = [...]Section{Core, Images, SKUs, Collections}

func (s Section) index() int { return slices.Index(sections[:], s) }

// state is everything that render needs to build one product at one moment.
type state struct {
	version   int64 // Unix microseconds
	revisions [len(sections)]int32
	cleared   [len(sections)]bool
	deleted   bool
}

func (s state) revision(section Section) int   { return int(s.revisions[section.index()]) }
func (s state) isCleared(section Section) bool { return s.cleared[section.index()] }

// Catalog is a brand's products as JOOR holds them. The seed decides their
// content and the sequence of RandomChange; versions come from the real clock.
// It is safe for concurrent use. Changing a product that it never had panics.
type Catalog struct {
	seed uint64
	size func(index int) int
	run  string // keeps delivery IDs apart from those of an earlier catalog

	mu          sync.Mutex
	rng         *rand.Rand
	products    []state
	history     history
	deliveries  int
	lastChanged int // the product that changed last
}

// NewCatalog returns a catalog with the given number of products, at 32 bytes of memory each. size
// gives the approximate JSON size in bytes of the product at an index, 1,000 or more, and must be
// a pure function; nil means 1.5 to 3 kB.
func NewCatalog(seed uint64, products int, size func(index int) int) *Catalog {
	start := state{version: time.Now().UnixMicro()}
	return &Catalog{
		seed: seed, size: size, run: strings.ToLower(crand.Text()[:6]),
		rng:      rand.New(rand.NewPCG(seed, 1<<63)),
		products: slices.Repeat([]state{start}, products),
		history:  history{startCount: products, startState: start, changes: map[int][]loggedChange{}},
	}
}

const firstID = 100001

func productID(index int) string { return strconv.Itoa(firstID + index) }

// index finds a product, live or deleted. The caller holds c.mu.
func (c *Catalog) index(id string) (int, bool) {
	n, err := strconv.Atoi(id)
	return n - firstID, err == nil && n >= firstID && n-firstID < len(c.products)
}

func (c *Catalog) mustIndex(id string) int {
	index, ok := c.index(id)
	if !ok {
		panic(fmt.Sprintf("joorsim: the catalog never had product %q", id))
	}
	return index
}

// IDs lists the live products in order. The first of a catalog is "100001".
func (c *Catalog) IDs() []string {
	var ids []string
	for _, e := range c.live(nil, noLimit) {
		ids = append(ids, productID(e.index))
	}
	return ids
}

// Product returns a product if it is live.
func (c *Catalog) Product(id string) (Product, bool) {
	for _, e := range c.live([]string{id}, 1) {
		return c.render(e.index, e.state), true
	}
	return Product{}, false
}

// entry is a product as it was at one moment, not yet rendered.
type entry struct {
	index int
	state state
}

const noLimit = math.MaxInt32

// live returns up to limit live products: those with the given IDs, or all if ids is nil.
func (c *Catalog) live(ids []string, limit int) []entry {
	return c.liveAt(time.Time{}, ids, 0, limit)
}

// liveAt is like live for the catalog as it was at a time, and leaves out the first skip products.
// The zero time means now.
func (c *Catalog) liveAt(at time.Time, ids []string, skip, limit int) []entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	var entries []entry
	consider := func(index int) {
		s := c.products[index]
		if !at.IsZero() {
			s = c.history.stateAt(index, at)
		}
		switch {
		case s.deleted:
		case skip > 0:
			skip--
		case len(entries) < limit:
			entries = append(entries, entry{index, s})
		}
	}
	for _, id := range ids {
		if index, ok := c.index(id); ok {
			consider(index)
		}
	}
	for index := 0; ids == nil && index < len(c.products) && len(entries) < limit; index++ {
		consider(index)
	}
	return entries
}
