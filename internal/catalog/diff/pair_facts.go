package diff

import (
	"cmp"
	"slices"

	"github.com/zeebo/xxh3"
)

// fact is one scalar in an entry, such as "its currency is EUR". Entries are alike if they share facts.
type fact struct {
	field uint64  // a hash of the keys that lead to it
	hash  uint64  // of the field and the scalar's plain text
	share float32 // 1 for the entry's own field; the facts of a nested list share a little less than that
	form  form
}

// appendFacts adds an entry's facts. A nested list counts as one field however long it is,
// so that it cannot outvote the entry's own name.
func appendFacts(facts []fact, entry *value) []fact {
	entry.fields(0, func(path uint64, field *value) {
		if field.IsScalar() {
			f := formOf(field)
			facts = append(facts, fact{path, mix(path, xxh3.HashString(plainText(field, f))), 1, f})
			return
		}
		sample := sampleFacts(field)
		for _, f := range sample {
			facts = append(facts, fact{mix(path, f.field), mix(path, f.hash), 0.9 / float32(len(sample)), f.form})
		}
	})
	return facts
}

// sampleFacts returns the facts of a list's entries, or some of them if there are many.
// It keeps those with the lowest hashes, so similar lists give similar samples.
func sampleFacts(list *value) []fact {
	const most = 32
	if list.sample != nil {
		return *list.sample
	}
	facts := make([]fact, 0, 2*most)
	trim := func() {
		slices.SortFunc(facts, func(a, b fact) int { return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.form, b.form)) })
		facts = slices.CompactFunc(facts, func(a, b fact) bool { return a.hash == b.hash })
		facts = facts[:min(len(facts), most)]
	}
	for i := range list.items {
		if facts = appendFacts(facts, &list.items[i]); len(facts) > 4*most {
			trim()
		}
	}
	trim()
	list.sample = new(slices.Clone(facts))
	return *list.sample
}

func shareAFact(a, b *value) bool {
	for i := range min(len(a.items), len(b.items)) { // the usual case, which needs no facts
		if a.Kind == b.Kind && a.items[i].IsScalar() && a.items[i].key == b.items[i].key && a.items[i].exact == b.items[i].exact {
			return true
		}
	}
	hashes := map[uint64]bool{}
	for _, f := range appendFacts(nil, a) {
		hashes[f.hash] = true
	}
	return slices.ContainsFunc(appendFacts(nil, b), func(f fact) bool { return hashes[f.hash] })
}
