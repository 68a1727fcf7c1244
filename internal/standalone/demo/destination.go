package demo

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"joorsync/internal/accounts"
	"joorsync/internal/inspect"
	"joorsync/internal/pimsim"
	"joorsync/internal/publish/manage"
	"joorsync/internal/store/destinations"
	"joorsync/internal/store/mirror"
)

const destinationName = "simulated-pim"

// RemoveDestination removes the demo's destination, if there is one. Its receiver lives only as
// long as one demo, and after that its port may be another program's. Call it while no worker runs.
func RemoveDestination(ctx context.Context, databaseURL string) error {
	mirror, err := mirror.Open(databaseURL, 2)
	if err != nil {
		return err
	}
	defer mirror.Close()
	if err = mirror.Migrate(ctx); err == nil {
		err = mirror.Destinations.Remove(ctx, destinationName)
	}
	if err != nil && !errors.Is(err, destinations.ErrNoSuch) {
		return fmt.Errorf("demo: remove its destination: %w", err)
	}
	return nil
}

func (d *Demo) destinationOutage(ctx context.Context) error {
	if err := d.addDestination(ctx); err != nil {
		return err
	}
	if err := d.waitForPIM(ctx); err != nil {
		return err
	}
	d.say("   A simulated PIM is added as the destination %s, and gets all %d products.", destinationName, len(d.pim.Products()))

	d.pim.React(func(pimsim.Event) pimsim.Reaction {
		return pimsim.Reaction{Status: http.StatusServiceUnavailable, Body: "The simulated PIM is down."}
	})
	for range changesWhileDown {
		d.sim.Send(d.sim.RandomChange())
	}
	if _, err := d.waitForMirror(ctx); err != nil {
		return err
	}
	down, err := d.waitForState(ctx, inspect.Failing)
	if err != nil {
		return err
	}
	d.say("   It answers 503 during %d more changes. The mirror takes them, and %d products wait.", changesWhileDown, down.Waiting)

	began, earlier := time.Now(), len(d.pim.Taken())
	d.pim.React(nil)
	if err := d.waitForPIM(ctx); err != nil {
		return err
	}
	d.say("   It comes back, and catches up in %s and %d signed requests.", since(began), len(d.pim.Taken())-earlier)
	d.say("   PIM and mirror agree on all %d products. See: joorsync destination show %s", len(d.pim.Products()), destinationName)
	return nil
}

func (d *Demo) addDestination(ctx context.Context) error {
	vault, err := accounts.NewVault(d.mirror, d.settings)
	if err != nil {
		return err
	}
	// Forced, since the user's own experiments in an earlier demo may be stored under another key.
	added, err := manage.Add(ctx, d.mirror, vault, manage.Input{Name: destinationName, URL: d.pimServer.URL, ForceKey: true})
	if err != nil {
		return err
	}
	return d.pim.Trust(added.SigningSecret)
}

// waitForPIM waits until joorsync says that the PIM is up to date, and the PIM's own products bear that out.
func (d *Demo) waitForPIM(ctx context.Context) error {
	if _, err := d.waitForState(ctx, inspect.UpToDate); err != nil {
		return err
	}
	return stepWait.Until(ctx, func() error {
		wrong, err := d.pim.Differences(ctx, d.db)
		if faults := d.pim.Faults(); len(faults) > 0 {
			return fmt.Errorf("the PIM was sent a wrong request: %s", faults[0])
		} else if len(wrong) > 0 {
			return fmt.Errorf("the PIM has %d products wrong, such as %s", len(wrong), wrong[0].ProductID)
		}
		return err
	})
}

func (d *Demo) waitForState(ctx context.Context, want inspect.DestinationState) (pim *inspect.DestinationDetail, _ error) {
	err := stepWait.Until(ctx, func() (err error) {
		if pim, err = inspect.DescribeDestination(ctx, d.mirror, "", destinationName, 1); err == nil && pim.State != want {
			return fmt.Errorf("%s is %s, and not %s: see Publish in the Temporal UI", destinationName, pim.State, want)
		}
		return err
	})
	return pim, err
}
