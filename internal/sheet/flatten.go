package sheet

import (
	"maps"
	"slices"
	"strings"

	"joorsync/internal/catalog/tree"
)

// list is a list, or a keyed object, whose entries get a row each.
type list struct {
	shape *shape
	node  tree.Node
}

// split adds a value's scalars to a row, and collects the lists that need rows of their own.
// The shape must have learned the value.
func (s *shape) split(node tree.Node, cells row, lists []list) (row, []list) {
	switch {
	case isEmpty(node):
		// An empty value makes a column only if nothing else shows that its key exists.
		if len(s.fields) == 0 && !s.hasRows() {
			cells = append(cells, s.value.text(""))
		}
	case node.IsScalar():
		cells = append(cells, s.value.scalar(node))
	case node.Kind == tree.Object && !s.keyed:
		for _, child := range node.Children {
			cells, lists = s.fields[child.Key].split(child, cells, lists)
		}
	case s.hasRows():
		lists = append(lists, list{s, node})
	default:
		cells = append(cells, s.value.text(Inline(node)))
	}
	return cells, lists
}

func isEmpty(node tree.Node) bool {
	return node.Kind == tree.Null || !node.IsScalar() && len(node.Children) == 0
}

// rows emits a row for each innermost entry of a value, after the cells of its parents. Two
// lists side by side give their rows one after the other, and are never multiplied.
func (s *shape) rows(node tree.Node, parents row, emit emitRow) error {
	cells, lists := s.split(node, parents, nil)
	if len(lists) == 0 {
		return emit(cells)
	}
	for _, list := range lists {
		if err := list.rows(cells, emit); err != nil {
			return err
		}
	}
	return nil
}

func (l list) rows(parents row, emit emitRow) error {
	for _, entry := range l.node.Children {
		cells := parents
		if l.node.Kind == tree.Object {
			cells = append(cells, l.shape.key.text(entry.Key))
		}
		if err := l.shape.entry.rows(entry, cells, emit); err != nil {
			return err
		}
	}
	return nil
}

// listPlace is a place in the JSON whose entries get a row each.
type listPlace struct {
	shape *shape
	path  string
}

// columnMaker gives the places of one part their columns in a table.
type columnMaker struct {
	table  *table
	part   string
	prices *priceEvidence // nil in any other part
}

// addEntry adds the columns of an entry, and then those of the lists inside it.
func (m columnMaker) addEntry(s *shape, path string) {
	for _, list := range m.addFields(s, path, joinPath(path, "(value)")) {
		m.addList(list)
	}
}

func (m columnMaker) addList(list listPlace) {
	m.table.startGroup()
	list.shape.key = m.add(joinPath(list.path, "(key)"))
	m.addEntry(list.shape.entry, list.path)
}

// addFields adds the columns for the cells that split makes, and returns the places of the lists
// that split collects. scalarName is the name of the column for a scalar at the path itself.
func (m columnMaker) addFields(s *shape, path, scalarName string) (lists []listPlace) {
	s.value = m.add(scalarName)
	if s.hasRows() {
		lists = append(lists, listPlace{s, path})
	}
	for _, key := range slices.SortedFunc(maps.Keys(s.fields), alphabetically) {
		fieldPath := joinPath(path, quoteIfAny(key, `."`))
		lists = append(lists, m.addFields(s.fields[key], fieldPath, fieldPath)...)
	}
	return lists
}

func (m columnMaker) add(name string) *column {
	return m.table.add(&column{name: name, part: m.part, place: amongFields, tally: tally{prices: m.prices}})
}

func joinPath(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

func alphabetically(a, b string) int {
	if order := strings.Compare(strings.ToLower(a), strings.ToLower(b)); order != 0 {
		return order
	}
	return strings.Compare(a, b)
}
