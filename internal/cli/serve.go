package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/alecthomas/kong"

	"joorsync/internal/app"
	"joorsync/internal/config"
	"joorsync/internal/logs"
)

// serveCmd is serve, ingress and worker, which differ only in the roles that they run.
type serveCmd struct{}

func (serveCmd) Run(ctx context.Context, e *env, command *kong.Context) (err error) {
	if err := config.ReadEnvironment().RefuseDemo(); err != nil {
		return err
	}
	name := command.Selected().Name
	options := app.Options{Ingress: name != "worker", Worker: name != "ingress", Log: logs.New(e.settings.LogLevel)}
	if options.Temporal, err = temporalOptions(); err != nil {
		return err
	}
	options.Log.Info("starting", "version", Version(), "ingress", options.Ingress, "worker", options.Worker,
		"temporal", options.Temporal.HostPort, "namespace", options.Temporal.Namespace)
	return app.Serve(ctx, e.settings, options)
}

func (serveCmd) Help() string {
	var help strings.Builder
	help.WriteString("It starts while PostgreSQL or Temporal is down, and stops gracefully on SIGINT or SIGTERM. " +
		"Settings come from the environment:\n\n")
	entry := func(name, meaning string) {
		fmt.Fprintf(&help, "  %s\n      %s\n", name, strings.ReplaceAll(meaning, "`", ""))
	}
	for _, v := range config.Variables() {
		if v.Default != "" {
			v.Name += " (" + v.Default + ")"
		}
		entry(v.Name, v.Meaning)
	}
	entry("TEMPORAL_ADDRESS (localhost:7233), TEMPORAL_NAMESPACE (default)", "with TEMPORAL_API_KEY and TEMPORAL_TLS_*, as Temporal's own tools read them")
	for _, key := range config.Catalog {
		entry(string(key.Key), key.Meaning)
	}
	return help.String()
}
