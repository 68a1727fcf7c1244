package cli

import (
	"context"
	"fmt"
	"strings"

	"joorsync/internal/app"
	"joorsync/internal/config"
	"joorsync/internal/logs"
)

type (
	serveCmd   struct{ settingsHelp }
	ingressCmd struct{ settingsHelp }
	workerCmd  struct{ settingsHelp }
)

func (serveCmd) Run(ctx context.Context, e *env) error {
	return serve(ctx, e, app.Options{Ingress: true, Worker: true})
}

func (ingressCmd) Run(ctx context.Context, e *env) error {
	return serve(ctx, e, app.Options{Ingress: true})
}

func (workerCmd) Run(ctx context.Context, e *env) error {
	return serve(ctx, e, app.Options{Worker: true})
}

func serve(ctx context.Context, e *env, options app.Options) (err error) {
	if err := config.ReadEnvironment().RefuseDemo(); err != nil {
		return err
	}
	if options.Temporal, err = temporalOptions(); err != nil {
		return err
	}
	options.Log = logs.New(e.settings.LogLevel)
	options.Log.Info("starting", "version", Version(), "ingress", options.Ingress, "worker", options.Worker,
		"temporal", options.Temporal.HostPort, "namespace", options.Temporal.Namespace)
	return app.Serve(ctx, e.settings, options)
}

// settingsHelp adds the list of settings to a command's --help.
type settingsHelp struct{}

func (settingsHelp) Help() string {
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
