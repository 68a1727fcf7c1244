// Package status reads a deployment's health from its back ends. The status
// command and the metrics both show its Report, so they cannot disagree.
package status

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.temporal.io/sdk/client"

	"joorsync/internal/config"
	"joorsync/internal/store"
)

// Timeout bounds Read. It is half of what Prometheus allows a scrape by default.
const Timeout = 5 * time.Second

// Sources is where a Report comes from.
type Sources struct {
	Mirror   *store.Store
	Inbox    *store.Inbox
	Temporal client.Client
	Accounts func(context.Context) (config.Accounts, error) // its error counts as the mirror's
}

// Report has one part for each back end. A part that could not be read is nil,
// never zero, and Errors says why.
type Report struct {
	Accounts  []Account      `json:"accounts"`
	Inbox     *store.Backlog `json:"inbox"`
	Workflows *Workflows     `json:"workflows"`
	Errors    Errors         `json:"errors"`
}

// Errors says why a back end could not be read. It is empty for one that could.
type Errors struct {
	Mirror   string `json:"mirror,omitempty"`
	Inbox    string `json:"inbox,omitempty"`
	Temporal string `json:"temporal,omitempty"`
}

// Read asks the back ends side by side, so one that hangs hides no other.
func Read(ctx context.Context, from Sources) Report {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	var (
		r     Report
		group sync.WaitGroup
	)
	group.Go(func() {
		accounts, err := readAccounts(ctx, from)
		if r.Errors.Mirror = describe(err); err == nil {
			r.Accounts = accounts
		}
	})
	group.Go(func() {
		backlog, err := from.Inbox.Backlog(ctx)
		if r.Errors.Inbox = describe(err); err == nil {
			r.Inbox = &backlog
		}
	})
	group.Go(func() {
		workflows, err := readWorkflows(ctx, from.Temporal, time.Now())
		if r.Errors.Temporal = describe(err); err == nil {
			r.Workflows = &workflows
		}
	})
	group.Wait()
	return r
}

func describe(err error) string {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Sprintf("no answer within %s: %s", Timeout, err)
	default:
		return err.Error()
	}
}
