package cli

import (
	"context"
	"errors"
	"fmt"

	"go.temporal.io/sdk/client"

	"joorsync/internal/config"
	"joorsync/internal/status"
)

type statusCmd struct {
	JSON bool `help:"Print JSON."`
}

func (statusCmd) Help() string {
	return "It shows what the mirror, the inbox and Temporal hold, and does not call JOOR. If one of them cannot be read, " +
		"it shows the rest and exits with 1. It judges features by its own environment, so run it with that of the running processes."
}

func (c statusCmd) Run(ctx context.Context, e *env) error {
	sources, err := e.statusSources()
	if err != nil {
		return err
	}
	report := status.Read(ctx, sources)
	if c.JSON {
		err = e.printJSON(report)
	} else {
		e.printStatus(report)
	}
	return errors.Join(err,
		unreadBackEnd("the mirror", report.Errors.Mirror),
		unreadBackEnd("the inbox", report.Errors.Inbox),
		unreadBackEnd("Temporal", report.Errors.Temporal))
}

// statusSources connects to nothing yet, since status is most wanted while a back end is down.
func (e *env) statusSources() (s status.Sources, err error) {
	if s.Mirror, err = e.openMirror(); err != nil {
		return s, err
	}
	if s.Inbox, err = e.openInbox(); err != nil {
		return s, err
	}

	options, err := e.temporalOptions()
	if err != nil {
		return s, err
	}
	if s.Temporal, err = client.NewLazyClient(options); err != nil {
		return s, fmt.Errorf("the TEMPORAL_ settings: %w", err)
	}
	e.closers = append(e.closers, s.Temporal.Close)

	s.Accounts = func(ctx context.Context) (config.Accounts, error) {
		if err := s.Mirror.CheckSchema(ctx); err != nil {
			return nil, err
		}
		return e.accounts(ctx, s.Mirror)
	}
	return s, nil
}

func unreadBackEnd(name, cause string) error {
	if cause == "" {
		return nil
	}
	return fmt.Errorf("%s cannot be read: %s", name, cause)
}
