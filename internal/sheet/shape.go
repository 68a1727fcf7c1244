package sheet

import (
	"strings"

	"joorsync/internal/catalog/tree"
)

const (
	// An object with more different keys than this, over all products, is keyed.
	maxFields = 200
	// An object with no more keys than this is keyed only if they look like IDs.
	fewFields = 8
)

// shape is what was found at one place in the JSON, over all products. A place may hold a
// scalar in one product, a list in the next and an object in a third.
type shape struct {
	values, objects, lists int               // how many values were seen here, and how many were objects or lists
	fields                 map[string]*shape // of the objects, unless they are keyed
	entry                  *shape            // of the lists' entries, and of the values of keyed objects

	// keyed means that the objects here stand in for lists: their keys are data, such as SKUs.
	keyed bool
	// neverKeyed is set for core, whose keys are known to be the names of fields.
	neverKeyed bool
	// isPart is set for a whole list of a product, where even a scalar gets a row.
	isPart bool

	value, key *column // for a scalar here, and for the keys of a keyed object
}

// learn adds one value to the shape.
func (s *shape) learn(node tree.Node) {
	s.values++
	switch node.Kind {
	case tree.List:
		s.lists++
		for _, child := range node.Children {
			s.entryShape().learn(child)
		}
	case tree.Object:
		s.objects++
		for _, child := range node.Children {
			s.fieldShape(child.Key).learn(child)
		}
	}
}

func (s *shape) entryShape() *shape {
	if s.entry == nil {
		s.entry = &shape{}
	}
	return s.entry
}

// fieldShape returns the shape of the values under a key. A key too many makes the object
// keyed at once, so that memory does not grow with the catalog.
func (s *shape) fieldShape(key string) *shape {
	if field, ok := s.fields[key]; ok {
		return field
	}
	if len(s.fields) == maxFields && !s.neverKeyed {
		s.makeKeyed()
	}
	if s.keyed {
		return s.entryShape()
	}
	if s.fields == nil {
		s.fields = map[string]*shape{}
	}
	s.fields[key] = &shape{}
	return s.fields[key]
}

func (s *shape) makeKeyed() {
	for _, field := range s.fields {
		s.entryShape().merge(field)
	}
	s.keyed, s.fields = true, nil
}

func (s *shape) merge(other *shape) {
	s.values += other.values
	s.objects += other.objects
	s.lists += other.lists
	if other.keyed {
		s.makeKeyed()
	}
	for key, field := range other.fields {
		s.fieldShape(key).merge(field)
	}
	if other.entry != nil {
		s.entryShape().merge(other.entry)
	}
}

// findKeyedObjects finds those that have too few keys to be caught by maxFields. Call it
// after the last value was learned.
func (s *shape) findKeyedObjects() {
	if !s.neverKeyed && s.keysLookLikeData() {
		s.makeKeyed()
	}
	for _, field := range s.fields {
		field.findKeyedObjects()
	}
	if s.entry != nil {
		s.entry.findKeyedObjects()
	}
}

// keysLookLikeData is the rule that docs/spreadsheets.md explains.
func (s *shape) keysLookLikeData() bool {
	var withDigit, nested, seenOnce int
	for key, field := range s.fields {
		if strings.ContainsAny(key, digits) {
			withDigit++
		}
		if !field.onlyScalars() {
			nested++
		}
		if field.values == 1 {
			seenOnce++
		}
	}
	keys := len(s.fields)
	if withDigit == keys && nested > 0 {
		return true
	}
	return keys > fewFields && (nested*10 >= keys*9 || seenOnce == keys && s.objects > 1)
}

func (s *shape) onlyScalars() bool { return s.objects == 0 && s.lists == 0 }

// hasRows reports whether the entries here get a row each. A list of scalars shares one cell.
func (s *shape) hasRows() bool {
	return s.entry != nil && (s.keyed || s.isPart || !s.entry.onlyScalars())
}
