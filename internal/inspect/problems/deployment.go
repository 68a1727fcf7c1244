package problems

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"joorsync/internal/inspect"
	"joorsync/internal/store"
	"joorsync/internal/store/inbox"
)

func backEnds(r inspect.Status) (list []Problem) {
	for _, b := range []struct {
		subject, name, setting, cause string
		readOnly                      bool
	}{
		{"mirror", "The mirror's database", "DATABASE_URL", r.Errors.Mirror, r.MirrorReadOnly},
		{"inbox", "The inbox's database", "INBOX_DATABASE_URL", r.Errors.Inbox, r.InboxReadOnly},
		{"temporal", "Temporal", "TEMPORAL_ADDRESS", r.Errors.Temporal, false},
	} {
		switch {
		case b.cause != "":
			list = append(list, Problem{
				Kind: BackEndDown, Subject: b.subject,
				Sentence: b.name + " cannot be read: " + b.cause,
				Remedy: "Bring it up, or correct " + b.setting + "; joorsync doctor says more. " +
					"Webhooks are taken only while Temporal or the inbox is up.",
			})
		case b.readOnly:
			list = append(list, Problem{
				Kind: BackEndReadOnly, Subject: b.subject,
				Sentence: b.name + " is read-only, so nothing is written to it.",
				Remedy:   "Point " + b.setting + " at the primary. If it is the primary, check its disk and default_transaction_read_only.",
			})
		}
	}
	return list
}

func sharedNamespace(r inspect.Status) []Problem {
	mirrors := 0
	for _, polled := range cmp.Or(r.Workers, &inspect.Workers{}).Mirrors {
		if r.At.Sub(polled) <= pollLapse {
			mirrors++
		}
	}
	if mirrors < 2 {
		return nil
	}
	return []Problem{{
		Kind:     SharedNamespace,
		Sentence: fmt.Sprintf("Workers for %d different databases use this Temporal namespace, so each database gets only some of the deliveries.", mirrors),
		Remedy: "Give each its own TEMPORAL_NAMESPACE, and then run joorsync replay --since with the time that this began. " +
			"If you have just moved the database, this ends two minutes after the last old worker.",
	}}
}

// restore reports the first restore that no replay has followed, unless every account has been reconciled since.
func restore(r inspect.Status) []Problem {
	for _, restore := range r.Restores {
		mayLack := func(a inspect.Account) bool {
			if complete := a.Reconciliation.CompleteAt; complete != nil && complete.After(restore.NoticedAt.Add(r.Duties.ExportLag)) {
				return false
			}
			return slices.Contains(r.Duties.Reconciled, a.Name) || r.At.Sub(restore.NoticedAt) <= lossReported
		}
		if slices.ContainsFunc(r.Accounts, mayLack) {
			return []Problem{{
				Kind: Restored, Since: &restore.NoticedAt,
				Sentence: "The mirror was restored or has failed over, and may lack deliveries from after " + Time(restore.KeptUntil) + ".",
				Remedy: "To bring them back now, run joorsync replay --since " + restore.KeptUntil.UTC().Format(time.RFC3339) +
					", which is safe if none was lost. Accounts with the export are also reconciled.",
			}}
		}
	}
	return nil
}

const (
	gib = 1 << 30
	// A disk is filling once it has less than a tenth free, and less than ampleRoom.
	ampleRoom = 10 * gib
)

// running reports whether a process is alive. A live one saves its facts every minute.
func running(p inbox.Process, now time.Time) bool { return now.Sub(p.At) < 3*time.Minute }

// disks uses the latest reading of each directory.
func disks(r inspect.Status) (list []Problem) {
	seen := map[string]bool{}
	for _, p := range r.Processes {
		d := p.Disk
		if d == nil || seen[d.Dir] || !running(p, r.At) {
			continue
		}
		seen[d.Dir] = true
		if d.Free < min(d.Total/10, ampleRoom) {
			list = append(list, Problem{
				Kind: DiskFilling, Subject: d.Dir,
				Sentence: fmt.Sprintf("The disk of %s has %.2f of %.2f GiB free.", d.Dir, float64(d.Free)/gib, float64(d.Total)/gib),
				Remedy:   "Free some room or enlarge it. PostgreSQL stops when its disk is full.",
			})
		}
	}
	return list
}

const (
	// pollLapse is two of a worker's long polls.
	pollLapse = 2 * time.Minute
	// After a burst, workflows start long after the mirror has the deliveries.
	workflowsDueAfter = 2 * time.Hour
)

func backlog(r inspect.Status) (list []Problem) {
	add := func(subject string, since *time.Time, sentence, remedy string) {
		list = append(list, Problem{Kind: Backlog, Subject: subject, Since: since, Sentence: sentence, Remedy: remedy})
	}
	if w := r.Workers; w != nil && r.At.Sub(w.PolledAt) > pollLapse {
		var since *time.Time
		if !w.PolledAt.IsZero() {
			since = &w.PolledAt
		}
		add("worker", since, "No worker is running, so no delivery is applied.",
			"Start joorsync serve or joorsync worker. If one runs, its log says what it waits for.")
	}
	if w := r.Workflows; w != nil && w.Overdue > 0 {
		add("workflow", nil,
			fmt.Sprintf("Temporal has had %s open for over %.0f minutes.", countDeliveries(int(w.Overdue)), inspect.OverdueAfter.Minutes()),
			"Nothing is lost. A running ApplyDelivery in the Temporal UI shows the cause, such as a locked product.")
	}
	if r.Inbox == nil {
		return list
	}
	oldest := func(q inbox.Queue) time.Time { return r.At.Add(-time.Duration(q.AgeSeconds * float64(time.Second))) }
	if q := r.Inbox.Unapplied; r.At.Sub(oldest(q)) > inspect.OverdueAfter {
		add("unapplied", new(oldest(q)), "The inbox holds "+countDeliveries(q.Deliveries)+" that the mirror still lacks.",
			"Nothing is lost. The drain needs a worker, Temporal and the mirror; the worker's log has the cause.")
	}
	if q := r.Inbox.AwaitingWorkflow; r.At.Sub(oldest(q)) > workflowsDueAfter {
		add("awaiting_workflow", new(oldest(q)), "The Temporal UI still lacks "+countDeliveries(q.Deliveries)+" that the mirror has.",
			"No data is at stake. Check that Temporal is up and keeps pace.")
	}
	return list
}

func countDeliveries(n int) string { return counted(n, store.CountLimit, "delivery", "deliveries") }
