package ingress

import (
	"joorsync/ingress/receive"
	"joorsync/internal/joor/signature"
)

// account is an account with its signature scheme parsed.
type account struct {
	name      string
	settings  signature.Settings
	scheme    *signature.Scheme
	schemeErr error // why scheme is nil
}

// lookupAccount parses an account's scheme again only when its settings have changed.
func (h *handler) lookupAccount(name string) (*account, *receive.Refusal) {
	current, ok := h.Accounts.Lookup(name)
	if !ok {
		if !h.Accounts.Loaded() {
			return nil, receive.Refuse(unknownAccount, "the stored accounts are not loaded yet: check that the mirror's database is reachable")
		}
		return nil, receive.Refuse(unknownAccount, "no such account: check the URL, or run joorsync account add")
	}
	settings := signature.SettingsOf(current)
	cached, _ := h.parsedAccounts.Load(name)
	if a, ok := cached.(*account); ok && a.settings == settings {
		return a, nil
	}
	a := &account{name: current.Name, settings: settings}
	a.scheme, a.schemeErr = signature.ForAccount(current)
	h.metrics.addAccount(a.name)
	h.parsedAccounts.Store(a.name, a)
	return a, nil
}
