package joorsim

import (
	"slices"
	"sort"
	"time"
)

// history is the catalog's log of changes. A product that never changed has no entry in it.
type history struct {
	startCount int                    // products that existed at the start
	startState state                  // of each of them
	changes    map[int][]loggedChange // by the product's index, oldest first
}

// loggedChange is one change to one product.
type loggedChange struct {
	at         time.Time
	state      state // after the change
	deliveryID string
	named      []Section // the sections that its delivery names
}

func (h *history) add(index int, after state, deliveryID string, named []Section) {
	change := loggedChange{at: time.Now(), state: after, deliveryID: deliveryID, named: slices.Clone(named)}
	h.changes[index] = append(h.changes[index], change)
}

// until returns a product's changes up to a moment, oldest first.
func (h *history) until(index int, at time.Time) []loggedChange {
	changes := h.changes[index]
	return changes[:sort.Search(len(changes), func(i int) bool { return changes[i].at.After(at) })]
}

// stateAt returns a product's state at a time. A product that was not yet created counts as
// deleted. One that existed at the start also counts as existing at any earlier time.
func (h *history) stateAt(index int, at time.Time) state {
	if changes := h.until(index, at); len(changes) > 0 {
		return changes[len(changes)-1].state
	}
	if index < h.startCount {
		return h.startState
	}
	return state{deleted: true}
}

// changesUntil returns a product's index and its changes up to a time, oldest first. If the
// product existed at the start, the first entry is that starting state, with no delivery ID. The
// list is empty if the product had not been created by then.
func (c *Catalog) changesUntil(id string, at time.Time) (int, []loggedChange) {
	c.mu.Lock()
	defer c.mu.Unlock()
	index, ok := c.index(id)
	if !ok {
		return 0, nil
	}
	var start []loggedChange
	if index < c.history.startCount {
		start = []loggedChange{{state: c.history.startState}}
	}
	return index, slices.Concat(start, c.history.until(index, at))
}
