package diff

import (
	"cmp"
	"math/bits"
	"slices"
	"strconv"

	"joorsync/internal/catalog/tree"
)

// labeller picks the values by which a person can tell an entry from the others in its list.
type labeller struct {
	lists   [2][]value
	columns []column // the fields that a label may use, best first
	ready   bool
	cells   [2][]*value                       // a row for each entry, one after another
	counts  [2]map[columnSet]map[uint64]int32 // how many entries have each combination of values
}

// column is one scalar field of a list's entries.
type column struct {
	path     uint64
	name     string
	form     form
	forms    formCounts
	distinct int
}

// columnSet has a bit for each of a labeller's columns.
type columnSet uint8

// mostColumns bounds the sets of columns, each of which may cost one pass over the list.
const mostColumns = 8

// label names the entry at i in the old list and j in the new one, by values that did not change.
// Either index may be unpaired.
func (l *labeller) label(i, j int) []string {
	at, paired := [2]int{i, j}, i != unpaired && j != unpaired
	side := oldSide
	if i == unpaired {
		side = newSide
	}
	if l.lists[side][at[side]].IsScalar() {
		return nil // it is its own name
	}
	if !l.ready {
		l.chooseColumns()
	}

	var usable, words columnSet
	for n, c := range l.columns {
		cell := l.row(side, at[side])[n]
		if cell == nil || cell.Kind == tree.Null || cell.Text == "" {
			continue
		}
		if paired {
			if now := l.row(newSide, j)[n]; now == nil || now.Text != cell.Text {
				continue
			}
		}
		if usable |= 1 << n; c.form == word {
			words |= 1 << n
		}
	}
	chosen, lookalikes := l.narrow(usable, at)
	switch {
	case bits.OnesCount8(uint8(words)) <= 2: // "Camel, EUR" reads better than "EUR", even if all are Camel
		chosen |= words
	case chosen == 0:
		chosen = words.first() | (words &^ words.first()).first()
	}
	if chosen == 0 {
		chosen = usable.first()
	}

	label := l.texts(chosen, side, at[side])
	if lookalikes > 1 && paired {
		label = append(label, "#"+strconv.Itoa(i+1))
	}
	return label
}

// row returns an entry's value in each column, or nil where it has none.
func (l *labeller) row(side, entry int) []*value {
	return l.cells[side][entry*len(l.columns):][:len(l.columns)]
}

// first is the set of the best column alone.
func (s columnSet) first() columnSet { return s & -s }

// narrow takes the best columns until they single out the entry, and then drops those that
// later ones have made needless. It also returns how many entries have those values.
func (l *labeller) narrow(usable columnSet, at [2]int) (chosen columnSet, lookalikes int) {
	lookalikes = l.lookalikes(0, at)
	for rest := usable; rest != 0 && lookalikes > 1; rest &^= rest.first() {
		if fewer := l.lookalikes(chosen|rest.first(), at); fewer < lookalikes {
			chosen, lookalikes = chosen|rest.first(), fewer
		}
	}
	for n := len(l.columns) - 2; n >= 0; n-- {
		if without := chosen &^ (1 << n); without != chosen && chosen>>n > 1 && l.lookalikes(without, at) == lookalikes {
			chosen = without
		}
	}
	return chosen, lookalikes
}

// lookalikes counts the entries that have the same values as this one in some columns, itself included.
func (l *labeller) lookalikes(set columnSet, at [2]int) (most int) {
	for side, i := range at {
		if i != unpaired {
			most = max(most, l.count(set, side, i))
		}
	}
	return most
}

func (l *labeller) count(set columnSet, side, entry int) (n int) {
	const short = 16
	size, own := len(l.lists[side]), l.combination(set, side, entry)
	if set == 0 {
		return size
	} else if size <= short {
		for i := range size {
			if l.combination(set, side, i) == own {
				n++
			}
		}
		return n
	}
	if l.counts[side] == nil {
		l.counts[side] = map[columnSet]map[uint64]int32{}
	}
	counts := l.counts[side][set]
	if counts == nil {
		counts = map[uint64]int32{}
		for i := range size {
			counts[l.combination(set, side, i)]++
		}
		l.counts[side][set] = counts
	}
	return int(counts[own])
}

// combination is a hash of an entry's values in some columns.
func (l *labeller) combination(set columnSet, side, entry int) (hash uint64) {
	for n, cell := range l.row(side, entry) {
		if set&(1<<n) != 0 && cell != nil {
			hash += mix(uint64(n), cell.exact)
		}
	}
	return hash
}

// texts returns an entry's values in some columns: words first, and otherwise by key.
func (l *labeller) texts(set columnSet, side, entry int) []string {
	chosen := make([]int, 0, mostColumns)
	for n := range l.columns {
		if set&(1<<n) != 0 {
			chosen = append(chosen, n)
		}
	}
	slices.SortFunc(chosen, func(a, b int) int { return byReadability(&l.columns[a], &l.columns[b]) })
	texts := make([]string, len(chosen))
	for i, n := range chosen {
		texts[i] = l.row(side, entry)[n].Text
	}
	return texts
}

func byReadability(a, b *column) int {
	return cmp.Or(cmp.Compare(a.form, b.form), cmp.Compare(a.name, b.name), cmp.Compare(a.path, b.path))
}
