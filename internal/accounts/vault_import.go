package accounts

import (
	"context"

	"joorsync/internal/config"
)

// Imported says what Import did.
type Imported struct {
	Added   bool         // the account is new
	Changed []config.Key // the other values were stored already
}

// Import adds an account unless it exists, and stores values for it, all or nothing.
// Stored values of other keys stay. Safe to call twice.
func (v *Vault) Import(ctx context.Context, name string, values config.Values) (done Imported, err error) {
	if err := config.CheckAccountName(name); err != nil {
		return done, err
	}
	if v.keys.current == nil {
		return done, errNoMasterKey
	}
	before, err := v.Load(ctx)
	if err != nil {
		return done, err
	}
	sealed := map[string][]byte{}
	for _, entry := range config.Catalog {
		value, given := values[entry.Key]
		if !given {
			continue
		}
		if err := CheckValue(entry.Key, value); err != nil {
			return Imported{}, err
		}
		if value != before.storedValue(name, entry.Key) {
			sealed[string(entry.Key)] = v.keys.seal(name, string(entry.Key), value)
			done.Changed = append(done.Changed, entry.Key)
		}
	}
	done.Added, err = v.mirror.Accounts.AddWithSecrets(ctx, name, sealed)
	return done, err
}
