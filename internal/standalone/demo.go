package standalone

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"

	"joorsync/internal/config"
	"joorsync/internal/standalone/demo"
)

// serveDemo plays the demo's story to joorsync, and then starts joorsync again
// at a calmer pace. The log goes to a file, so that the story can be read.
func (s *service) serveDemo(ctx context.Context) error {
	d := demo.New()
	defer d.Close()
	added := s.env.wiring(s.backends.addresses(), s.log)
	maps.Copy(added, d.Env())
	added["JOORSYNC_PUBLIC_URL"] = s.env.url(listenVariable)
	added[config.DemoVariable] = config.Environment(added).DemoMark()
	settings, err := s.configure(added)
	if err != nil {
		return err
	}
	logFile, err := os.OpenFile(filepath.Join(s.dir, "joorsync.log"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer logFile.Close()
	log := slog.New(slog.NewTextHandler(logFile, &slog.HandlerOptions{Level: settings.LogLevel}))

	if err := s.playStory(ctx, d, settings, log); err != nil {
		return fmt.Errorf("%w; the log is in %s", err, logFile.Name())
	}
	return s.run(ctx, settings, log, func(context.Context) error {
		s.announce("The demo is over, and joorsync goes on running.")
		return nil
	})
}

// playStory runs joorsync for as long as the story lasts.
func (s *service) playStory(ctx context.Context, d *demo.Demo, settings config.Settings, log *slog.Logger) error {
	temporal, err := s.backends.temporal.client()
	if err != nil {
		return err
	}
	defer temporal.Close()
	if err := demo.LiftPauses(ctx, temporal); err != nil {
		return err
	}

	settings.MonitorInterval = demo.StoryMonitorInterval
	ctx, end := context.WithCancel(ctx)
	defer end()
	return s.run(ctx, settings, log, func(ctx context.Context) error {
		defer end()
		s.announce("joorsync is running.")
		return d.Run(ctx, demo.Target{PublicURL: settings.PublicURL, DatabaseURL: settings.DatabaseURL}, s.out)
	})
}
