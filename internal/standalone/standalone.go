// Package standalone runs joorsync together with all that it needs: a private
// PostgreSQL, and Temporal's server and Web UI in this process.
package standalone

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"path/filepath"
)

// loopback is where the back ends listen: whoever reaches Temporal or its UI
// can start a workflow without a signature.
const loopback = "127.0.0.1"

// Options is the command line.
type Options struct {
	Demo               bool   `xor:"mode" help:"Run against a simulated JOOR, with its data kept apart in DIR/demo."`
	BackendsOnly       bool   `xor:"mode" help:"Run PostgreSQL and Temporal without joorsync, and print their addresses as one line of JSON."`
	DataDir            string `type:"path" default:"joorsync-data" placeholder:"DIR" help:"Where everything is kept (default: ${default})."`
	PostgresPort       int    `default:"15432" help:"PostgreSQL's port on 127.0.0.1; 0 picks a free one."`
	TemporalPort       int    `default:"7233" help:"Temporal's port on 127.0.0.1; 0 picks a free one."`
	UIPort             int    `name:"ui-port" default:"8233" help:"The Temporal UI's port on 127.0.0.1; 0 picks a free one."`
	PostgresRepository string `placeholder:"URL" help:"Mirror of Maven Central to download PostgreSQL from, if none is installed."`
	Disposable         bool   `hidden:"" help:"For tests: trade durability for speed."`
}

func (o Options) dir() string {
	if o.Demo {
		return filepath.Join(o.DataDir, "demo")
	}
	return o.DataDir
}

// Run runs until ctx ends or PostgreSQL does, and leaves no process behind.
func Run(ctx context.Context, o Options, out io.Writer) (err error) {
	log := slog.Default()
	b, err := startPostgres(ctx, o, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.stop()) }()
	if err := b.startTemporal(ctx, o, log); err != nil {
		return err
	}
	if err := json.NewEncoder(out).Encode(b.addresses()); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return nil
	case <-b.postgres.Done():
		return b.postgres.Err()
	}
}
