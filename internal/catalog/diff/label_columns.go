package diff

import (
	"cmp"
	"slices"

	"joorsync/internal/catalog/tree"
)

// chooseColumns finds the fields that labels may use: the most readable ones, and the two that
// vary most, in case the readable ones cannot tell the entries apart.
func (l *labeller) chooseColumns() {
	const mostVaried = 2
	all := l.allColumns()
	slices.SortFunc(all, func(a, b column) int {
		return cmp.Or(cmp.Compare(b.distinct, a.distinct), byReadability(&a, &b))
	})
	if len(all) > mostColumns {
		// A field that is the same in every entry is the first to be left out.
		slices.SortStableFunc(all[mostVaried:], func(a, b column) int {
			return cmp.Or(cmp.Compare(min(b.distinct, 2), min(a.distinct, 2)), cmp.Compare(a.form, b.form))
		})
		all = all[:mostColumns]
	}
	slices.SortStableFunc(all, func(a, b column) int { return cmp.Compare(a.form, b.form) })
	l.columns, l.ready = all, true

	for side, list := range l.lists {
		l.cells[side] = make([]*value, len(list)*len(l.columns))
	}
	l.eachCell(func(side, entry int, path uint64, cell *value) {
		for n := range l.columns {
			if l.columns[n].path == path {
				l.row(side, entry)[n] = cell
			}
		}
	})
}

// allColumns describes every scalar field of the entries. It counts distinct values
// in one list only, since a field that merely changed does not tell entries apart.
func (l *labeller) allColumns() []column {
	all := make([]column, 0, 4)
	counted := oldSide
	if len(l.lists[newSide]) > len(l.lists[oldSide]) {
		counted = newSide
	}
	indexes, seen := map[uint64]int32{}, map[uint64]int32{}
	l.eachCell(func(side, _ int, path uint64, cell *value) {
		index, isNew := intern(indexes, path)
		if isNew {
			all = append(all, column{path: path, name: cell.Key})
		} else if side != counted {
			return
		}
		all[index].forms[formOf(cell)]++
		if side == counted {
			if _, isNew := intern(seen, mix(path, cell.exact)); isNew {
				all[index].distinct++
			}
		}
	})
	for i := range all {
		all[i].form = all[i].forms.usual()
	}
	return all
}

// eachCell visits the scalar fields of every entry. An entry that is itself
// a list, such as ["EUR", 60.00], has its first few places for fields.
func (l *labeller) eachCell(visit func(side, entry int, path uint64, cell *value)) {
	for side, list := range l.lists {
		for i := range list {
			ifScalar := func(path uint64, field *value) {
				if field.IsScalar() {
					visit(side, i, path, field)
				}
			}
			switch entry := &list[i]; entry.Kind {
			case tree.Object:
				entry.fields(0, ifScalar)
			case tree.List:
				for place := range min(len(entry.items), mostColumns) {
					ifScalar(uint64(place), &entry.items[place])
				}
			}
		}
	}
}
