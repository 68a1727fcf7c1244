package starter

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"joorsync/activities"
	"joorsync/internal/catalog"
	"joorsync/internal/config"
	"joorsync/workflows"
)

// MaxInlineBody is the largest body that travels in a workflow's input. Even
// with every byte escaped it stays under Temporal's limit of 2 MiB.
const MaxInlineBody = 256 << 10

// deliveryPriority is one step below Temporal's default, and activities inherit it.
// After an outage, the drain and the monitor then overtake the deliveries that piled up.
const deliveryPriority = 4

// StartDelivery starts ApplyDelivery with the body in its input. started is false
// for a repeat: a workflow, open or closed, has the same body and arrived no later.
func (s *Starter) StartDelivery(ctx context.Context, d catalog.Delivery) (started bool, err error) {
	in := activities.Inline(d)
	isRepeat := func(first activities.Delivery) bool { return first.Covers(d) }
	return s.startOnce(ctx, in, catalog.LabelOf(d.Body), client.StartWorkflowOptions{}, isRepeat, fmt.Sprint(d.BodyHash()), in.Checksum)
}

// Rerun starts a delivery's workflow again, or returns its open run.
func (s *Starter) Rerun(ctx context.Context, workflowID string, d catalog.Delivery) (client.WorkflowRun, error) {
	in := activities.Inline(d)
	if len(d.Body) > MaxInlineBody {
		in.Body, in.Bytes = "", nil
	}
	return s.start(ctx, in, catalog.LabelOf(d.Body), client.StartWorkflowOptions{
		ID:                       workflowID,
		WorkflowIDReusePolicy:    enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE,
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
	})
}

// startOnce starts a workflow under the delivery's ID. If another has that ID and
// the delivery is no repeat of it, startOnce tries the ID of each copyName in turn.
func (s *Starter) startOnce(ctx context.Context, d activities.Delivery, label catalog.Label, options client.StartWorkflowOptions,
	isRepeat func(first activities.Delivery) bool, copyNames ...string,
) (started bool, err error) {
	options.ID = DeliveryWorkflowID(d.Account, d.ID)
	options.WorkflowIDReusePolicy = enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE
	options.WorkflowExecutionErrorWhenAlreadyStarted = true
	options.EnableEagerStart = true // takes effect if a worker shares the client
	for i := 0; ; i++ {
		_, err = s.start(ctx, d, label, options)
		taken, ok := errors.AsType[*serviceerror.WorkflowExecutionAlreadyStarted](err)
		if !ok {
			return err == nil, err
		}
		if i == len(copyNames) {
			return false, nil
		}
		if first, err := s.InputOf(ctx, options.ID, taken.RunId); err != nil || isRepeat(first) {
			return false, err
		}
		options.ID = copyWorkflowID(d, copyNames[i])
	}
}

func (s *Starter) start(ctx context.Context, d activities.Delivery, label catalog.Label, options client.StartWorkflowOptions) (client.WorkflowRun, error) {
	s.registerAttributes(ctx)
	options.TaskQueue = workflows.TaskQueue
	options.Priority = temporal.Priority{PriorityKey: deliveryPriority}
	options.StaticSummary = workflows.Markdown(label.Headline)
	for s.attributes.usable() {
		searchable := options
		searchable.TypedSearchAttributes = attributesOf(d.Account, label.ProductID)
		if run, err := s.Client.ExecuteWorkflow(ctx, searchable, workflows.ApplyDelivery, d); !s.lackedAttributes(err) {
			return run, err
		}
	}
	return s.Client.ExecuteWorkflow(ctx, options, workflows.ApplyDelivery, d)
}

// The Temporal UI percent-decodes an ID twice, so it cannot open one that holds a %.
var escapeID = strings.NewReplacer("~", "~7E", "%", "~25", "/", "~2F")

// DeliveryWorkflowID is the ID of a delivery's workflow: the delivery ID, after
// "<account>/" for any account but the default. Characters that could make it equal another
// workflow's ID are escaped as ~ and their hex code. An ID that is too long is hashed.
func DeliveryWorkflowID(account, deliveryID string) string {
	id := escapeID.Replace(deliveryID)
	if rest, ok := strings.CutPrefix(id, workflows.SystemID("")); ok {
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

// copyWorkflowID is the ID for a delivery whose usual ID is taken, by a workflow
// that has another body, arrived later, or was started by a person.
func copyWorkflowID(d activities.Delivery, copyName string) string {
	const room = 200 // for the usual ID
	usual := DeliveryWorkflowID(d.Account, d.ID)
	return workflows.SystemID("copy", strings.ToValidUTF8(usual[:min(len(usual), room)], ""), catalog.HashID(usual + copyName)[len("sha256-"):][:16])
}
