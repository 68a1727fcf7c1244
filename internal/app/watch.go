package app

import (
	"context"
	"sync"
	"time"

	"joorsync/internal/config"
	"joorsync/internal/inspect"
	"joorsync/internal/inspect/problems"
	"joorsync/internal/logs"
	"joorsync/internal/notify"
	"joorsync/internal/replay"
	"joorsync/internal/store"
)

func (p *process) statusSources() inspect.Sources {
	return inspect.Sources{
		Mirror: p.reads, Inbox: p.inbox, Temporal: p.temporal, Settings: p.settings, Self: p.journal,
		Accounts: func(context.Context) (config.Accounts, error) { return p.accounts, nil },
	}
}

// watch records facts for status and sends notices, until ctx ends. Every process
// runs it outside any workflow, so it goes on while the workers or a back end are down.
func (p *process) watch(ctx context.Context) error {
	pace := min(p.settings.MonitorInterval, time.Minute)
	var group sync.WaitGroup
	group.Go(func() {
		p.repeat(ctx, time.Second, "save what this process knows", func(ctx context.Context) error {
			return p.journal.Save(ctx, p.inbox, pace)
		})
	})
	group.Go(func() { p.repeat(ctx, min(pace, 10*time.Second), "look for stopped deliveries", p.stoppedFinder()) })
	// The feed's readers must hear of a restore even while nothing changes.
	group.Go(func() { p.repeat(ctx, time.Second, "look for a restore of the mirror", p.reads.Feed.CheckForRestore) })
	for _, recipient := range p.recipients {
		notifier := notify.NewNotifier(recipient, p.inbox, pace, p.Log)
		group.Go(func() {
			p.repeat(ctx, pace/2, "share the record of notices, so each process sends its own", func(ctx context.Context) error {
				report := inspect.ReadStatus(ctx, p.statusSources())
				if ctx.Err() != nil {
					return nil // our own stop is no outage
				}
				return notifier.Tell(ctx, problems.List(report), report.Errors, report.At)
			})
		})
	}
	group.Wait()
	return nil
}

// stoppedFinder returns a step that records stopped deliveries. Once an hour it goes
// through all that Temporal keeps. Otherwise it looks two minutes back, as Temporal's list may lag.
func (p *process) stoppedFinder() func(context.Context) error {
	replayer := &replay.Replayer{Mirror: p.reads, Temporal: p.temporal}
	var lastLook, lastFullLook time.Time
	return func(ctx context.Context) error {
		now, since := time.Now(), lastLook.Add(-2*time.Minute)
		full := now.Sub(lastFullLook) > time.Hour
		if full {
			since = now.Add(-store.StoppedRetention)
		}
		if err := replayer.RecordStopped(ctx, since); err != nil {
			return err
		}
		lastLook = now
		if full {
			lastFullLook = now
		}
		return nil
	}
}

// repeat runs a step after each pause. It logs a failure only after a minute without
// success, since the first steps may run before the tables exist.
func (p *process) repeat(ctx context.Context, pause time.Duration, what string, step func(context.Context) error) {
	const stepTime = 30 * time.Second
	log, worked := logs.Throttle(p.Log, 1, 10*time.Minute), time.Now()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		limited, cancel := context.WithTimeout(ctx, stepTime)
		err := step(limited)
		cancel()
		if err == nil {
			worked = time.Now()
		} else if ctx.Err() == nil && time.Since(worked) > time.Minute {
			log.Warn("cannot "+what, "cause", err)
		}
	}
}
