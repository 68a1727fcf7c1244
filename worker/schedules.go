package worker

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"joorsync/internal/config"
	"joorsync/workflows"
)

// sweepInterval is how often the schedules are compared with Temporal's while
// the accounts do not change. It exceeds the 10 s in which every worker learns
// of a new account.
const sweepInterval = 30 * time.Second

// keepSchedules keeps Temporal's schedules in step with the accounts until ctx
// ends. Any number of workers may run it at once.
func (d Deps) keepSchedules(ctx context.Context) {
	k := newKeeper(d)
	for tick := time.Tick(time.Second); ; {
		k.step(ctx, time.Now())
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
}

type keeper struct {
	Deps
	kept    map[string]string // the summary of each schedule that this worker has put in place
	strays  map[string]bool   // what the last sweep found and did not want
	swept   time.Time
	notices notices
	failing bool
}

func newKeeper(d Deps) *keeper { return &keeper{Deps: d, kept: map[string]string{}} }

func (k *keeper) step(ctx context.Context, now time.Time) {
	// Until stored accounts have loaded, an absent account or key proves nothing.
	loaded := k.Accounts.Loaded()
	accounts := k.Accounts.All()
	wanted := k.schedulesFor(accounts)

	limited, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	err := k.putChanged(limited, wanted)
	if loaded {
		k.notices.update(k.Log, k.Settings, accounts)
		err = errors.Join(err, k.dropUnwanted(limited, wanted))
		if err == nil && now.Sub(k.swept) >= sweepInterval {
			err = k.sweep(limited, wanted, now)
		}
	}
	if err != nil && !k.failing && ctx.Err() == nil {
		k.Log.Warn("cannot keep the schedules; trying on", "cause", err)
	}
	k.failing = err != nil
}

// schedulesFor returns the schedules that the accounts call for, by ID.
func (k *keeper) schedulesFor(accounts []config.Account) map[string]client.ScheduleOptions {
	schedules := map[string]client.ScheduleOptions{}
	add := func(s client.ScheduleOptions) { schedules[s.ID] = s }
	add(workflows.PruneSchedule())
	for _, account := range accounts {
		exports := account.IsOn(config.Export)
		if exports || account.IsOn(config.Monitoring) {
			add(workflows.MonitorSchedule(account.Name, k.Settings.MonitorInterval))
		}
		if exports {
			add(workflows.ReconcileSchedule(account.Name))
		}
	}
	return schedules
}

// putChanged acts only on a change in this worker's own settings, so two
// workers that disagree during an upgrade do not take turns.
func (k *keeper) putChanged(ctx context.Context, wanted map[string]client.ScheduleOptions) (errs error) {
	for id, schedule := range wanted {
		if k.kept[id] == summaryOf(schedule.Action) {
			continue
		}
		if err := k.put(ctx, schedule); err != nil {
			errs = errors.Join(errs, fmt.Errorf("set up schedule %s: %w", id, err))
			continue
		}
		k.kept[id] = summaryOf(schedule.Action)
	}
	return errs
}

// put creates a schedule, or brings it up to date and keeps its pause and note.
func (k *keeper) put(ctx context.Context, schedule client.ScheduleOptions) error {
	schedules := k.Client.ScheduleClient()
	if _, err := schedules.Create(ctx, schedule); !errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
		return err
	}
	return schedules.GetHandle(ctx, schedule.ID).Update(ctx, client.ScheduleUpdateOptions{
		DoUpdate: func(in client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
			// An update writes back the state that it read, so none is made without need.
			current := in.Description.Schedule
			if summaryOf(current.Action) == summaryOf(schedule.Action) {
				return nil, temporal.ErrSkipScheduleUpdate
			}
			current.Spec, current.Action = &schedule.Spec, schedule.Action
			current.Policy.CatchupWindow = schedule.CatchupWindow
			return &client.ScheduleUpdate{Schedule: &current}, nil
		},
	})
}

// summaryOf stands for a schedule's settings, which all show in it.
func summaryOf(action client.ScheduleAction) string {
	if start, ok := action.(*client.ScheduleWorkflowAction); ok {
		return start.StaticSummary
	}
	return ""
}

// dropUnwanted removes what this worker once wanted and wants no more.
func (k *keeper) dropUnwanted(ctx context.Context, wanted map[string]client.ScheduleOptions) error {
	for id := range k.kept {
		if _, still := wanted[id]; !still {
			if err := k.remove(ctx, id); err != nil {
				return err
			}
			delete(k.kept, id)
		}
	}
	return nil
}

// sweep restores schedules that were deleted, and removes those of accounts
// that went while no worker ran. It removes one only on its second sighting:
// another worker may know of a new account before this one does.
func (k *keeper) sweep(ctx context.Context, wanted map[string]client.ScheduleOptions, now time.Time) error {
	missing, strays := maps.Clone(wanted), map[string]bool{}
	list, err := k.Client.ScheduleClient().List(ctx, client.ScheduleListOptions{})
	for err == nil && list.HasNext() {
		var entry *client.ScheduleListEntry
		if entry, err = list.Next(); err != nil {
			break
		}
		delete(missing, entry.ID)
		_, isOurs := workflows.ScheduleAccount(entry.ID)
		if _, isWanted := wanted[entry.ID]; isOurs && !isWanted {
			if strays[entry.ID] = true; k.strays[entry.ID] {
				err = k.remove(ctx, entry.ID)
			}
		}
	}
	if err != nil {
		return fmt.Errorf("go through the schedules: %w", err)
	}
	for id := range missing {
		delete(k.kept, id) // the next step puts it back
	}
	k.strays, k.swept = strays, now
	return nil
}

// remove deletes a schedule, unless it is paused and its account still exists:
// an operator's hold outlasts a key that is unset for a while.
func (k *keeper) remove(ctx context.Context, id string) error {
	handle := k.Client.ScheduleClient().GetHandle(ctx, id)
	described, err := handle.Describe(ctx)
	if err == nil {
		account, _ := workflows.ScheduleAccount(id)
		if _, exists := k.Accounts.Lookup(account); exists && described.Schedule.State.Paused {
			return nil
		}
		if err = handle.Delete(ctx); err == nil {
			k.Log.Info("removed a schedule whose account or keys are gone", "schedule", id)
		}
	}
	if err != nil && !workflows.IsGone(err) {
		return fmt.Errorf("remove schedule %s: %w", id, err)
	}
	return nil
}
