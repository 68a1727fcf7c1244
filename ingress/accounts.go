package ingress

import (
	"sync"

	"joorsync/internal/config"
	"joorsync/internal/joor/signature"
)

// account is what a request needs of an account, worked out once.
type account struct {
	name     string
	settings signature.Settings
	scheme   *signature.Scheme
	unusable error // why there is no scheme
	counters accountCounters
}

// accounts keeps each account's parsed scheme until its settings change.
type accounts struct {
	source  config.Accounts
	metrics *metrics
	parsed  sync.Map // name → *account
}

func (as *accounts) lookup(name string) (*account, *refusal) {
	current, ok := as.source.Lookup(name)
	if !ok {
		if !as.source.Loaded() {
			return nil, refuse(unknownAccount, "the stored accounts are not loaded yet: check that the mirror's database is reachable")
		}
		return nil, refuse(unknownAccount, "no such account: check the URL, or run joorsync account add")
	}
	settings := signature.SettingsOf(current)
	cached, _ := as.parsed.Load(name)
	if a, ok := cached.(*account); ok && a.settings == settings {
		return a, nil
	}
	a := &account{name: current.Name, settings: settings, counters: as.metrics.forAccount(current.Name)}
	a.scheme, a.unusable = signature.ForAccount(current)
	as.parsed.Store(a.name, a)
	return a, nil
}
