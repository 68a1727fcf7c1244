package accounts

import (
	"context"
	"fmt"
	"time"

	"joorsync/internal/config"
	"joorsync/internal/store"
	"joorsync/internal/store/destinations"
)

// Secret is one of a destination's secrets, in the clear.
type Secret struct {
	Value string
	SetAt time.Time
}

// String keeps the value out of whatever prints a secret.
func (Secret) String() string { return "[secret]" }

// SealForDestination encrypts a destination's secrets under the current master key. An empty value deletes its key.
func (v *Vault) SealForDestination(name string, values map[string]string) (destinations.Sealed, error) {
	sealed := destinations.Sealed{}
	for key, value := range values {
		if sealed[key] = nil; value == "" {
			continue
		}
		if v.keys.current == nil {
			return nil, errNoMasterKey
		}
		sealed[key] = v.keys.seal(destinations.OwnerPrefix+name, key, value)
	}
	return sealed, nil
}

// UnreadableError says that no master key of this process opens a destination's secret.
type UnreadableError struct{ Key string }

func (e *UnreadableError) Error() string {
	return fmt.Sprintf("its secret %s cannot be decrypted: set JOORSYNC_MASTER_KEY to the key that it was stored under, or store it again", e.Key)
}

// DestinationSecrets decrypts a destination's secrets, by key. With an UnreadableError it also returns those that it could read.
func (v *Vault) DestinationSecrets(ctx context.Context, name string) (map[string]Secret, error) {
	rows, err := v.mirror.Destinations.Secrets(ctx, name)
	secrets := map[string]Secret{}
	for _, row := range rows {
		if value, seal := v.keys.open(row); seal == UnknownKey {
			err = &UnreadableError{row.Key}
		} else {
			secrets[row.Key] = Secret{value, row.SetAt}
		}
	}
	return secrets, err
}

// addDestinations describes the destinations' secrets in a snapshot, so that whatever checks the master key covers them.
func (v *Vault) addDestinations(ctx context.Context, snapshot *Snapshot) error {
	rows, err := v.mirror.Destinations.Secrets(ctx, "")
	if store.HasCode(err, store.UndefinedTable) { // the mirror has yet to be migrated
		return nil
	}
	for _, row := range rows {
		_, seal := v.keys.open(row)
		snapshot.Stored = append(snapshot.Stored, Stored{row.Account, config.Key(row.Key), row.SetAt, seal})
	}
	return err
}
