package manage

import (
	"context"
	"errors"
	"fmt"
	"time"

	"joorsync/internal/accounts"
	"joorsync/internal/destination"
	"joorsync/internal/destination/sender"
	"joorsync/internal/publish"
	"joorsync/internal/store/mirror"
)

// Rotation asks for a new signing secret.
type Rotation struct {
	Name    string
	DropOld bool // no older secret signs any more
	Force   bool // overrides ErrRotating
}

// Rotated says what Rotate did.
type Rotated struct {
	State
	SigningSecret string    `json:"signing_secret"`
	OldSignsUntil time.Time `json:"old_signs_until,omitzero"`
}

// ErrRotating says that the last rotation is not over. Only two secrets sign at
// once, so another would end the oldest, which may be all that the receiver has.
var ErrRotating = errors.New("the secret from before the last rotation still signs")

// Rotate makes a new signing secret. Requests are signed with the old one too, for destination.RotationTime.
func Rotate(ctx context.Context, mirror *mirror.Store, vault *accounts.Vault, r Rotation) (Rotated, error) {
	d, err := find(ctx, mirror, r.Name)
	if err != nil {
		return Rotated{}, err
	}
	if err := vault.CheckMasterKey(ctx); err != nil {
		return Rotated{}, err
	}
	rotated, old := Rotated{SigningSecret: sender.NewSigningSecret()}, ""
	if !r.DropOld {
		secrets, ends, err := publish.SecretsOf(ctx, vault, d)
		if err != nil {
			return Rotated{}, fmt.Errorf("destination %s: %w", r.Name, err)
		} else if !ends.IsZero() && !r.Force {
			return Rotated{}, fmt.Errorf("%w, until %s", ErrRotating, ends.UTC().Format(time.RFC3339))
		}
		old, rotated.OldSignsUntil = secrets.Signing[0], d.Now.Add(destination.RotationTime).UTC().Truncate(time.Second)
	}
	rotated.State, err = storeSecrets(ctx, mirror, vault, r.Name, map[string]string{
		destination.SigningSecretKey: rotated.SigningSecret, destination.PreviousSigningSecretKey: old,
	})
	return rotated, err
}
