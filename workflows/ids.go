// Package workflows holds joorsync's Temporal workflows. Their I/O is in
// package activities, and package starter starts them.
package workflows

import (
	"strings"

	"joorsync/activities"
)

// The task queues.
const (
	TaskQueue    = "joorsync"              // of all but the following
	RetryQueue   = "joorsync-retries"      // of deliveries that wait for the mirror
	PublishQueue = "joorsync-destinations" // of Publish and its activity
)

// These nil values only name activities. Temporal calls them on the worker's own values.
var (
	deliveries    *activities.Deliveries
	drain         *activities.Drain
	subscriptions *activities.Subscriptions
	exports       *activities.Exports
	discrepancies *activities.Discrepancies
	destinations  *activities.Destinations
	pruning       *activities.Pruning
)

// SystemID names a workflow or schedule that is not a delivery's, such as
// joorsync:monitor/default. No delivery's workflow can have such an ID.
func SystemID(kind string, scope ...string) string {
	return strings.Join(append([]string{"joorsync:" + kind}, scope...), "/")
}

// MonitorID is the ID of an account's monitor schedule.
func MonitorID(account string) string { return SystemID("monitor", account) }

// PublishID is the ID of the workflow that sends to a destination.
func PublishID(destination string) string { return SystemID("publish", destination) }

// ReconcileID is the ID of the reconciliations that joorsync starts itself.
// Sharing one ID keeps them from queueing up behind each other.
func ReconcileID(account string) string { return SystemID("reconcile", account) }
