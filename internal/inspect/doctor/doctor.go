// Package doctor checks that joorsync can do its work with the settings that
// it has, and says how to fix each fault. No check changes anything.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"go.temporal.io/sdk/client"

	"joorsync/internal/config"
)

// Options says what to check.
type Options struct {
	Settings    config.Settings
	Environment config.Environment             // what the settings were read from
	Temporal    func() (client.Options, error) // an error becomes a finding
	Account     string                         // "" for every account
	Timeout     time.Duration                  // for each check
	Now         func() time.Time               // the clock that is checked
}

// Status is the outcome of a check.
type Status string

// The outcomes. Only Fail makes a report fail.
const (
	OK      Status = "ok"
	Warn    Status = "warn"
	Fail    Status = "fail"
	Off     Status = "off"     // the feature is not set up
	Skipped Status = "skipped" // another check's outcome leaves nothing to check
)

// Finding is the result of one check. It holds no secret.
type Finding struct {
	Check   string `json:"check"`
	Account string `json:"account,omitempty"`
	Status  Status `json:"status"`
	Detail  string `json:"detail"`
	Remedy  string `json:"remedy,omitempty"`

	Set []string `json:"set,omitempty"` // the remedy's settings, each as NAME=value
}

// Report is every finding, in a fixed order.
type Report struct {
	OK     bool      `json:"ok"`
	Checks []Finding `json:"checks"`
}

// Count counts the findings that have a status.
func (r Report) Count(status Status) (n int) {
	for _, f := range r.Checks {
		if f.Status == status {
			n++
		}
	}
	return n
}

// Run makes every check. Those that do not depend on each other run at the same time.
func Run(ctx context.Context, o Options) Report {
	d := doctor{o}
	var inbox, temporal []Finding
	var group sync.WaitGroup
	group.Go(func() { inbox = d.inbox(ctx) })
	group.Go(func() { temporal = d.temporal(ctx) })
	mirror, accounts := d.mirror(ctx)
	byAccount := make([][]Finding, len(accounts))
	for i, account := range accounts {
		group.Go(func() { byAccount[i] = d.account(ctx, account) })
	}
	group.Wait()

	report := Report{Checks: slices.Concat(d.demo(), d.quotes(accounts), mirror, inbox, temporal, slices.Concat(byAccount...))}
	report.OK = report.Count(Fail) == 0
	return report
}

type doctor struct{ Options }

// check runs one check within the time limit.
func (d doctor) check(ctx context.Context, name string, run func(context.Context) Finding) Finding {
	ctx, cancel := context.WithTimeout(ctx, d.Timeout)
	defer cancel()
	f := run(ctx)
	if deadline, _ := ctx.Deadline(); f.Status != OK && !time.Now().Before(deadline) {
		f.Detail = fmt.Sprintf("no answer within %s: %s", d.Timeout, f.Detail)
	}
	return f.as(name)
}

func (f Finding) as(check string) Finding {
	f.Check = check
	return f
}

func passed(format string, args ...any) Finding {
	return Finding{Status: OK, Detail: fmt.Sprintf(format, args...)}
}

func failed(cause error, remedy string) Finding {
	return Finding{Status: Fail, Detail: cause.Error(), Remedy: remedy}
}

func warned(detail, remedy string) Finding {
	return Finding{Status: Warn, Detail: detail, Remedy: remedy}
}

// skipped gives a finding for each check that cannot be made.
func skipped(why string, checks ...string) (findings []Finding) {
	for _, check := range checks {
		findings = append(findings, Finding{Check: check, Status: Skipped, Detail: why})
	}
	return findings
}
