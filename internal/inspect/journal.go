package inspect

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"syscall"
	"time"

	"joorsync/internal/config"
	"joorsync/internal/store/inbox"
)

// RefusalGap is the pause after which the count of refusals starts again. It is longer
// than the 36 minutes over which JOOR spreads the attempts of one delivery.
const RefusalGap = time.Hour

// Journal keeps in memory what only this process knows: what its ingress
// accepted and refused, its free disk space, and its duties as a worker. Its
// size grows with the accounts, not with the requests.
type Journal struct {
	id       string
	settings config.Settings
	accounts config.Accounts
	worker   bool

	mu       sync.Mutex
	accepted map[string]time.Time
	refusals []inbox.Refusals

	saved inbox.Process
}

// NewJournal fails if the disk that the settings name cannot be measured.
func NewJournal(settings config.Settings, accounts config.Accounts, worker bool) (*Journal, error) {
	_, err := measureDisk(settings.WatchDisk)
	return &Journal{id: rand.Text(), settings: settings, accounts: accounts, worker: worker, accepted: map[string]time.Time{}}, err
}

// Accepted notes that a request got 200.
func (j *Journal) Accepted(account string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.accepted[account] = time.Now()
	j.refusals = slices.DeleteFunc(j.refusals, func(r inbox.Refusals) bool { return r.Account == account || r.Account == "" })
}

// Refused notes that a request got 503.
func (j *Journal) Refused(account, reason string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	now := time.Now()
	i := slices.IndexFunc(j.refusals, func(r inbox.Refusals) bool { return r.Account == account && r.Reason == reason })
	if i < 0 {
		i, j.refusals = len(j.refusals), append(j.refusals, inbox.Refusals{Account: account, Reason: reason})
	}
	r := &j.refusals[i]
	if now.Sub(r.LastAt) > RefusalGap {
		r.Requests, r.FirstAt = 0, now
	}
	r.Requests, r.LastAt = r.Requests+1, now
}

// Facts returns what the process knows now.
func (j *Journal) Facts() inbox.Process {
	p := inbox.Process{ID: j.id, At: time.Now()}
	p.Disk, _ = measureDisk(j.settings.WatchDisk) // NewJournal has reported a wrong setting
	if j.worker && j.accounts.Loaded() {
		p.Duties = new(dutiesOf(j.settings, j.accounts))
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.forgetRemoved()
	p.Accepted, p.Refusals = maps.Clone(j.accepted), slices.Clone(j.refusals)
	return p
}

// forgetRemoved drops what is noted of accounts that no longer exist. The caller holds mu.
func (j *Journal) forgetRemoved() {
	if !j.accounts.Loaded() {
		return
	}
	removed := func(account string) bool {
		_, exists := j.accounts.Lookup(account)
		return !exists && account != ""
	}
	maps.DeleteFunc(j.accepted, func(account string, _ time.Time) bool { return removed(account) })
	j.refusals = slices.DeleteFunc(j.refusals, func(r inbox.Refusals) bool { return removed(r.Account) })
}

// Save writes the facts to the process's row in the inbox. It skips the write if only
// the disk has changed and the row is younger than refresh. Calls must not overlap.
func (j *Journal) Save(ctx context.Context, inbox *inbox.Store, refresh time.Duration) error {
	facts, last := j.Facts(), j.saved
	last.At, last.Disk = facts.At, facts.Disk
	if reflect.DeepEqual(facts, last) && facts.At.Sub(j.saved.At) < refresh {
		return nil
	}
	err := inbox.SaveProcess(ctx, facts)
	if err == nil {
		j.saved = facts
	}
	return err
}

func dutiesOf(settings config.Settings, accounts config.Accounts) inbox.Duties {
	duties := inbox.Duties{MonitorInterval: settings.MonitorInterval, ExportLag: settings.ExportLag}
	for _, account := range accounts.All() {
		if account.IsOn(config.Monitoring) {
			duties.Monitored = append(duties.Monitored, account.Name)
		}
		if account.IsOn(config.Export) {
			duties.Reconciled = append(duties.Reconciled, account.Name)
		}
	}
	return duties
}

// measureDisk returns nil for no directory. Free leaves out the space reserved for root.
func measureDisk(dir string) (*inbox.Disk, error) {
	if dir == "" {
		return nil, nil
	}
	var fs syscall.Statfs_t
	if err := syscall.Statfs(dir, &fs); err != nil {
		return nil, fmt.Errorf("JOORSYNC_WATCH_DISK: measure %s: %w", dir, err)
	}
	return &inbox.Disk{Dir: dir, Free: fs.Bavail * uint64(fs.Bsize), Total: fs.Blocks * uint64(fs.Bsize)}, nil
}
