// Package status reads the facts of a deployment's health from its back ends.
// The status command, the metrics and the notices all go by its Report, so they
// cannot disagree.
package inspect

import (
	"context"
	"errors"
	"fmt"
	"slices"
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
	Settings config.Settings
	Self     *Journal // this process's own facts, which need no back end; nil for a command
}

// Report has one part for each back end. A part that could not be read is nil,
// never zero, and Errors says why.
type Report struct {
	Accounts  []Account      `json:"accounts"`
	Inbox     *store.Backlog `json:"inbox"`
	Workflows *Workflows     `json:"workflows"`
	Errors    Errors         `json:"errors"`

	// The rest shows only in the problems that it leads to.
	At             time.Time       `json:"-"`
	MirrorReadOnly bool            `json:"-"`
	InboxReadOnly  bool            `json:"-"`
	Restores       []store.Restore `json:"-"` // that no replay has followed
	Workers        *Workers        `json:"-"`
	Processes      []store.Process `json:"-"` // the latest first
	Duties         store.Duties    `json:"-"` // the latest worker's, or else what a worker with our settings would have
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
	r := Report{At: time.Now()}
	var group sync.WaitGroup
	group.Go(func() { r.Errors.Mirror = describe(r.readMirror(ctx, from)) })
	group.Go(func() { r.Errors.Inbox = describe(r.readInbox(ctx, from.Inbox)) })
	group.Go(func() { r.Errors.Temporal = describe(r.readTemporal(ctx, from.Temporal)) })
	group.Wait()

	if from.Self != nil {
		self := from.Self.Facts()
		others := slices.DeleteFunc(r.Processes, func(p store.Process) bool { return p.ID == self.ID })
		r.Processes = append([]store.Process{self}, others...)
	}
	// An ingress or a command may lack the keys that the workers have.
	if i := slices.IndexFunc(r.Processes, func(p store.Process) bool { return p.Duties != nil }); i >= 0 {
		r.Duties = *r.Processes[i].Duties
	}
	return r
}

func (r *Report) readMirror(ctx context.Context, from Sources) error {
	all, err := from.Accounts(ctx)
	if err != nil {
		return err
	}
	r.Duties = dutiesOf(from.Settings, all)
	if r.MirrorReadOnly, err = from.Mirror.ReadOnly(ctx); err != nil {
		return err
	}
	if r.Restores, err = from.Mirror.UnreplayedRestores(ctx); err != nil {
		return err
	}
	r.Accounts, err = readAccounts(ctx, from.Mirror, all)
	return err
}

func (r *Report) readInbox(ctx context.Context, inbox *store.Inbox) error {
	backlog, err := inbox.Backlog(ctx)
	if err != nil {
		return err
	}
	if r.InboxReadOnly, err = inbox.ReadOnly(ctx); err != nil {
		return err
	}
	if r.Processes, err = inbox.Processes(ctx); err != nil {
		return err
	}
	r.Inbox = &backlog
	return nil
}

func (r *Report) readTemporal(ctx context.Context, temporal client.Client) error {
	workflows, err := readWorkflows(ctx, temporal, r.At)
	if err != nil {
		return err
	}
	workers, err := readWorkers(ctx, temporal)
	if err != nil {
		return err
	}
	r.Workflows, r.Workers = &workflows, &workers
	return nil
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
