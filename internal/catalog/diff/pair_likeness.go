package diff

import (
	"cmp"
	"math"
	"slices"
)

// likeness scores how alike two entries are, from the facts that they share.
//
// Counting shared facts is not enough. If every price rises by one step, Camel's new wholesale and
// retail prices are Navy's old ones, and two prices would outvote one colour. So each field is
// first judged over both lists, by how much its values look and behave like an entry's identity.
type likeness struct {
	facts  []factStats
	fields []fieldStats
	held   [2][][]heldFact // the facts of each open entry, in the order of their indexes
	bits   float64         // how much information singles out one entry of the longer list
}

type heldFact struct {
	index int32 // in likeness.facts
	share float32
}

type factStats struct {
	hash     uint64
	field    int32    // in likeness.fields
	open     [2]int32 // how many open entries of each side have it
	all      [2]int32 // how many entries of each side have it
	weight   float64  // what sharing it adds to a score, which ranks the candidates
	evidence float64  // the bits by which it shows that two entries are one
}

// isShared reports whether open entries of both sides have the fact.
func (f *factStats) isShared() bool { return f.open[oldSide] > 0 && f.open[newSide] > 0 }

// fieldStats describes the values that one field has in the open entries.
type fieldStats struct {
	forms   formCounts
	values  [2]int32  // how many each side has
	kept    int32     // how many of them the other side has too
	places  [2]uint64 // a hash of the values with their places in the list
	repeats bool      // some value is in two entries of one list
	measure bool      // it says how much or whether, as a price, a quantity or a flag does
	trust   float64   // how far it can be taken for an entry's identity
}

func (f *fieldStats) keptHalf() bool {
	return f.kept > 0 && 2*f.kept >= min(f.values[oldSide], f.values[newSide])
}

func newLikeness(lists [2][]value, open [2][]int) *likeness {
	l := &likeness{bits: math.Log2(float64(max(len(lists[oldSide]), len(lists[newSide]))))}
	l.count(lists, open)
	l.weigh(open)
	return l
}

// count collects the facts of the open entries, and counts how many entries have each.
func (l *likeness) count(lists [2][]value, open [2][]int) {
	factIndex, fieldIndex := make(map[uint64]int32, 2*len(open[oldSide])), map[uint64]int32{}
	var facts []fact
	for side, list := range lists {
		l.held[side] = make([][]heldFact, len(list))
		for _, i := range open[side] {
			facts = appendFacts(facts[:0], &list[i])
			held := make([]heldFact, len(facts))
			for n, f := range facts {
				index, isNew := intern(factIndex, f.hash)
				if isNew {
					field, isNew := intern(fieldIndex, f.field)
					if isNew {
						l.fields = append(l.fields, fieldStats{})
					}
					l.facts = append(double(l.facts), factStats{hash: f.hash, field: field})
				}
				stats := &l.facts[index]
				stats.open[side]++
				stats.all[side]++
				field := &l.fields[stats.field]
				field.forms[f.form]++
				field.values[side]++
				field.places[side] += mix(f.hash, uint64(i))
				held[n] = heldFact{index, f.share}
			}
			slices.SortFunc(held, func(a, b heldFact) int { return cmp.Compare(a.index, b.index) })
			l.held[side][i] = held
		}
	}
	for side, list := range lists {
		for i := range list {
			if l.held[side][i] != nil {
				continue
			}
			facts = appendFacts(facts[:0], &list[i])
			for _, f := range facts {
				if index, found := factIndex[f.hash]; found {
					l.facts[index].all[side]++
				}
			}
		}
	}
	for _, f := range l.facts {
		field := &l.fields[f.field]
		field.kept += min(f.open[oldSide], f.open[newSide])
		field.repeats = field.repeats || max(f.all[oldSide], f.all[newSide]) > 1
	}
}

// intern numbers hashes from 0, in the order in which they are first seen.
func intern(indexes map[uint64]int32, hash uint64) (index int32, isNew bool) {
	index, found := indexes[hash]
	if !found {
		index = int32(len(indexes))
		indexes[hash] = index
	}
	return index, !found
}

