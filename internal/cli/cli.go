// Package cli is the joorsync command. It parses flags and prints, with one file for each subcommand.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"

	"joorsync/internal/config"
)

type commands struct {
	Serve   serveCmd   `cmd:"" group:"Run" help:"Run the ingress and the worker in one process."`
	Ingress serveCmd   `cmd:"" group:"Run" help:"Run only the ingress, which verifies and stores webhooks."`
	Worker  serveCmd   `cmd:"" group:"Run" help:"Run only the worker, which applies deliveries and heals the mirror."`
	Migrate migrateCmd `cmd:"" group:"Run" help:"Create or update the tables. serve, ingress and worker do this too."`

	Doctor    doctorCmd    `cmd:"" group:"Connect" help:"Check every setting and back end, and say how to mend each fault."`
	Signature signatureCmd `cmd:"" group:"Connect" help:"Work out how webhooks are signed."`
	Account   accountCmd   `cmd:"" group:"Connect" help:"Manage JOOR accounts."`
	Secret    secretCmd    `cmd:"" group:"Connect" help:"Manage an account's stored settings and secrets."`
	Notify    notifyCmd    `cmd:"" group:"Connect" help:"Try JOORSYNC_NOTIFY_URL, where notices of problems go."`

	Destination destinationCmd `cmd:"" group:"Publish" help:"Keep a PIM, a search index or any HTTP endpoint in step with the mirror."`

	Products productsCmd `cmd:"" group:"Browse" help:"List, search and show products, as they are or as they were."`
	Changes  changesCmd  `cmd:"" group:"Browse" help:"Show what changed, from what to what."`

	Status   statusCmd   `cmd:"" group:"Inspect" help:"Show what needs a person, and the health of each account's mirror."`
	Explain  explainCmd  `cmd:"" group:"Inspect" help:"Show where each part of a product came from."`
	Delivery deliveryCmd `cmd:"" group:"Inspect" help:"Show what became of one delivery."`

	Reconcile     reconcileCmd     `cmd:"" group:"Repair" help:"Compare the mirror with JOOR's export, and repair it."`
	Discrepancies discrepanciesCmd `cmd:"" group:"Repair" help:"Decide on the differences that a reconciliation left to a person."`
	Replay        replayCmd        `cmd:"" group:"Repair" help:"Run deliveries again."`

	Completion completionCmd `cmd:"" group:"Other" help:"Print the shell code that turns on tab completion."`
	Version    versionCmd    `cmd:"" group:"Other" help:"Print the version."`
}

// Main runs a command line and returns its exit code: 1 if the command failed,
// and 2 if it could not be parsed.
func Main(args []string) int {
	parser := kong.Must(&commands{},
		kong.Name("joorsync"),
		kong.Description("Mirrors a JOOR product catalog in PostgreSQL. Settings come from the environment: see joorsync serve --help."),
		kong.Vars{"default_account": config.DefaultAccount},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
	)
	kongplete.Complete(parser)
	switch {
	case len(args) == 0:
		args = []string{"--help"}
	case args[0] == "help":
		args = slices.Concat(args[1:], []string{"--help"})
	case args[0] == "--version":
		args = []string{"version"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		topic := "joorsync"
		if misspelt, ok := errors.AsType[*kong.ParseError](err); ok && misspelt.Context != nil && misspelt.Context.Selected() != nil {
			topic = misspelt.Context.Selected().FullPath()
		}
		fmt.Fprintf(os.Stderr, "joorsync: %s\nSee %s --help.\n", printable(err.Error()), topic)
		return 2
	}
	if err := run(command); err != nil {
		fmt.Fprintln(os.Stderr, "joorsync:", printableLines(err.Error()))
		return 1
	}
	return 0
}

func run(command *kong.Context) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	settings, err := config.Load()
	if err != nil && command.Selected().Name != "version" && command.Selected().Name != "completion" { // these need no settings
		return err
	}
	e := &env{settings: settings}
	defer e.close()
	command.BindTo(ctx, (*context.Context)(nil))
	if err := e.bind(command); err != nil {
		return err
	}
	return command.Run(e)
}
