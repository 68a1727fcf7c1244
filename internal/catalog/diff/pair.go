package diff

import (
	"cmp"
	"slices"
)

// The two lists of a comparison, as indexes.
const (
	oldSide = 0
	newSide = 1
)

// unpaired stands for the index of an entry that does not exist.
const unpaired = -1

// pairing says which entries of two lists are the same entry, before and after.
type pairing struct {
	lists   [2][]value
	partner [2][]int // for each entry, its index in the other list
}

// pairUp pairs equal entries first, and then those that are most alike.
func pairUp(before, after []value) pairing {
	p := pairing{lists: [2][]value{before, after}}
	for side, list := range p.lists {
		p.partner[side] = slices.Repeat([]int{unpaired}, len(list))
	}
	for i := range min(len(before), len(after)) {
		if before[i].exact == after[i].exact {
			p.join(i, i)
		}
	}
	if len(before) == 1 && len(after) == 1 { // there is no choice to weigh
		if before[0].anyOrder == after[0].anyOrder || shareAFact(&before[0], &after[0]) {
			p.join(0, 0)
		}
		return p
	}
	p.pairEqual(func(v *value) uint64 { return v.exact })
	p.pairEqual(func(v *value) uint64 { return v.anyOrder })
	p.pairAlike()
	return p
}

func (p pairing) join(i, j int) { p.partner[oldSide][i], p.partner[newSide][j] = j, i }

// open lists the entries of each side that have no partner yet, and reports whether both sides have some.
func (p pairing) open() (open [2][]int, both bool) {
	for side, partners := range p.partner {
		for i, partner := range partners {
			if partner == unpaired {
				open[side] = append(double(open[side]), i)
			}
		}
	}
	return open, len(open[oldSide]) > 0 && len(open[newSide]) > 0
}

// pairEqual pairs open entries that have the same hash. Duplicates are paired in their order.
func (p pairing) pairEqual(hash func(*value) uint64) {
	open, both := p.open()
	if !both {
		return
	}
	waiting := map[uint64][]int{}
	for _, i := range open[oldSide] {
		h := hash(&p.lists[oldSide][i])
		waiting[h] = append(waiting[h], i)
	}
	for _, j := range open[newSide] {
		h := hash(&p.lists[newSide][j])
		if queue := waiting[h]; len(queue) > 0 {
			p.join(queue[0], j)
			waiting[h] = queue[1:]
		}
	}
}

// pairAlike pairs the open entries that are most alike, best first. An entry whose
// candidates all went to others gets new ones in the next round.
func (p pairing) pairAlike() {
	const rounds = 3
	open, both := p.open()
	if !both {
		return
	}
	type match struct {
		candidate
		score float64
	}
	alike := newLikeness(p.lists, open)
	for range rounds {
		candidates := alike.candidates(open)
		matches := make([]match, 0, len(candidates))
		for _, c := range candidates {
			if score, enough := alike.score(c); enough {
				matches = append(matches, match{c, score})
			}
		}
		slices.SortFunc(matches, func(a, b match) int {
			if a.score != b.score {
				return cmp.Compare(b.score, a.score)
			}
			return cmp.Or(a.distance()-b.distance(), a.before-b.before, a.after-b.after)
		})
		for _, m := range matches {
			if p.partner[oldSide][m.before] == unpaired && p.partner[newSide][m.after] == unpaired {
				p.join(m.before, m.after)
			}
		}
		if open, both = p.open(); !both || len(matches) == 0 {
			return
		}
	}
}

// reordered reports whether the entries that are in both lists changed their order. Equal entries
// can stand in for each other, so it does not matter which of two duplicates was paired.
func (p pairing) reordered() bool {
	if slices.IsSorted(slices.DeleteFunc(slices.Clone(p.partner[oldSide]), func(j int) bool { return j == unpaired })) {
		return false
	}
	// Each entry goes by the hash of what it was before.
	var order [2][]uint64
	counts := [2]map[uint64]int{{}, {}}
	for side, list := range p.lists {
		for i, entry := range list {
			if partner := p.partner[side][i]; side == newSide && partner != unpaired {
				entry = p.lists[oldSide][partner]
			}
			order[side] = append(order[side], entry.exact)
			counts[side][entry.exact]++
		}
	}
	a := slices.DeleteFunc(order[oldSide], func(h uint64) bool { return counts[newSide][h] == 0 })
	b := slices.DeleteFunc(order[newSide], func(h uint64) bool { return counts[oldSide][h] == 0 })
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] == b[0]:
			a, b = a[1:], b[1:]
		case counts[oldSide][a[0]] > counts[newSide][a[0]]: // a duplicate that was removed
			counts[oldSide][a[0]]--
			a = a[1:]
		case counts[newSide][b[0]] > counts[oldSide][b[0]]: // a duplicate that was added
			counts[newSide][b[0]]--
			b = b[1:]
		default:
			return true
		}
	}
	return false
}
