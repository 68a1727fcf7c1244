// Package demo shows joorsync at work against the simulated JOOR: webhooks out
// of order, a suspension, a lost delivery and a destination that goes down. It
// sends signed HTTP requests, and checks the mirror through its public views.
package demo

import (
	"context"
	"fmt"
	"io"
	"net/http/httptest"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"go.temporal.io/sdk/client"

	"joorsync/internal/config"
	"joorsync/internal/joorsim"
	"joorsync/internal/pimsim"
	"joorsync/internal/standalone/poll"
	"joorsync/internal/starter"
	"joorsync/internal/store/mirror"
	"joorsync/workflows"
)

// stepWait is how the story waits for joorsync. A step takes seconds on an idle machine.
var stepWait = poll.Schedule{Interval: 250 * time.Millisecond, Timeout: 3 * time.Minute}

// StoryMonitorInterval is the monitor's interval while the story plays, since the
// story waits for the monitor. It is the shortest that the credit budget can sustain.
const StoryMonitorInterval = 3 * time.Second

// Demo is a simulated JOOR, a simulated PIM, and the story that they play.
type Demo struct {
	sim       *joorsim.Sim
	pim       *pimsim.Receiver
	pimServer *httptest.Server
	out       io.Writer

	// Set during Run.
	settings config.Settings
	mirror   *mirror.Store
	db       *pgxpool.Pool // the mirror too, as a reader has it
}

// New starts both simulators on free loopback ports. JOOR begins with a few
// products, so that the first reconciliation does not find an empty export.
// The story is printed to out.
func New(out io.Writer) *Demo {
	sim, pim := joorsim.New(joorsim.Options{Seed: 2027, Products: initialProducts, Connections: 4}), pimsim.New()
	return &Demo{sim: sim, pim: pim, pimServer: httptest.NewServer(pim), out: out}
}

// Close stops the simulators.
func (d *Demo) Close() {
	d.sim.Close()
	d.pimServer.Close()
}

// Env returns the settings that joorsync needs for the demo. While the story
// plays, it also needs StoryMonitorInterval.
func (d *Demo) Env() map[string]string {
	env := d.sim.Env()
	env["JOORSYNC_MONITOR_INTERVAL"] = "5m" // more runs would push the story's workflows off the UI's first page
	env["JOORSYNC_CREDIT_BUDGET"] = "300"
	env["JOORSYNC_EXPORT_LAG"] = "0s" // the demo's export is always current
	return env
}

// Run waits for the joorsync with these settings, and plays the story once. It fails if
// the mirror is wrong after a step. The mirror may hold an earlier run's data.
func (d *Demo) Run(ctx context.Context, settings config.Settings) (err error) {
	d.settings = settings
	if d.mirror, err = mirror.Open(settings.DatabaseURL, 2); err != nil {
		return fmt.Errorf("demo: open the mirror: %w", err)
	}
	defer d.mirror.Close()
	if d.db, err = pgxpool.New(ctx, settings.DatabaseURL); err != nil {
		return fmt.Errorf("demo: open the mirror: %w", err)
	}
	defer d.db.Close()
	d.sim.DeliverTo(settings.PublicURL + "/webhooks/joor")

	d.say("\nJOOR is simulated here. The catalog is made up, and the signature scheme, the")
	d.say("subscription API and the export are assumptions. Nothing is sent to JOOR itself.")
	if err := stepWait.Until(ctx, func() error { return d.checkReady(ctx, settings.PublicURL) }); err != nil {
		return fmt.Errorf("demo: wait for joorsync: %w", err)
	}
	for i, step := range steps {
		d.say("\n%d. %s", i+1, step.title)
		if err := step.play(d, ctx); err != nil {
			return fmt.Errorf("demo: step %d: %w", i+1, err)
		}
	}
	return nil
}

// checkReady returns nil if the ingress can store and the mirror has its views.
func (d *Demo) checkReady(ctx context.Context, publicURL string) error {
	if err := poll.CheckURL(ctx, publicURL+"/readyz"); err != nil {
		return err
	}
	_, err := d.sim.Audit(ctx, d.db, account)
	return err
}

// UnpauseSchedules undoes any pause from an earlier demo. A pause survives a
// restart, and the story would then wait for a monitor that never runs.
func UnpauseSchedules(ctx context.Context, temporal client.Client) error {
	for _, id := range []string{workflows.MonitorID(account), workflows.ReconcileID(account), starter.PruneSchedule().ID} {
		err := temporal.ScheduleClient().GetHandle(ctx, id).Unpause(ctx, client.ScheduleUnpauseOptions{Note: "The demo lifts any pause when it starts."})
		if err != nil && !starter.IsGone(err) {
			return fmt.Errorf("demo: lift any pause of %s: %w", id, err)
		}
	}
	return nil
}
