package accounts

import (
	"slices"
	"time"

	"joorsync/internal/config"
)

// KeySource says where the value of one key comes from. It does not hold the value.
type KeySource struct {
	Account   string        `json:"account"`
	Key       config.Key    `json:"key"`
	Source    config.Source `json:"source"`
	Owned     bool          `json:"account_owned"`
	StoredAt  time.Time     `json:"stored_at,omitzero"`
	MasterKey Seal          `json:"master_key,omitempty"`
}

// Sources describes every key of one of the snapshot's accounts.
func (s *Snapshot) Sources(account config.Account) (sources []KeySource) {
	for _, entry := range config.Catalog {
		value := s.find(account.Name, entry.Key)
		sources = append(sources, KeySource{
			Account: account.Name, Key: entry.Key, Source: account.Source(entry.Key), Owned: entry.Owned,
			StoredAt: value.SetAt, MasterKey: value.Seal,
		})
	}
	return sources
}

// find returns the zero value if nothing is stored for the key.
func (s *Snapshot) find(account string, key config.Key) Stored {
	if i := slices.IndexFunc(s.Stored, func(value Stored) bool { return value.Account == account && value.Key == key }); i >= 0 {
		return s.Stored[i]
	}
	return Stored{}
}

// storedValue ignores the environment. It is empty if nothing readable is stored for the key.
func (s *Snapshot) storedValue(account string, key config.Key) string {
	return s.values[version{account, string(key), s.find(account, key).SetAt.UnixMicro()}]
}
