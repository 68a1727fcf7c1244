package config

import (
	"cmp"
	"fmt"
	"log/slog"
	"regexp"
)

// DefaultAccount is the account that the environment alone can set up.
const DefaultAccount = "default"

// Values holds settings by key.
type Values map[Key]string

// Source says where an account's value came from.
type Source string

// The sources of a value.
const (
	Unset           Source = "unset"
	FromEnvironment Source = "environment"
	FromStore       Source = "stored"
)

// Account is the settings of one JOOR account. Printing it shows its name alone.
type Account struct {
	Name    string
	values  Values
	sources map[Key]Source
}

// Accounts gives the current accounts from memory, without blocking.
type Accounts interface {
	Lookup(name string) (Account, bool)
	All() []Account
	// Loaded reports whether the stored accounts have been read. Call it before
	// Lookup or All: until it is true, an account that they lack may still exist.
	Loaded() bool
}

// Resolve merges the environment and an account's stored values into a copy.
//
// Precedence is per key. The environment wins and the stored value is the
// fallback, except for an account-owned key: there the stored value wins, and
// the environment is a fallback for the default account alone.
func Resolve(name string, env, stored Values) Account {
	a := Account{Name: name, values: Values{}, sources: map[Key]Source{}}
	for _, entry := range Catalog {
		key := entry.Key
		envApplies := env[key] != "" && (!entry.Owned || name == DefaultAccount)
		switch {
		case stored[key] != "" && (entry.Owned || !envApplies):
			a.values[key], a.sources[key] = stored[key], FromStore
		case envApplies:
			a.values[key], a.sources[key] = env[key], FromEnvironment
		}
	}
	return a
}

// Get returns the value of a key, or "" if it is unset.
func (a Account) Get(key Key) string { return a.values[key] }

// Source tells where the value of a key came from.
func (a Account) Source(key Key) Source { return cmp.Or(a.sources[key], Unset) }

func (a Account) String() string { return a.Name }

// GoString keeps secrets out of %#v.
func (a Account) GoString() string { return a.Name }

// LogValue keeps secrets out of logs.
func (a Account) LogValue() slog.Value { return slog.StringValue(a.Name) }

var accountName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,39}$`)

// CheckAccountName refuses a name that cannot be used in a URL or a workflow ID.
func CheckAccountName(name string) error { return CheckName("account", name) }

// CheckName is CheckAccountName for any kind of thing, which the error names.
func CheckName(kind, name string) error {
	if !accountName.MatchString(name) {
		return fmt.Errorf("%s name %q: use 1 to 40 lower-case letters, digits, - and _, starting with a letter or digit", kind, name)
	}
	return nil
}

// Fixed is a set of accounts that never changes.
type Fixed []Account

// Lookup implements Accounts.
func (f Fixed) Lookup(name string) (Account, bool) {
	for _, a := range f {
		if a.Name == name {
			return a, true
		}
	}
	return Account{}, false
}

// All implements Accounts.
func (f Fixed) All() []Account { return f }

// Loaded implements Accounts.
func (Fixed) Loaded() bool { return true }
