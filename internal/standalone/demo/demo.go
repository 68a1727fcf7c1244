// Package demo shows joorsync at work against the simulated JOOR: disorderly
// webhooks, a suspension and a lost delivery. It sends signed HTTP requests,
// and judges the mirror by its public views.
package demo

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"joorsync/internal/joorsim"
)

// patience bounds each wait for joorsync. A step takes seconds on an idle machine.
const patience = 3 * time.Minute

// StoryMonitorInterval is for the time of the story, which waits for the monitor.
// It is as often as the credits allow for good.
const StoryMonitorInterval = 3 * time.Second

// Demo is a simulated JOOR and the story that it plays.
type Demo struct{ sim *joorsim.Sim }

// Target is the joorsync that the story is played to.
type Target struct {
	PublicURL   string // the ingress, without a path
	DatabaseURL string // the mirror
}

// New starts the simulated JOOR on a free loopback port. It has a few products
// already, so that joorsync's first reconciliation does not meet an empty export.
func New() *Demo {
	return &Demo{joorsim.New(joorsim.Options{Seed: 2027, Products: carriedOver, Connections: 4})}
}

// Close stops the simulated JOOR.
func (d *Demo) Close() { d.sim.Close() }

// Env returns the settings that joorsync needs for the demo. While the story
// plays, it also needs StoryMonitorInterval.
func (d *Demo) Env() map[string]string {
	env := d.sim.Env()
	env["JOORSYNC_MONITOR_INTERVAL"] = "5m" // or its runs would soon push the story's off the UI's first page
	env["JOORSYNC_CREDIT_BUDGET"] = "300"
	env["JOORSYNC_EXPORT_LAG"] = "0s" // the demo's export is always current
	return env
}

// Run waits for joorsync, plays the story once and narrates it to out. It fails
// if the mirror ends a step wrong. The mirror may hold an earlier run's data.
func (d *Demo) Run(ctx context.Context, target Target, out io.Writer) error {
	db, err := pgxpool.New(ctx, target.DatabaseURL)
	if err != nil {
		return fmt.Errorf("demo: open the mirror: %w", err)
	}
	defer db.Close()
	base := strings.TrimSuffix(target.PublicURL, "/")
	d.sim.DeliverTo(base + "/webhooks/joor")

	s := &story{sim: d.sim, db: db, out: out}
	s.say("\nJOOR is simulated here. The catalog is made up, and the signature scheme, the")
	s.say("subscription API and the export are assumptions. Nothing is sent to JOOR itself.")
	if err := until(ctx, func() error { return s.ready(ctx, base) }); err != nil {
		return fmt.Errorf("demo: wait for joorsync: %w", err)
	}
	for i, step := range steps {
		s.say("\n%d. %s", i+1, step.title)
		if err := step.play(s, ctx); err != nil {
			return fmt.Errorf("demo: step %d: %w", i+1, err)
		}
	}
	return nil
}

// ready succeeds once the ingress can store and the mirror has its views.
func (s *story) ready(ctx context.Context, publicURL string) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, publicURL+"/readyz", nil)
	if err != nil {
		return backoff.Permanent(err)
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("/readyz answers %s", resp.Status)
	}
	_, err = s.sim.Audit(ctx, s.db, account)
	return err
}

// until repeats check until it succeeds, and returns its last error when patience runs out.
func until(ctx context.Context, check func() error) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, check() },
		backoff.WithBackOff(backoff.NewConstantBackOff(250*time.Millisecond)), backoff.WithMaxElapsedTime(patience))
	return err
}
