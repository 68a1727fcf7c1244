package cli

import (
	"context"

	"joorsync/internal/publish/manage"
	"joorsync/internal/store/mirror"
)

type destinationPauseCmd struct{ destinationArg }

func (c destinationPauseCmd) Run(ctx context.Context, mirror *mirror.Store) error {
	done, err := manage.Pause(ctx, mirror, c.Name)
	switch {
	case err != nil:
		return err
	case done.WasPaused:
		printf("Destination %s is paused already.\n", c.Name)
	default:
		printf("Paused destination %s. Requests that are under way may still arrive.\n", c.Name)
	}
	printf("Its changes wait, and the history is kept for them, until: joorsync destination resume %s\n", c.Name)
	return nil
}

type destinationResumeCmd struct {
	destinationArg
	JSON bool `help:"Print JSON."`
}

func (c destinationResumeCmd) Run(ctx context.Context, mirror *mirror.Store) error {
	done, err := manage.Resume(ctx, mirror, c.Name)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(done)
	case !done.WasPaused:
		printf("Destination %s is not paused. To end a wait after failures: joorsync destination retry %[1]s\n", c.Name)
	case done.Restored && !done.StartNow:
		printf("Resumed destination %s. The mirror has been restored, so the catalog and its deletes are sent again (products queued: %d).\n", c.Name, done.Queued)
	case done.Restored:
		printf("Resumed destination %s. The mirror has been restored, but with start: now the catalog is not sent again.\n", c.Name)
	default:
		printf("Resumed destination %s. It is sent the changes that have waited.\n", c.Name)
	}
	printWhatNext(done.State)
	return nil
}
