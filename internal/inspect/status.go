package inspect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"joorsync/internal/config"
	"joorsync/internal/starter"
	"joorsync/internal/store/feed"
	"joorsync/internal/store/inbox"
	"joorsync/internal/store/mirror"
)

// Timeout bounds ReadStatus. It is half of what Prometheus allows a scrape by default.
const Timeout = 5 * time.Second

// Sources is where a Status comes from.
type Sources struct {
	Mirror   *mirror.Store
	Inbox    *inbox.Store
	Temporal *starter.Starter
	Accounts AccountLoader // its error counts as the mirror's
	Settings config.Settings
	Self     *Journal // this process's own facts, which need no back end; nil for a command
	Only     string   // the one account to read; empty for all
}

// Status is a deployment's health, with one part for each back end. A part that
// could not be read is nil, never zero, and Errors says why.
type Status struct {
	Accounts     []Account      `json:"accounts"`
	Destinations []Destination  `json:"destinations"`
	Inbox        *inbox.Backlog `json:"inbox"`
	Workflows    *Workflows     `json:"workflows"`
	Errors       Errors         `json:"errors"`

	// The other fields are only input for problems.List.
	At             time.Time       `json:"-"`
	Only           string          `json:"-"` // as in Sources
	MirrorReadOnly bool            `json:"-"`
	InboxReadOnly  bool            `json:"-"`
	Restores       []feed.Restore  `json:"-"` // not yet followed by a replay
	Workers        *Workers        `json:"-"`
	Processes      []inbox.Process `json:"-"` // the latest first
	Duties         inbox.Duties    `json:"-"` // the latest worker's, or else what a worker with our settings would have
}

// Errors says why a back end could not be read. It is empty for one that could.
type Errors struct {
	Mirror   string `json:"mirror,omitempty"`
	Inbox    string `json:"inbox,omitempty"`
	Temporal string `json:"temporal,omitempty"`
}

// ReadStatus asks the back ends at the same time, so one that hangs does not hide the others.
func ReadStatus(ctx context.Context, from Sources) Status {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	s := Status{At: time.Now(), Only: from.Only}
	var group sync.WaitGroup
	group.Go(func() { s.Errors.Mirror = errorText(s.readMirror(ctx, from)) })
	group.Go(func() { s.Errors.Inbox = errorText(s.readInbox(ctx, from.Inbox)) })
	group.Go(func() { s.Errors.Temporal = errorText(s.readTemporal(ctx, from.Temporal)) })
	group.Wait()

	if from.Self != nil {
		self := from.Self.Facts()
		others := slices.DeleteFunc(s.Processes, func(p inbox.Process) bool { return p.ID == self.ID })
		s.Processes = append([]inbox.Process{self}, others...)
	}
	// Prefer a worker's duties, since an ingress or a command may lack its API keys.
	if i := slices.IndexFunc(s.Processes, func(p inbox.Process) bool { return p.Duties != nil }); i >= 0 {
		s.Duties = *s.Processes[i].Duties
	}
	return s
}

func (s *Status) readMirror(ctx context.Context, from Sources) error {
	all, err := from.Accounts(ctx)
	if err != nil {
		return err
	}
	s.Duties = dutiesOf(from.Settings, all)
	if s.MirrorReadOnly, err = from.Mirror.ReadOnly(ctx); err != nil {
		return err
	}
	if s.Restores, err = from.Mirror.Feed.UnreplayedRestores(ctx); err != nil {
		return err
	}
	wanted := slices.DeleteFunc(slices.Clone(all.All()), func(a config.Account) bool { return from.Only != "" && a.Name != from.Only })
	if s.Accounts, err = readAccounts(ctx, from.Mirror, wanted); err != nil {
		return err
	}
	s.Destinations, err = Destinations(ctx, from.Mirror, from.Only)
	return err
}

func (s *Status) readInbox(ctx context.Context, inbox *inbox.Store) error {
	backlog, err := inbox.Backlog(ctx)
	if err != nil {
		return err
	}
	if s.InboxReadOnly, err = inbox.ReadOnly(ctx); err != nil {
		return err
	}
	if s.Processes, err = inbox.Processes(ctx); err != nil {
		return err
	}
	s.Inbox = &backlog
	return nil
}

func errorText(err error) string {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Sprintf("no answer within %s: %s", Timeout, err)
	default:
		return err.Error()
	}
}
