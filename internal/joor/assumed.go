package joor

// UNVERIFIED. JOOR names the calls and a few of the words in this file, but we
// have seen none of these replies. Everything that joorsync assumes of them is
// here, and JOOR_FIELDS corrects the names.

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"joorsync/internal/subscription"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	deliveriesPath = "deliveries" // after the subscription's URL
	resumePath     = "resume"     // after the subscription's URL

	// resetHeader comes with a 429, and holds the seconds until the next credit window.
	resetHeader = "X-Throttling-Resets-In"
)

// Fields maps our name for something in JOOR's API to JOOR's. The name of a
// member is a path, with dots between the levels.
type Fields map[string]string

var assumed = Fields{
	// Members of the subscription, and two values of its status.
	"status":      "status",
	"expired_24h": "stats.expired_24h",
	"active":      "active",
	"suspended":   "suspended",

	// The list of attempts, the members of one, and two values of its status.
	"deliveries":      dataKey,
	"delivery_id":     "delivery_id",
	"delivery_status": "status",
	"http_status":     "http_status",
	"attempted_at":    "attempted_at",
	"failed":          "failed",
	"expired":         "expired",

	// A member of the reply to a resume, or a value of its status.
	"full_resync_advised": "full_resync_advised",

	// The export's list, and two members of a row.
	"products":   dataKey,
	"id":         "id",
	"version_at": "version_at",

	// Its query parameters.
	"product_ids":  "product_ids",
	"page":         "page",
	"offset":       "offset",
	"cursor_param": "cursor",

	// Members next to the list, or instead of it while a job prepares the export.
	"next":         "next",
	"cursor":       "next_cursor",
	"has_more":     "has_more",
	"total":        "total",
	"job_url":      "job_url",
	"download_url": "download_url",
}

// parseFields reads the value of JOOR_FIELDS, which may be empty.
func parseFields(setting string) (Fields, error) {
	fields := maps.Clone(assumed)
	for pair := range strings.SplitSeq(setting, ",") {
		ours, theirs, _ := strings.Cut(pair, "=")
		ours, theirs = strings.TrimSpace(ours), strings.TrimSpace(theirs)
		switch _, known := assumed[ours]; {
		case strings.TrimSpace(pair) == "":
		case !known:
			return nil, fmt.Errorf("%q is not one of %s", ours, strings.Join(slices.Sorted(maps.Keys(assumed)), ", "))
		case slices.Contains(strings.Split(theirs, "."), ""):
			return nil, fmt.Errorf("%s needs JOOR's name for it, as in %s=%s", ours, ours, assumed[ours])
		default:
			fields[ours] = theirs
		}
	}
	return fields, nil
}

// String returns the JOOR_FIELDS value that sets these names.
func (f Fields) String() string {
	var pairs []string
	for _, ours := range slices.Sorted(maps.Keys(f)) {
		if f[ours] != assumed[ours] {
			pairs = append(pairs, ours+"="+f[ours])
		}
	}
	return strings.Join(pairs, ",")
}

// Status reads a subscription's status, as JOOR spells it and as a State.
func (f Fields) Status(reply []byte) (string, subscription.State, error) {
	value := findInReply(reply, f["status"])
	status := textOf(value)
	switch {
	case value.Kind() != '"' || status == "":
		return "", "", f.missingError("status", "text", reply)
	case f.matches(status, "active"):
		return status, subscription.Active, nil
	case f.matches(status, "suspended"):
		return status, subscription.Suspended, nil
	default:
		return status, subscription.Other, nil
	}
}

// Expired24h reads the count of lost deliveries, from the subscription or
// from a reply that holds its stats alone.
func (f Fields) Expired24h(reply []byte) (int, error) {
	value := findInReply(reply, f["expired_24h"])
	if value == nil {
		value = findInReply(reply, strings.TrimPrefix(f["expired_24h"], "stats."))
	}
	count, err := strconv.ParseUint(textOf(value), 10, 31)
	if err != nil {
		return 0, f.missingError("expired_24h", "count", reply)
	}
	return int(count), nil
}

// ResyncAdvised reads the reply to a resume.
func (f Fields) ResyncAdvised(reply []byte) (bool, error) {
	flag := findInReply(reply, f["full_resync_advised"])
	status, _, statusErr := f.Status(reply)
	switch {
	case flag.Kind() == 't' || f.matches(status, "full_resync_advised"):
		return true, nil
	case flag.Kind() == 'f' || (flag == nil && statusErr == nil):
		return false, nil
	default:
		return false, f.missingError("full_resync_advised", "true or false", reply)
	}
}

// Attempt is JOOR's record of one try to deliver a webhook.
type Attempt struct {
	DeliveryID string
	Status     string    // as JOOR spells it
	HTTPStatus int       // 0 if JOOR gives none, as after a timeout
	At         time.Time // zero if JOOR gives none
	Failed     bool
	Expired    bool // JOOR has given up on the delivery
}

// Attempt reads one entry of the list of deliveries.
func (f Fields) Attempt(entry []byte) (Attempt, error) {
	a := Attempt{DeliveryID: textOf(valueAt(entry, f["delivery_id"])), Status: textOf(valueAt(entry, f["delivery_status"]))}
	if a.DeliveryID == "" {
		return a, f.missingError("delivery_id", "ID", entry)
	}
	if a.Status == "" {
		return a, f.missingError("delivery_status", "text", entry)
	}
	if code, err := strconv.Atoi(textOf(valueAt(entry, f["http_status"]))); err == nil && code >= 100 && code <= 999 {
		a.HTTPStatus = code
	}
	a.At, _ = time.Parse(time.RFC3339, textOf(valueAt(entry, f["attempted_at"]))) // optional
	a.Expired = f.matches(a.Status, "expired")
	a.Failed = a.Expired || f.matches(a.Status, "failed") || (a.HTTPStatus != 0 && a.HTTPStatus/100 != 2)
	return a, nil
}

func (f Fields) matches(value, name string) bool { return strings.EqualFold(value, f[name]) }

func (f Fields) missingError(name, what string, reply []byte) *Error {
	return &Error{
		Kind:  Unexpected,
		Cause: fmt.Sprintf("the reply has no %s at %q (if JOOR has it elsewhere, set JOOR_FIELDS=%s=PATH)", what, f[name], name),
		Quote: string(reply),
	}
}

// findInReply looks up a path inside the envelope's data, which may be a list of
// one, and then in the bare reply.
func findInReply(reply jsontext.Value, path string) jsontext.Value {
	data := members(reply)[dataKey]
	if list := elements(data); len(list) == 1 {
		data = list[0]
	}
	if value := valueAt(data, path); value != nil {
		return value
	}
	return valueAt(reply, path)
}
