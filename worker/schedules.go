package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"joorsync/internal/config"
	"joorsync/internal/starter"
)

// sweepInterval is how often the schedules are compared with Temporal's while
// the accounts do not change. It exceeds the 10 s in which every worker learns
// of a new account.
const sweepInterval = 30 * time.Second

// keeper keeps Temporal's schedules in step with the accounts. Any number of workers may do so at once.
type keeper struct {
	Deps
	kept    map[string]string // the summary of each schedule that this worker has put in place
	strays  map[string]bool   // true for the unwanted schedules that the last sweep found
	sweptAt time.Time
	off     map[offFeature]bool // the features that have been logged as off
}

func newKeeper(d Deps) *keeper { return &keeper{Deps: d, kept: map[string]string{}} }

func (k *keeper) step(ctx context.Context, now time.Time) error {
	// Until the stored accounts have loaded, an account or key may only seem to be missing.
	loaded := k.Accounts.Loaded()
	accounts := k.Accounts.All()
	wanted := k.schedulesFor(accounts)

	limited, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	err := k.putChanged(limited, wanted)
	if !loaded {
		return err
	}
	k.logOffFeatures(accounts)
	if err := errors.Join(err, k.dropUnwanted(limited, wanted)); err != nil || now.Sub(k.sweptAt) < sweepInterval {
		return err
	}
	return k.sweep(limited, wanted, now)
}

// schedulesFor returns the schedules that the accounts call for, by ID.
func (k *keeper) schedulesFor(accounts []config.Account) map[string]client.ScheduleOptions {
	schedules := map[string]client.ScheduleOptions{}
	add := func(s client.ScheduleOptions) { schedules[s.ID] = s }
	add(starter.PruneSchedule())
	for _, account := range accounts {
		exports := account.IsOn(config.Export)
		if exports || account.IsOn(config.Monitoring) {
			add(starter.MonitorSchedule(account.Name, k.Settings.MonitorInterval))
		}
		if exports {
			add(starter.ReconcileSchedule(account.Name))
		}
	}
	return schedules
}

// putChanged acts only on a change in this worker's own settings, so two
// workers that disagree during an upgrade do not keep undoing each other.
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
	schedules := k.Temporal.Client.ScheduleClient()
	if _, err := schedules.Create(ctx, schedule); !errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
		return err
	}
	return schedules.GetHandle(ctx, schedule.ID).Update(ctx, client.ScheduleUpdateOptions{
		DoUpdate: func(in client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
			// Skip a needless update: it writes back the state that it read, and so could undo a pause.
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

// summaryOf is enough to compare two schedules, since all their settings show in it.
func summaryOf(action client.ScheduleAction) string {
	if start, ok := action.(*client.ScheduleWorkflowAction); ok {
		return start.StaticSummary
	}
	return ""
}

// dropUnwanted removes the schedules that this worker put in place and no longer wants.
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
// that were removed while no worker ran. It removes one only if two sweeps in a
// row find it: another worker may know of a new account before this one does.
func (k *keeper) sweep(ctx context.Context, wanted map[string]client.ScheduleOptions, now time.Time) error {
	listed, err := k.Temporal.Schedules(ctx)
	if err != nil {
		return err
	}
	strays := map[string]bool{}
	for id := range listed {
		_, isOurs := starter.ScheduleAccount(id)
		_, isWanted := wanted[id]
		strays[id] = isOurs && !isWanted
		if strays[id] && k.strays[id] {
			err = errors.Join(err, k.remove(ctx, id))
		}
	}
	for id := range wanted {
		if _, exists := listed[id]; !exists {
			delete(k.kept, id) // the next step puts it back
		}
	}
	if err == nil {
		k.strays, k.sweptAt = strays, now
	}
	return err
}

// remove deletes a schedule, unless it is paused and its account still exists:
// an operator's hold outlasts a key that is unset for a while.
func (k *keeper) remove(ctx context.Context, id string) error {
	handle := k.Temporal.Client.ScheduleClient().GetHandle(ctx, id)
	described, err := handle.Describe(ctx)
	if err == nil {
		account, _ := starter.ScheduleAccount(id)
		if _, exists := k.Accounts.Lookup(account); exists && described.Schedule.State.Paused {
			return nil
		}
		if err = handle.Delete(ctx); err == nil {
			k.Log.Info("removed a schedule whose account or keys are gone", "schedule", id)
		}
	}
	if err != nil && !starter.IsGone(err) {
		return fmt.Errorf("remove schedule %s: %w", id, err)
	}
	return nil
}
