// Package workflows holds joorsync's Temporal workflows. Their I/O is in
// package activities, and package starter starts them.
package workflows

import (
	"strings"

	"joorsync/activities"
)

// The task queues.
const (
	TaskQueue  = "joorsync"         // of every workflow, and of all activities but one
	RetryQueue = "joorsync-retries" // of deliveries that wait for the mirror
)

// These nil values only name activities. Temporal calls them on the worker's own values.
var (
	deliveries    *activities.Deliveries
	drain         *activities.Drain
	subscriptions *activities.Subscriptions
	exports       *activities.Exports
	discrepancies *activities.Discrepancies
	pruning       *activities.Pruning
)

// SystemID names a workflow or schedule that is not a delivery's, such as
// joorsync:monitor/default. No delivery's workflow can have such an ID.
func SystemID(kind string, scope ...string) string {
	return strings.Join(append([]string{"joorsync:" + kind}, scope...), "/")
}

// MonitorID is the ID of an account's monitor schedule.
func MonitorID(account string) string { return SystemID("monitor", account) }

// ReconcileID is the ID of the reconciliations that joorsync starts itself.
// Sharing one ID keeps them from queueing up behind each other.
func ReconcileID(account string) string { return SystemID("reconcile", account) }
