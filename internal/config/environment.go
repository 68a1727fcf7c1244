package config

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/caarlos0/env/v11"
)

// Environment is variables by name, as a process was given them.
type Environment map[string]string

// ReadEnvironment copies the process's variables.
func ReadEnvironment() Environment { return env.ToMap(os.Environ()) }

// Quoted names the variables that joorsync or its libraries read, and whose values have quotes around them.
func (e Environment) Quoted() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(e)) {
		if _, quoted := Unquote(e[name]); quoted && IsSetting(name) {
			names = append(names, name)
		}
	}
	return names
}

// IsSetting reports whether joorsync or one of its libraries reads a variable.
func IsSetting(name string) bool {
	return strings.HasPrefix(name, "TEMPORAL_") || strings.HasPrefix(name, "PG") ||
		slices.ContainsFunc(Variables(), func(v Variable) bool { return v.Name == name }) ||
		slices.ContainsFunc(Catalog, func(entry Entry) bool { return string(entry.Key) == name })
}

// Unquote removes a pair of quotes around a value. A shell removes those of
// an environment file, but some tools, such as docker run --env-file, keep them.
func Unquote(value string) (bare string, quoted bool) {
	text := strings.TrimSpace(value)
	if last := len(text) - 1; last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') {
		return text[1:last], true
	}
	return value, false
}
