// Package publish sends each destination what it is due. It works in rounds: read some
// products from the queue, record them as unanswered, send them, and record the answers.
package publish

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"joorsync/internal/accounts"
	"joorsync/internal/destination"
	"joorsync/internal/logs"
	"joorsync/internal/store/destinations"
)

const (
	stintTime = 5 * time.Second // after which Publish reports, and has to be called again
	// linger is how long Publish waits for more. A steady trickle of changes then costs no workflow for each.
	linger = 2 * time.Second
)

// Publisher serves all destinations. It is safe for concurrent use.
type Publisher struct {
	store *destinations.Store
	vault *accounts.Vault
	log   *logs.Throttled

	mu    sync.Mutex
	links map[string]*link // by name; one that is in use is not here
}

// New makes no call.
func New(store *destinations.Store, vault *accounts.Vault, log *slog.Logger) *Publisher {
	return &Publisher{store: store, vault: vault, log: logs.Throttle(log, 10, time.Minute), links: map[string]*link{}}
}

// Publish sends for a few seconds, or until nothing is due. It begins no request once stopping
// reports true. An error is always the mirror's: what a receiver says is in the report. Safe to call twice.
func (p *Publisher) Publish(ctx context.Context, name string, stopping func() bool) (report destination.Report, err error) {
	s := &stint{Publisher: p, name: name, began: time.Now(), stopping: stopping}
	if err = s.look(ctx); err == nil {
		err = s.underLease(ctx, s.sendWhatIsDue)
	}
	if errors.Is(err, destinations.ErrNoSuch) {
		s.report.Stopped, err = "there is no such destination", nil
	}
	return s.report, err
}

// stint is one call of Publish.
type stint struct {
	*Publisher
	name     string
	began    time.Time
	stopping func() bool
	lease    *lease
	link     *link
	report   destination.Report

	destinations.Destination           // as it was last read
	readAt                   time.Time // by this process's clock
}

// now is the time by the database's clock, so that workers whose clocks differ agree.
func (s *stint) now() time.Time { return s.Now.Add(time.Since(s.readAt)) }

// read reads the destination, after queueing its latest changes.
func (s *stint) read(ctx context.Context) (destinations.Destination, error) {
	ctx, cancel := s.store.DB.WithTimeout(ctx, 0)
	defer cancel()
	d, err := s.store.Get(ctx, s.name)
	if err == nil && d.Behind {
		return s.store.QueueChanges(ctx, d)
	}
	return d, err
}

// look brings the stint's view of the destination up to date.
func (s *stint) look(ctx context.Context) error {
	d, err := s.read(ctx)
	if err == nil {
		s.Destination, s.readAt = d, time.Now()
	}
	return err
}

// isOver reports whether it is time to report.
func (s *stint) isOver() bool {
	return time.Since(s.began) > stintTime || s.report.Full() || s.stopping()
}

func (s *stint) underLease(ctx context.Context, work func(context.Context) error) (err error) {
	if s.lease, err = takeLease(ctx, s.store, s.ID); err != nil {
		return err
	} else if s.lease == nil {
		s.wait(time.Second, "another worker may still be sending")
		return nil
	}
	s.link = s.takeLink(s.name)
	err = work(s.lease.ctx)
	s.keepLink(s.name, s.link)

	var again time.Time
	if s.report.More {
		again = s.now().Add(time.Duration(s.report.WaitSeconds * float64(time.Second)))
	}
	return s.lease.release(err, again)
}

func (s *stint) sendWhatIsDue(ctx context.Context) error {
	for lastWork := s.began; ; {
		if err := s.look(ctx); err != nil {
			return err
		}
		wait := s.NextTry.Sub(s.Now)
		switch {
		case s.Paused():
			s.report.Stopped = "it is paused: see joorsync destination show " + s.name
			return nil
		case s.Due && wait > linger:
			s.wait(wait, s.Reason)
			return nil
		case !s.Due && !s.Behind && time.Since(lastWork) > linger:
			return nil
		case s.isOver() || s.ID != s.lease.Destination:
			s.report.More = true
			return nil
		case s.Due && wait <= 0:
			if err := s.rounds(ctx); err != nil {
				return err
			}
			lastWork = time.Now()
		case !s.Behind:
			time.Sleep(lookPace(time.Since(lastWork)))
		}
	}
}

// lookPace is the pause between two looks for work. It grows while there is none.
func lookPace(idle time.Duration) time.Duration {
	return min(max(idle/4, 5*time.Millisecond), 25*time.Millisecond)
}

func (s *stint) wait(d time.Duration, reason string) {
	const longest = 15 * time.Minute // so that the workflow of a removed destination ends
	if reason == "" {
		reason = "its rate allows no request yet"
	}
	s.report.More, s.report.WaitSeconds, s.report.WaitReason = true, min(d, longest).Round(time.Millisecond).Seconds(), reason
}
