package config

import (
	"fmt"
	"maps"
	"slices"
)

// Unreadable is the source of a stored value that applies but cannot be decrypted.
const Unreadable Source = "unreadable"

// ResolveUnreadable is Resolve for an account with stored values that cannot be decrypted.
// Such a value keeps its precedence: the environment's is not used in its place.
func ResolveUnreadable(name string, env, stored Values, unreadable []Key) Account {
	present := Values{}
	maps.Copy(present, stored)
	for _, key := range unreadable {
		present[key] = string(Unreadable)
	}
	a := Resolve(name, env, present)
	for _, key := range unreadable {
		if a.Source(key) == FromStore {
			a.values[key], a.sources[key] = "", Unreadable
		}
	}
	return a
}

// UnreadableError says that a feature is set up, but stopped by a value that
// cannot be decrypted. Unlike an *OffError, it is a fault.
type UnreadableError struct {
	Account string
	Key     Key
}

func (e *UnreadableError) Error() string {
	return fmt.Sprintf("account %s: the stored %s cannot be decrypted: check JOORSYNC_MASTER_KEY, or store the value again", e.Account, e.Key)
}

// checkReadable fails if f would read a value that cannot be decrypted. Optional keys
// count too, since treating one as unset would change what f does.
func (a Account) checkReadable(f Feature) error {
	optional := []Key{JoorEnv, TokenURL, APIURL, Fields}
	switch f {
	case Webhooks:
		optional = []Key{TimestampHeader, DeliveryIDHeader}
	case Monitoring:
		optional = append(optional, StatsURL)
	}
	for _, key := range slices.Concat(a.requiredKeys(f), optional) {
		if a.Source(key) == Unreadable {
			return &UnreadableError{Account: a.Name, Key: key}
		}
	}
	return nil
}
