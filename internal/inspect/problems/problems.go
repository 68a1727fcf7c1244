// Package problems says what needs a person. List is the one place where that
// is decided, for status, the metrics, the alert rules and the notices. It does
// no I/O and reads no clock.
package problems

import (
	"math"
	"slices"
	"time"

	"joorsync/internal/inspect"
)

// Kind is a sort of problem, in one word for scripts and labels.
type Kind string

// The kinds.
const (
	BackEndDown       Kind = "backend_down"
	BackEndReadOnly   Kind = "backend_read_only"
	SharedNamespace   Kind = "shared_namespace"
	DiskFilling       Kind = "disk_filling"
	SignaturesRefused Kind = "signatures_refused"
	DeliveriesRefused Kind = "deliveries_refused"
	Backlog           Kind = "backlog"
	Subscription      Kind = "subscription"
	SuspendedAgain    Kind = "suspended_again"
	Monitor           Kind = "monitor"
	Expired           Kind = "expired"
	Unapplied         Kind = "unapplied"
	Restored          Kind = "restored"
	Export            Kind = "export"
	Discrepancies     Kind = "discrepancies"

	DestinationStuck    Kind = "destination_stuck"
	DestinationPaused   Kind = "destination_paused"
	DestinationLagging  Kind = "destination_lagging"
	DestinationSetAside Kind = "destination_set_aside"
)

// Kinds lists them all, the most urgent first.
var Kinds = []Kind{
	BackEndDown, BackEndReadOnly, SharedNamespace, DiskFilling, SignaturesRefused, DeliveriesRefused, Backlog,
	Subscription, SuspendedAgain, Monitor, Expired, Unapplied, Restored,
	DestinationStuck, DestinationPaused, Export, DestinationLagging, DestinationSetAside, Discrepancies,
}

// Problem is one thing that needs a person. It stays the same problem while its
// kind, account and subject do.
type Problem struct {
	Kind     Kind       `json:"kind"`
	Account  string     `json:"account"` // empty if it is not one account's
	Subject  string     `json:"subject"` // tells problems of one kind apart, such as by back end or destination
	Sentence string     `json:"sentence"`
	Since    *time.Time `json:"since"` // nil if the start is not known
	Remedy   string     `json:"remedy"`
}

// Name identifies the problem, as in "unapplied (stopped), account default".
func (p Problem) Name() string {
	name := string(p.Kind)
	if p.Subject != "" {
		name += " (" + p.Subject + ")"
	}
	if p.Account != "" {
		name += ", account " + p.Account
	}
	return name
}

// CanHaveEnded reports whether the problem is really over if a report with these errors
// lacks it. Most rules need several back ends, so any error could hide it.
func (p Problem) CanHaveEnded(errs inspect.Errors) bool {
	return p.Kind == BackEndDown || errs == inspect.Errors{}
}

// List returns the problems that a report shows, the most urgent first.
func List(r inspect.Status) []Problem {
	list := []Problem{} // never null in JSON
	list = append(list, slices.Concat(backEnds(r), sharedNamespace(r), disks(r), refusals(r), backlog(r), restore(r))...)
	for _, a := range r.Accounts {
		list = append(list, accountProblems(r, a)...)
	}
	for _, d := range r.Destinations {
		list = append(list, OfDestination(d)...)
	}
	list = slices.DeleteFunc(list, func(p Problem) bool { return p.Account != "" && !covers(r, p.Account) })
	slices.SortStableFunc(list, func(a, b Problem) int { return slices.Index(Kinds, a.Kind) - slices.Index(Kinds, b.Kind) })
	return list
}

// covers is false for an account that has been removed, or that the report was not asked for.
func covers(r inspect.Status, account string) bool {
	if r.Accounts == nil { // the mirror cannot say which exist
		return r.Only == "" || r.Only == account
	}
	return slices.ContainsFunc(r.Accounts, func(a inspect.Account) bool { return a.Name == account })
}

// Count gives "1 problem" or "2 problems".
func Count(n int) string { return counted(n, math.MaxInt, "problem", "problems") }

// counted is inspect.CountText with a noun.
func counted(n, limit int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return inspect.CountText(n, limit) + " " + many
}

// Time formats a time for problems and notices.
func Time(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }
