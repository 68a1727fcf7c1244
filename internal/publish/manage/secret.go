package manage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"joorsync/internal/accounts"
	"joorsync/internal/destination"
	"joorsync/internal/destination/sender"
	"joorsync/internal/store/destinations"
	"joorsync/internal/store/mirror"
)

// Secret names one of a destination's secrets. No error quotes Key, which may be a value typed in the wrong place.
type Secret struct {
	Name, Key string
	ForceKey  bool // as in Input
}

// CheckSecret reports whether a secret can be stored. Call it before prompting for the value.
func CheckSecret(ctx context.Context, mirror *mirror.Store, vault *accounts.Vault, s Secret) error {
	d, err := mirror.Destinations.Get(ctx, s.Name)
	if err != nil {
		return err
	}
	definition, err := definitionOf(d)
	if err != nil {
		return err
	}
	if keys := append([]string{destination.URLKey, destination.SigningSecretKey}, definition.SecretNames()...); !slices.Contains(keys, s.Key) {
		return fmt.Errorf("destination %s has no use for a secret of that name: give one of %s, or first name it under auth in the definition", s.Name, strings.Join(keys, ", "))
	}
	return checkMasterKey(ctx, vault, s.ForceKey)
}

// SetSecret stores a secret, and ends any wait. Another URL is an Update like any other.
func SetSecret(ctx context.Context, mirror *mirror.Store, vault *accounts.Vault, s Secret, value string) (Updated, error) {
	if err := CheckSecret(ctx, mirror, vault, s); err != nil {
		return Updated{}, err
	}
	if err := checkValue(s.Key, value); err != nil {
		return Updated{}, err
	}
	if s.Key == destination.URLKey {
		return Update(ctx, mirror, vault, Edit{Name: s.Name, URL: value, ForceKey: s.ForceKey})
	}
	state, err := storeSecrets(ctx, mirror, vault, s.Name, map[string]string{s.Key: value})
	return Updated{State: state, Effect: SettingsOnly}, err
}

func checkValue(key, value string) error {
	if value == "" {
		return fmt.Errorf("%s: the value is empty: give it on standard input", key)
	}
	if err := accounts.CheckLine(key, value); err != nil || key != destination.SigningSecretKey {
		return err
	}
	return sender.CheckSigningSecret(value)
}

func storeSecrets(ctx context.Context, mirror *mirror.Store, vault *accounts.Vault, name string, values map[string]string) (State, error) {
	sealed, err := vault.SealForDestination(name, values)
	if err != nil {
		return State{}, err
	}
	if err := mirror.Destinations.SetSecrets(ctx, name, sealed); err != nil {
		return State{}, err
	}
	_, state, err := findState(ctx, mirror, name)
	return state, err
}

// UnsetSecret deletes a secret, and needs no master key. It reports false if there was none.
func UnsetSecret(ctx context.Context, mirror *mirror.Store, s Secret) (_ State, deleted bool, _ error) {
	if s.Key == destination.URLKey || s.Key == destination.SigningSecretKey {
		return State{}, false, errors.New("a destination always has a url and a signing_secret: store another, or pause the destination")
	}
	if _, err := mirror.Destinations.Get(ctx, s.Name); err != nil {
		return State{}, false, err
	}
	secrets, err := mirror.Destinations.Secrets(ctx, s.Name)
	for _, secret := range secrets {
		if secret.Key == s.Key {
			deleted, err = true, mirror.Destinations.SetSecrets(ctx, s.Name, destinations.Sealed{s.Key: nil})
		}
	}
	if err != nil {
		return State{}, false, err
	}
	_, state, err := findState(ctx, mirror, s.Name)
	return state, deleted, err
}
