package accounts

import (
	"context"
	"errors"
	"fmt"

	stored "joorsync/internal/store/accounts"
)

// ErrForeignKey says that the master key opens none of the stored values, so the
// running processes probably could not read a value stored with it.
var ErrForeignKey = errors.New("JOORSYNC_MASTER_KEY opens none of the values that are already stored")

// AllUnreadable reports whether values are stored, and the master keys open none of them.
func (s *Snapshot) AllUnreadable() bool {
	return len(s.Stored) > 0 && len(s.SealedWith(UnknownKey)) == len(s.Stored)
}

// CheckWritable reports whether the running processes could read what Set stores. Call it before prompting.
func (v *Vault) CheckWritable(ctx context.Context, account string) error {
	now, err := v.Load(ctx)
	if err != nil {
		return err
	}
	if _, err := now.Account(account); err != nil {
		return err
	}
	return v.checkMasterKey(now)
}

// CheckMasterKey is CheckWritable for a destination, or an account that may not exist yet.
func (v *Vault) CheckMasterKey(ctx context.Context) error {
	now, err := v.Load(ctx)
	if err != nil {
		return err
	}
	return v.checkMasterKey(now)
}

func (v *Vault) checkMasterKey(now *Snapshot) error {
	if v.keys.current == nil {
		return errNoMasterKey
	}
	if now.AllUnreadable() {
		return ErrForeignKey
	}
	return nil
}

// Reencrypt moves every value, the destinations' too, from the previous master key to the current
// one, and counts them. It can be interrupted and run again, and never undoes a Set that runs beside it.
func (v *Vault) Reencrypt(ctx context.Context) (moved int, err error) {
	if v.keys.current == nil {
		return 0, errNoMasterKey
	}
	rows, err := v.mirror.Accounts.All(ctx)
	if err != nil {
		return 0, err
	}
	var ofAccounts []stored.Secret
	for _, row := range rows {
		ofAccounts = append(ofAccounts, row.Secrets...)
	}
	ofDestinations, err := v.mirror.Destinations.Secrets(ctx, "")
	if err != nil {
		return 0, err
	}
	if moved, err = v.reencrypt(ctx, v.mirror.Accounts, ofAccounts); err != nil {
		return moved, err
	}
	more, err := v.reencrypt(ctx, v.mirror.Destinations, ofDestinations)
	return moved + more, err
}

// secretStore is the store of the accounts or of the destinations.
type secretStore interface {
	ReencryptSecret(ctx context.Context, read stored.Secret, sealed []byte) (swapped bool, err error)
}

func (v *Vault) reencrypt(ctx context.Context, in secretStore, secrets []stored.Secret) (moved int, _ error) {
	for _, secret := range secrets {
		value, seal := v.keys.open(secret)
		if seal != PreviousKey {
			continue
		}
		swapped, err := in.ReencryptSecret(ctx, secret, v.keys.seal(secret.Account, secret.Key, value))
		if err != nil {
			return moved, fmt.Errorf("re-encrypt %s/%s: %w", secret.Account, secret.Key, err)
		}
		if swapped {
			moved++
		}
	}
	return moved, nil
}
