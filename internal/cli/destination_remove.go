package cli

import (
	"context"

	"joorsync/internal/store/mirror"
)

type destinationRemoveCmd struct{ destinationArg }

func (c destinationRemoveCmd) Run(ctx context.Context, mirror *mirror.Store) error {
	if err := mirror.Destinations.Remove(ctx, c.Name); err != nil {
		return err
	}
	printf("Removed destination %s, with its secrets and the changes that waited for it.\n", c.Name)
	printf("Nothing is sent to it, not even deletes, so the receiver keeps what it has.\n")
	return nil
}
