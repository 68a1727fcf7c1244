// Package workflows tells each of joorsync's jobs from top to bottom, and owns
// their IDs and start options. All I/O is in package activities.
package workflows

import (
	"strings"

	"go.temporal.io/sdk/temporal"

	"joorsync/internal/catalog"
)

// TaskQueue is the queue of every workflow and activity.
const TaskQueue = "joorsync"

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
	if account != catalog.DefaultAccount {
		prefix = account + "/"
	}
	if len(prefix)+len(id) > catalog.MaxID {
		id = "~" + catalog.HashID(deliveryID) // no escaped ID starts with ~s
	}
	return prefix + id
}
