package joor

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// Kind says how a call failed. Whether to try again is for the caller to decide.
type Kind string

// The kinds of failure.
const (
	Unreachable Kind = "unreachable" // no reply came
	Refused     Kind = "refused"     // a status outside 2xx, or error entries inside a 2xx
	Throttled   Kind = "throttled"   // out of credits, by JOOR's count or ours
	CutShort    Kind = "cut short"   // the body broke off
	NotReady    Kind = "not ready"   // the export is still being made
	Unexpected  Kind = "unexpected"  // the reply is not what we assume
)

// Error is a failed call. One that a Client returns holds no secret and no
// URL, and its text is safe to print.
type Error struct {
	Call       string // such as "GET JOOR_EXPORT_URL, page 3"; empty for a file
	Kind       Kind
	Status     int           // the HTTP status, or 0
	Cause      string        // our explanation, if the status and entries are not enough
	Entries    []ErrorEntry  // every entry of the reply's errors
	Quote      string        // the start of a reply that has no entries
	RetryAfter time.Duration // how long JOOR, or our own budget, asks us to wait

	reported bool // scrubbed and recorded
}

// IsWait reports whether the call only has to wait and JOOR has not failed: the export is
// still being prepared, or our own credit budget is spent.
func (e *Error) IsWait() bool {
	return e.Kind == NotReady || (e.Kind == Throttled && e.Status == 0)
}

func isKind(err error, kind Kind) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Kind == kind
}

// maxEntriesInText is how many entries Error.Error prints. Error.Entries keeps them all.
const maxEntriesInText = 10

func (e *Error) Error() string {
	var parts []string
	if e.Status != 0 {
		parts = append(parts, fmt.Sprintf("JOOR answered %d", e.Status))
	}
	if e.Cause != "" {
		parts = append(parts, e.Cause)
	}
	if len(e.Entries) > 0 {
		parts = append(parts, describeEntries(e.Entries))
	}
	if e.Quote != "" {
		parts = append(parts, e.Quote)
	}
	if e.Call != "" {
		parts = append([]string{e.Call}, parts...)
	}
	return strings.Join(parts, ": ")
}

func describeEntries(entries []ErrorEntry) string {
	var texts []string
	for _, entry := range entries[:min(len(entries), maxEntriesInText)] {
		texts = append(texts, entry.String())
	}
	if more := len(entries) - maxEntriesInText; more > 0 {
		texts = append(texts, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(texts, "; ")
}

func (e ErrorEntry) String() string {
	line := e.Message
	if e.Field != "" {
		line = e.Field + ": " + line
	}
	if e.Code != "" {
		line = "[" + e.Code + "] " + line
	}
	return strings.TrimSpace(line + " " + e.Details)
}

// refusedError returns a Refused error with the reply's error entries, or else with its body.
func refusedError(status int, body []byte) *Error {
	e := &Error{Kind: Refused, Status: status, Entries: parseErrors(body)}
	if e.Entries == nil {
		e.Quote = string(body)
	}
	return e
}
