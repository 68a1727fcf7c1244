package cli

import (
	"context"
	"fmt"
	"strings"

	"joorsync/internal/inspect"
	"joorsync/internal/store/mirror"
)

type destinationListCmd struct {
	JSON bool `help:"Print JSON."`
}

func (c destinationListCmd) Run(ctx context.Context, mirror *mirror.Store) error {
	all, err := inspect.Destinations(ctx, mirror, "")
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(all)
	case len(all) == 0:
		notef("There is no destination. Add one with: joorsync destination add NAME --url URL\n")
	default:
		printTable(destinationRows(all))
	}
	return nil
}

func destinationRows(all []inspect.Destination) table {
	rows := table{{"DESTINATION", "STATE", "HOLDS", "WAITING", "LAG", "SET ASIDE", "URL"}}
	for _, d := range all {
		lag := "-"
		if d.Waiting > 0 {
			lag = roughly(d.Lag())
		}
		rows.add(d.Name, stateText(d.State), holdsText(d), waitingText(d), lag, fmt.Sprint(d.SetAside), d.Address)
	}
	return rows
}

// stateText turns a state's word for scripts into words for people.
func stateText[S ~string](state S) string { return strings.ReplaceAll(string(state), "_", " ") }

func holdsText(d inspect.Destination) string {
	switch {
	case d.ShouldHold == nil:
		return fmt.Sprintf("%d sent since its start", d.Holds)
	case d.Unjudged:
		return fmt.Sprintf("%d of at most %d", d.Holds, *d.ShouldHold)
	}
	return fmt.Sprintf("%d of %d", d.Holds, *d.ShouldHold)
}

func waitingText(d inspect.Destination) string {
	if d.MoreWaiting {
		return fmt.Sprintf("%d or more", d.Waiting)
	}
	return fmt.Sprint(d.Waiting)
}
