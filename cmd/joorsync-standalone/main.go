// Command joorsync-standalone runs joorsync with its own PostgreSQL, Temporal
// server and Temporal UI.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"joorsync/internal/cli"
	"joorsync/internal/standalone"
)

const description = `Run joorsync with its own PostgreSQL, Temporal server and Temporal UI.

It takes the same JOOR_ and JOORSYNC_ variables as "joorsync serve". To see it work without any, pass --demo.`

func main() {
	var flags struct {
		standalone.Options
		Version kong.VersionFlag `help:"Print the version."`
	}
	command := kong.Parse(&flags, kong.Name("joorsync-standalone"), kong.Description(description),
		kong.Vars{"version": "joorsync-standalone " + cli.Version()})

	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, stop) // A second Ctrl-C ends the process at once.
	command.FatalIfErrorf(standalone.Run(ctx, flags.Options, os.Stdout))
}
