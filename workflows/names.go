// Package workflows tells each of joorsync's jobs from top to bottom, and owns
// their IDs and start options. All I/O is in package activities.
package workflows

import (
	"strings"

	"go.temporal.io/sdk/temporal"

	"joorsync/activities"
	"joorsync/internal/catalog"
	"joorsync/internal/config"
)

// The task queues.
const (
	TaskQueue  = "joorsync"         // of every workflow, and of all activities but one
	RetryQueue = "joorsync-retries" // of deliveries that wait for the mirror
)

// The search attributes, by which one query finds a product's history.
var (
	AccountAttribute = temporal.NewSearchAttributeKeyKeyword("JoorAccount")
	ProductAttribute = temporal.NewSearchAttributeKeyKeyword("JoorProduct")
)

const systemPrefix = "joorsync:"

// SystemID names a workflow or schedule that is not a delivery's, such as
// joorsync:monitor/default. No delivery's workflow can have such an ID.
func SystemID(kind string, scope ...string) string {
	return strings.Join(append([]string{systemPrefix + kind}, scope...), "/")
}

// The Temporal UI percent-decodes an ID twice, so it cannot open one that holds a %.
var escapeID = strings.NewReplacer("~", "~7E", "%", "~25", "/", "~2F")

// DeliveryWorkflowID is the ID of a delivery's workflow: the delivery ID, after
// "<account>/" for any account but the default. What could pass for another
// workflow's ID is escaped as ~ and its hex code, and what is too long is hashed.
func DeliveryWorkflowID(account, deliveryID string) string {
	id := escapeID.Replace(deliveryID)
	if rest, ok := strings.CutPrefix(id, systemPrefix); ok {
		id = "joorsync~3A" + rest
	} else if rest, ok := strings.CutPrefix(id, "temporal-sys-"); ok {
		id = "temporal~2Dsys-" + rest
	}
	prefix := ""
	if account != config.DefaultAccount {
		prefix = account + "/"
	}
	if len(prefix)+len(id) > catalog.MaxID {
		id = "~" + catalog.HashID(deliveryID) // no escaped ID starts with ~s
	}
	return prefix + id
}

// copyWorkflowID is for a copy of a delivery whose own ID a workflow has taken.
// That one has another body, a later stamp or nothing to do with the delivery.
func copyWorkflowID(d activities.Delivery, which string) string {
	const room = 200 // for the delivery's own part of the ID
	own := DeliveryWorkflowID(d.Account, d.ID)
	return SystemID("copy", strings.ToValidUTF8(own[:min(len(own), room)], ""), catalog.HashID(own + which)[len("sha256-"):][:16])
}

const mirrorMark = " for mirror "

// WorkerIdentity is the name under which Temporal lists a process as a worker for a mirror.
func WorkerIdentity(process, mirror string) string { return process + mirrorMark + mirror }

// MirrorOfWorker undoes WorkerIdentity. It is empty for a worker of 0.1.0.
func MirrorOfWorker(identity string) string {
	_, mirror, _ := strings.Cut(identity, mirrorMark)
	return mirror
}
