package manage

import (
	"context"
	"errors"

	"joorsync/internal/accounts"
	"joorsync/internal/config"
	"joorsync/internal/destination"
	"joorsync/internal/destination/sender"
	"joorsync/internal/redact"
	"joorsync/internal/store/destinations"
	"joorsync/internal/store/mirror"
)

// Input describes a new destination.
type Input struct {
	Name       string
	URL        string // may be empty if the definition has one
	Definition string // YAML; empty for every default
	ForceKey   bool   // store its secrets even if the master key opens none of the stored values
}

// Added says what Add did.
type Added struct {
	State
	SigningSecret string `json:"signing_secret"`
	Queued        int    `json:"queued"`
	Warning       string `json:"warning,omitempty"` // from trying the definition on real products
}

// Add stores a destination with a new signing secret, and queues the catalog unless it starts now.
func Add(ctx context.Context, mirror *mirror.Store, vault *accounts.Vault, in Input) (Added, error) {
	if err := config.CheckName("destination", in.Name); err != nil {
		return Added{}, err
	}
	definition, text, err := parse(in.Definition)
	if err != nil {
		return Added{}, err
	}
	address, err := chooseURL(in.URL, definition)
	if err != nil {
		return Added{}, err
	} else if address == "" {
		return Added{}, errors.New("a destination needs a URL: give --url, or url in its definition")
	}
	settings := destinations.Settings{Definition: text, Address: redact.URL(address), StartNow: definition.StartNow}
	if settings.Accounts, err = chooseAccounts(ctx, mirror, definition, nil); err != nil {
		return Added{}, err
	}
	if err := checkMasterKey(ctx, vault, in.ForceKey); err != nil {
		return Added{}, err
	}
	added := Added{State: stateOf(destinations.Destination{Name: in.Name, Settings: settings}), SigningSecret: sender.NewSigningSecret()}
	added.MissingSecrets = definition.SecretNames()
	if added.Warning, err = try(ctx, mirror, definition, settings); err != nil {
		return Added{}, err
	}
	sealed, err := vault.SealForDestination(in.Name, map[string]string{destination.URLKey: address, destination.SigningSecretKey: added.SigningSecret})
	if err != nil {
		return Added{}, err
	}
	if added.Queued, err = mirror.Destinations.Add(ctx, in.Name, settings, sealed); err != nil {
		return Added{}, err
	}
	return added, nil
}
