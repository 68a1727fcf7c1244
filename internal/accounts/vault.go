package accounts

import (
	"context"
	"errors"
	"fmt"
	"time"

	stored "joorsync/internal/store/accounts"

	"joorsync/internal/config"
	"joorsync/internal/store/mirror"
)

// Vault reads and writes the stored accounts.
type Vault struct {
	mirror *mirror.Store
	keys   keyring
	env    config.Values
}

// NewVault fails only on a malformed master key. Without any, it still serves
// the environment's values.
func NewVault(mirror *mirror.Store, settings config.Settings) (*Vault, error) {
	current, err := parseMasterKey("JOORSYNC_MASTER_KEY", settings.MasterKey)
	if err != nil {
		return nil, err
	}
	previous, err := parseMasterKey("JOORSYNC_MASTER_KEY_PREVIOUS", settings.MasterKeyPrevious)
	if err != nil {
		return nil, err
	}
	return &Vault{mirror: mirror, keys: keyring{current, previous}, env: settings.Env}, nil
}

// Snapshot is the accounts as of one moment.
type Snapshot struct {
	config.Fixed // by name

	Stored []Stored // by account and key. Load adds the destinations' secrets
	rows   []stored.Account
	values map[version]string
}

// Stored describes a stored value, but does not hold it.
type Stored struct {
	Account string // or destination/NAME
	Key     config.Key
	SetAt   time.Time
	Seal    Seal
}

// version identifies a stored value. Re-encrypting does not change it.
type version struct {
	account, key string
	setAt        int64
}

// Account is Lookup, with an error for an unknown name.
func (s *Snapshot) Account(name string) (config.Account, error) {
	account, found := s.Lookup(name)
	if !found {
		return account, NoSuchAccount(name)
	}
	return account, nil
}

// SealedWith names the stored values that have the given seal, as account/key.
func (s *Snapshot) SealedWith(seal Seal) []string {
	var names []string
	for _, value := range s.Stored {
		if value.Seal == seal {
			names = append(names, value.Account+"/"+string(value.Key))
		}
	}
	return names
}

// String keeps secrets out of whatever prints a snapshot.
func (s *Snapshot) String() string { return fmt.Sprint(s.Fixed) }

// NoSuchAccount is the error for a name that no account has.
func NoSuchAccount(name string) error {
	return fmt.Errorf("there is no account %q: see joorsync account list", name)
}

// Load reads every account. A value that cannot be decrypted is no error here:
// it stops the features of its own account that read it.
func (v *Vault) Load(ctx context.Context) (*Snapshot, error) {
	rows, err := v.mirror.Accounts.All(ctx)
	if err != nil {
		return nil, err
	}
	snapshot := v.open(rows, &Snapshot{})
	return snapshot, v.addDestinations(ctx, snapshot)
}

// open decrypts accounts. If a value was only re-encrypted, under a key that this
// process lacks, it is taken from the last snapshot.
func (v *Vault) open(rows []stored.Account, last *Snapshot) *Snapshot {
	next := &Snapshot{rows: rows, values: map[version]string{}}
	for _, row := range rows {
		values := config.Values{}
		var unreadable []config.Key
		for _, secret := range row.Secrets {
			key, id := config.Key(secret.Key), version{row.Name, secret.Key, secret.SetAt.UnixMicro()}
			value, seal := v.keys.open(secret)
			if seal == UnknownKey {
				value = last.values[id]
			}
			if value == "" {
				unreadable = append(unreadable, key)
			}
			values[key], next.values[id] = value, value
			next.Stored = append(next.Stored, Stored{row.Name, key, secret.SetAt, seal})
		}
		next.Fixed = append(next.Fixed, config.ResolveUnreadable(row.Name, v.env, values, unreadable))
	}
	return next
}

// Add creates an account. It reports false if the account exists.
func (v *Vault) Add(ctx context.Context, name string) (added bool, err error) {
	if err := config.CheckAccountName(name); err != nil {
		return false, err
	}
	return v.mirror.Accounts.Add(ctx, name)
}

// CheckRemovable refuses the default account, and a name that no account can have.
func CheckRemovable(name string) error {
	if name == config.DefaultAccount {
		return errors.New("the default account cannot be removed: unset its keys to turn it off")
	}
	return config.CheckAccountName(name)
}

// Remove deletes an account and its stored values, but nothing that was mirrored.
func (v *Vault) Remove(ctx context.Context, name string) error {
	if err := CheckRemovable(name); err != nil {
		return err
	}
	removed, err := v.mirror.Accounts.Remove(ctx, name)
	if err == nil && !removed {
		return NoSuchAccount(name)
	}
	return err
}

// Set stores a value under the current master key.
func (v *Vault) Set(ctx context.Context, account string, key config.Key, value string) error {
	if v.keys.current == nil {
		return errNoMasterKey
	}
	if err := CheckValue(key, value); err != nil {
		return err
	}
	found, err := v.mirror.Accounts.SetSecret(ctx, account, string(key), v.keys.seal(account, string(key), value))
	if err == nil && !found {
		return NoSuchAccount(account)
	}
	return err
}

// Unset deletes a stored value. It reports false if there was none.
func (v *Vault) Unset(ctx context.Context, account string, key config.Key) (deleted bool, err error) {
	return v.mirror.Accounts.UnsetSecret(ctx, account, string(key))
}