// weigh gives each fact its weight and its evidence. Both grow with how rare the fact is.
func (l *likeness) weigh(open [2][]int) {
	textIdentifies := l.textIdentifies(open)
	for i := range l.fields {
		field := &l.fields[i]
		switch {
		case field.places[oldSide] == field.places[newSide]: // every value stayed in its place
			field.trust = 3
		case field.kept == min(field.values[oldSide], field.values[newSide]): // every value is still somewhere
			field.trust = 1
		default:
			field.trust = 0.25
		}
		// Amounts only break ties. So do numerals, unless the text leaves entries that look the same.
		form := field.forms.usual()
		if !form.isText() && (form != numeral || textIdentifies) {
			field.trust /= 1000
		}
		field.measure = !form.isText() && (form != numeral || (field.repeats && !field.keptHalf()))
	}
	for i := range l.facts {
		f := &l.facts[i]
		field := &l.fields[f.field]
		if min(field.values[oldSide], field.values[newSide]) == 0 {
			continue // a field that only one side has says nothing about which entry is which
		}
		rarity := l.bits - math.Log2(float64(max(f.all[oldSide], f.all[newSide])))
		f.weight, f.evidence = field.trust*(rarity+0.1), rarity
		if field.measure { // two entries may have the same price by chance
			f.evidence /= 2
		}
	}
}

// textIdentifies reports whether text that mostly stayed the same is enough to tell the open entries apart.
func (l *likeness) textIdentifies(open [2][]int) bool {
	steadyText := make([]bool, len(l.fields))
	for i := range l.fields {
		steadyText[i] = l.fields[i].keptHalf() && l.fields[i].forms.usual().isText()
	}
	for side := range open {
		texts := make([]uint64, len(open[side]))
		for n, i := range open[side] {
			rarity := 0.0
			for _, held := range l.held[side][i] {
				if f := &l.facts[held.index]; steadyText[f.field] {
					texts[n] += f.hash
					rarity += l.bits - math.Log2(float64(f.all[side]))
				}
			}
			if rarity < l.enough() { // it may look the same as an entry that is already paired
				return false
			}
		}
		slices.Sort(texts)
		if len(slices.Compact(texts)) < len(open[side]) {
			return false
		}
	}
	return true
}

// enough is the evidence beyond which no second entry is likely to have the same facts.
func (l *likeness) enough() float64 {
	const rounding = 1e-9
	return max(l.bits-1, l.bits*2/3) + rounding
}

// score says how alike two entries are, and whether that is enough to call them one entry. What they
// share must single them out or outweigh what they do not share, unless only their measures differ.
func (l *likeness) score(c candidate) (score float64, enough bool) {
	// A quarter of a nested list is as good evidence as a field.
	evidence := func(f heldFact) float64 { return l.facts[f.index].evidence * float64(min(1, 4*f.share)) }
	var (
		shared                float64
		differing             [2]float64
		sameName, anotherName bool
	)
	differs := func(side int, f heldFact) {
		differing[side] += evidence(f)
		anotherName = anotherName || (evidence(f) > 0 && !l.isMeasure(f))
	}
	for a, b := l.held[oldSide][c.before], l.held[newSide][c.after]; len(a)+len(b) > 0; {
		switch {
		case len(b) == 0 || (len(a) > 0 && a[0].index < b[0].index):
			differs(oldSide, a[0])
			a = a[1:]
		case len(a) == 0 || b[0].index < a[0].index:
			differs(newSide, b[0])
			b = b[1:]
		default:
			score += l.facts[a[0].index].weight * float64(min(a[0].share, b[0].share))
			shared += max(evidence(a[0]), evidence(b[0]))
			sameName = sameName || !l.isMeasure(a[0])
			a, b = a[1:], b[1:]
		}
	}
	return score, score > 0 && (shared >= min(l.enough(), differing[oldSide], differing[newSide]) || (sameName && !anotherName))
}

func (l *likeness) isMeasure(f heldFact) bool { return l.fields[l.facts[f.index].field].measure }
