package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"joorsync/internal/catalog"
	"joorsync/internal/replay"
	"joorsync/internal/starter"
	"joorsync/internal/store/inbox"
	"joorsync/internal/store/mirror"
)

type replayCmd struct {
	DeliveryID string `arg:"" optional:"" help:"The delivery to run again."`
	accountFlag
	Failed bool     `help:"Run every failed, terminated or cancelled delivery again, in all accounts."`
	Since  timeFlag `placeholder:"TIME" help:"Refill a restored mirror with every delivery handled since this time, such as 2026-03-01T02:00:00Z."`
	JSON   bool     `help:"Print JSON."`
}

// timeFlag is a time whose error gives an example, and not Go's layout.
type timeFlag struct{ time.Time }

func (i *timeFlag) UnmarshalText(text []byte) error {
	if i.Time.UnmarshalText(text) != nil {
		return fmt.Errorf("give an RFC 3339 time such as 2026-03-01T02:00:00Z, not %q", text)
	}
	return nil
}

func (replayCmd) Help() string {
	return "A delivery keeps its first arrival stamp and is never applied twice, so a replay cannot roll anything back. " +
		"The command exits with 1 if any delivery could not be applied."
}

func (c replayCmd) Validate() error {
	given := 0
	for _, is := range []bool{c.DeliveryID != "", c.Failed, !c.Since.IsZero()} {
		if is {
			given++
		}
	}
	if given != 1 {
		return errors.New("give one of a delivery ID, --failed and --since")
	}
	return nil
}

func (c replayCmd) Run(ctx context.Context, mirror *mirror.Store, inbox *inbox.Store, temporal *starter.Starter) (err error) {
	r := &replay.Replayer{Mirror: mirror, Inbox: inbox, Temporal: temporal}
	if !c.Since.IsZero() {
		return c.refill(ctx, r)
	}

	waiting := time.AfterFunc(10*time.Second, func() { notef("Still waiting. A replay needs a running worker.\n") })
	defer waiting.Stop()
	replayed := []replay.Replayed{}
	report := func(one replay.Replayed) {
		replayed = append(replayed, one)
		waiting.Reset(10 * time.Second)
	}
	if c.Failed {
		err = r.Failed(ctx, report)
	} else {
		var one replay.Replayed
		one, err = r.One(ctx, c.Account, catalog.CleanID(c.DeliveryID))
		report(one)
	}
	switch {
	case err != nil:
		return err
	case c.JSON:
		return cmp.Or(printJSON(replayed), failuresIn(replayed))
	case len(replayed) == 0:
		printf("No delivery has failed.\n")
	default:
		printReplayed(replayed)
	}
	return failuresIn(replayed)
}

func (c replayCmd) refill(ctx context.Context, r *replay.Replayer) error {
	report, err := r.Since(ctx, c.Since.Time)
	if err != nil {
		return err
	}
	if c.JSON {
		return errors.Join(printJSON(report), failuresIn(report.Lost))
	}
	printf("Restored %d deliveries; the mirror already had %d.\n", report.Restored, report.Present)
	if len(report.Lost) > 0 {
		printf("Not recovered:\n")
		printReplayed(report.Lost)
	}
	for _, gap := range report.Gaps {
		printf("Some may be missing: %s.\n", gap)
	}
	printf("Readers of the feed are told to take a new snapshot.\n")
	printf("Repairs from exports are not replayed: the monitor starts a reconciliation, if the account has the export.\n")
	return failuresIn(report.Lost)
}

func printReplayed(replayed []replay.Replayed) {
	rows := table{{"ACCOUNT", "DELIVERY", "OUTCOME", "DETAIL"}}
	for _, r := range replayed {
		detail := strings.Join(r.Applied, ", ") + " " + r.Reason
		if r.Repeat {
			detail = strings.TrimSpace(detail) + " (a repeat: this is what was recorded before)"
		}
		rows.add(r.Account, r.DeliveryID, string(r.Outcome), strings.TrimSpace(detail))
	}
	printTable(rows)
}

func failuresIn(replayed []replay.Replayed) error {
	failures := 0
	for _, r := range replayed {
		if r.Outcome == catalog.OutcomeFailed {
			failures++
		}
	}
	if failures > 0 {
		return fmt.Errorf("%d could not be applied", failures)
	}
	return nil
}
