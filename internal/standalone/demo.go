package standalone

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"time"

	"joorsync/internal/config"
	"joorsync/internal/standalone/demo"
)

// serveDemo plays the demo's story, and then restarts joorsync with a slower
// monitor. The log goes to a file, so that it does not interrupt the story.
func (s *service) serveDemo(ctx context.Context) error {
	d := demo.New(s.out)
	defer d.Close()
	added := s.connectionVariables()
	maps.Copy(added, d.Env())
	added["JOORSYNC_PUBLIC_URL"] = localURL(s.env[listenVariable])
	added[config.DemoVariable] = added.DemoMark()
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

	if err := demo.RemoveDestination(ctx, settings.DatabaseURL); err != nil { // a demo that was killed has left it
		return err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		if err := demo.RemoveDestination(ctx, settings.DatabaseURL); err != nil {
			log.Warn("the demo's destination stays until the next demo", "cause", err)
		}
	}()
	if err := s.playStory(ctx, d, settings, log); err != nil {
		return fmt.Errorf("%w; the log is in %s", err, logFile.Name())
	}
	return s.run(ctx, settings, log, "The demo is over, and joorsync goes on running.", nil)
}

// playStory runs joorsync for as long as the story lasts.
func (s *service) playStory(ctx context.Context, d *demo.Demo, settings config.Settings, log *slog.Logger) error {
	if err := demo.UnpauseSchedules(ctx, s.backends.temporal.client); err != nil {
		return err
	}

	settings.MonitorInterval = demo.StoryMonitorInterval
	ctx, end := context.WithCancel(ctx)
	defer end()
	return s.run(ctx, settings, log, "joorsync is running.", func(ctx context.Context) error {
		defer end()
		return d.Run(ctx, settings)
	})
}
