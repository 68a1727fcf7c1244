package diff

import (
	"cmp"
	"math/bits"
	"slices"
)

// candidate is an entry of each list that may be the same entry.
type candidate struct{ before, after int }

func (c candidate) distance() int { return max(c.before-c.after, c.after-c.before) }

// candidates returns the pairs of open entries that are worth scoring. In short lists that is all of them.
// In long ones it is those with a clue in common, which makes a bounded number for each entry.
func (l *likeness) candidates(open [2][]int) (found []candidate) {
	const short, fewWithClue = 40, 9
	if max(len(open[oldSide]), len(open[newSide])) <= short {
		return everyPair(nil, open)
	}

	// A clue and its entry are packed into one number, as that sorts fastest: hash, side, index.
	indexBits := bits.Len(uint(max(len(l.held[oldSide]), len(l.held[newSide]))))
	indexMask, hashShift := uint64(1)<<indexBits-1, indexBits+1
	var packed, clues []uint64
	for side := range open {
		for _, i := range open[side] {
			clues = l.appendClues(clues[:0], l.held[side][i])
			for _, clue := range clues {
				packed = append(double(packed), clue<<hashShift|uint64(side)<<indexBits|uint64(i))
			}
		}
	}
	slices.Sort(packed)
	packed = slices.Compact(packed)

	var group [2][]int // the entries that have one clue
	seen := make([][]int, len(l.held[oldSide]))
	var pairs []candidate
	for n, p := range packed {
		side := p >> indexBits & 1
		group[side] = append(group[side], int(p&indexMask))
		if n+1 < len(packed) && packed[n+1]>>hashShift == p>>hashShift {
			continue
		}
		if len(group[oldSide])*len(group[newSide]) <= fewWithClue {
			pairs = everyPair(pairs[:0], group)
		} else {
			pairs = pairsInOrder(pairs[:0], group)
		}
		for _, c := range pairs {
			if !slices.Contains(seen[c.before], c.after) {
				seen[c.before] = append(seen[c.before], c.after)
				found = append(double(found), c)
			}
		}
		group[oldSide], group[newSide] = group[oldSide][:0], group[newSide][:0]
	}
	return found
}

func everyPair(pairs []candidate, entries [2][]int) []candidate {
	for _, i := range entries[oldSide] {
		for _, j := range entries[newSide] {
			pairs = append(pairs, candidate{i, j})
		}
	}
	return pairs
}

// pairsInOrder pairs the first with the first, and so on.
func pairsInOrder(pairs []candidate, entries [2][]int) []candidate {
	for n := range min(len(entries[oldSide]), len(entries[newSide])) {
		pairs = append(pairs, candidate{entries[oldSide][n], entries[newSide][n]})
	}
	return pairs
}

// appendClues adds hashes of some sets of an entry's facts, which its partner is likely to have too:
//   - a rare fact alone, such as a SKU;
//   - its most trusted facts together, such as colour and currency, for a partner whose other fields changed;
//   - all its facts but one, for a partner in which any one field changed.
func (l *likeness) appendClues(clues []uint64, held []heldFact) []uint64 {
	const mostAlone, mostTogether, rare = 4, 20, 3
	facts := make([]*factStats, 0, 64)
	var all uint64
	for _, h := range held {
		if f := &l.facts[h.index]; f.isShared() {
			all += f.hash
			if int(f.all[oldSide]) < len(l.held[oldSide]) || int(f.all[newSide]) < len(l.held[newSide]) {
				facts = append(facts, f) // one that every entry has would narrow nothing down
			}
		}
	}
	if all == 0 {
		return clues
	}
	slices.SortFunc(facts, func(a, b *factStats) int {
		return cmp.Or(cmp.Compare(l.fields[b.field].trust, l.fields[a.field].trust), cmp.Compare(a.field, b.field), cmp.Compare(a.hash, b.hash))
	})
	clues = append(clues, all)
	var together uint64
	alone := 0
	for n, f := range facts {
		if max(f.open[oldSide], f.open[newSide]) <= rare && alone < mostAlone {
			clues = append(clues, f.hash)
			alone++
		}
		if n < mostTogether && (alone == 0 || n < mostAlone) {
			together += f.hash
			clues = append(clues, together, all-f.hash)
		}
	}
	return clues
}
