package config

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
)

// DemoVariable is set by the demo's environment file, beside its settings. It
// lists them with a checksum of each, so that they can be told from a user's own.
const DemoVariable = "JOORSYNC_DEMO"

// DemoMark returns the value of DemoVariable that marks all of e as the demo's settings.
func (e Environment) DemoMark() string {
	var marks []string
	for _, name := range slices.Sorted(maps.Keys(e)) {
		marks = append(marks, e.mark(name))
	}
	return strings.Join(marks, " ")
}

func (e Environment) mark(name string) string {
	return fmt.Sprintf("%s:%08x", name, crc32.ChecksumIEEE([]byte(e[name])))
}

// FromDemo names the variables that still have the demo's values, and says whether all of the demo's do.
func (e Environment) FromDemo() (names []string, all bool) {
	marks := strings.Fields(e[DemoVariable])
	for _, mark := range marks {
		if name, _, _ := strings.Cut(mark, ":"); mark == e.mark(name) {
			names = append(names, name)
		}
	}
	return names, names != nil && len(names) == len(marks)
}

// DemoRemedy says how to remove the demo's settings.
const DemoRemedy = "use a shell that has not sourced the demo's env, or unset them and " + DemoVariable

// RefuseDemo fails if any of the demo's settings would apply to a real start. They are
// unsafe: the webhook secret is public, and the export is assumed never to lag.
func (e Environment) RefuseDemo() error {
	if names, _ := e.FromDemo(); names != nil {
		return fmt.Errorf("the environment has the demo's settings, which are unsafe for a real catalog (%s): %s", strings.Join(names, " "), DemoRemedy)
	}
	return nil
}
