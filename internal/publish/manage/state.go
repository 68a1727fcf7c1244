package manage

import (
	"context"
	"slices"

	"joorsync/internal/destination"
	"joorsync/internal/store/destinations"
	"joorsync/internal/store/mirror"
)

// State is a destination as a command leaves it.
type State struct {
	Name     string   `json:"name"`
	Address  string   `json:"address"`  // its URL, without what may be secret
	Accounts []string `json:"accounts"` // nil for all
	StartNow bool     `json:"start_now"`

	// Either of these keeps anything from being sent.
	Paused         bool     `json:"paused"`
	MissingSecrets []string `json:"missing_secrets,omitempty"`

	UnusedSecrets []string `json:"unused_secrets,omitempty"` // stored, though auth does not name them
}

func stateOf(d destinations.Destination) State {
	return State{Name: d.Name, Address: d.Address, Accounts: d.Accounts, StartNow: d.StartNow, Paused: d.Paused()}
}

// readState is stateOf with the secrets, which it need not decrypt.
func readState(ctx context.Context, mirror *mirror.Store, d destinations.Destination) (State, error) {
	state := stateOf(d)
	if definition, err := definitionOf(d); err == nil { // one that cannot be read can still be paused
		state.MissingSecrets = definition.SecretNames()
	}
	secrets, err := mirror.Destinations.Secrets(ctx, d.Name)
	for _, secret := range secrets {
		if i := slices.Index(state.MissingSecrets, secret.Key); i >= 0 {
			state.MissingSecrets = slices.Delete(state.MissingSecrets, i, i+1)
		} else if !slices.Contains(destination.OwnKeys, secret.Key) {
			state.UnusedSecrets = append(state.UnusedSecrets, secret.Key)
		}
	}
	return state, err
}

// find reads a destination. If the mirror is a restored copy, the destination is paused by then.
func find(ctx context.Context, mirror *mirror.Store, name string) (destinations.Destination, error) {
	if err := mirror.Destinations.LookForRestore(ctx); err != nil {
		return destinations.Destination{}, err
	}
	return mirror.Destinations.Get(ctx, name)
}

func findState(ctx context.Context, mirror *mirror.Store, name string) (destinations.Destination, State, error) {
	d, err := find(ctx, mirror, name)
	if err != nil {
		return d, State{}, err
	}
	state, err := readState(ctx, mirror, d)
	return d, state, err
}
