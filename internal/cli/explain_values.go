package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// contrast lists the entries that only one of two values has. Unless full is set,
// it lists only the first few, and shortens long ones.
func contrast(leftName string, left json.RawMessage, rightName string, right json.RawMessage, full bool) []string {
	const fewEntries, width = 3, 120
	side := func(name string, own, other []string) (lines []string) {
		only := without(own, other)
		if len(only) == 0 && len(own) > 0 {
			only = []string{"nothing in their place"}
		}
		for i, entry := range orElse(only, "nothing") {
			if !full && i == fewEntries {
				return append(lines, fmt.Sprintf("%s and %d more", name, len(only)-i))
			}
			if short := fmt.Sprintf("%.*s", width, entry); !full && short != entry {
				entry = short + "…"
			}
			lines = append(lines, name+" "+entry)
		}
		return lines
	}
	a, b := entries(left), entries(right)
	switch {
	case len(a) > 0 && len(without(a, b))+len(without(b, a)) == 0:
		return []string{"the same entries, in another order or number"}
	case string(left) == "null" && !full:
		return []string{leftName + " absent", rightName + " present"}
	case string(right) == "null" && !full:
		return []string{leftName + " present", rightName + " absent"}
	}
	return append(side(leftName, a, b), side(rightName, b, a)...)
}

// entries splits a list into its items, or an object into its members. They
// compare as text, since PostgreSQL gives equal values the same text.
func entries(value json.RawMessage) (lines []string) {
	var (
		items   []json.RawMessage
		members map[string]json.RawMessage
	)
	if json.Unmarshal(value, &items) != nil && json.Unmarshal(value, &members) != nil {
		return []string{string(value)}
	}
	for _, item := range items {
		lines = append(lines, string(item))
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		lines = append(lines, fmt.Sprintf("%q: %s", name, members[name]))
	}
	return lines
}

func without(all, unwanted []string) []string {
	set := make(map[string]bool, len(unwanted))
	for _, entry := range unwanted {
		set[entry] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(entry string) bool { return set[entry] })
}
