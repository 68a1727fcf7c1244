package workflows

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"joorsync/activities"
	"joorsync/internal/catalog"
)

// MaxInlineBody is the largest body that travels in a workflow's input. Even
// with every byte escaped it stays under Temporal's limit of 2 MiB.
const MaxInlineBody = 256 << 10

// deliveryPriority is one step below Temporal's default, and activities inherit
// it. After an outage, the drain and the monitor then pass the deliveries that piled up.
const deliveryPriority = 4

// Starter starts the workflows of deliveries. It is safe for concurrent use.
type Starter struct {
	client     client.Client
	attributes *attributes
}

// NewStarter returns a Starter for the client's namespace.
func NewStarter(c client.Client, namespace string, log *slog.Logger) *Starter {
	return &Starter{client: c, attributes: &attributes{client: c, namespace: namespace, log: log}}
}

// Ping checks that Temporal answers and has the namespace. The first success
// also registers the search attributes, where Temporal allows that.
func (s *Starter) Ping(ctx context.Context) error {
	_, err := s.Retention(ctx)
	if err == nil {
		s.attributes.register(ctx)
	}
	return err
}

// Retention tells how long the namespace keeps a closed workflow.
func (s *Starter) Retention(ctx context.Context) (time.Duration, error) {
	request := &workflowservice.DescribeNamespaceRequest{Namespace: s.attributes.namespace}
	namespace, err := s.client.WorkflowService().DescribeNamespace(ctx, request)
	return namespace.GetConfig().GetWorkflowExecutionRetentionTtl().AsDuration(), err
}

// StartDelivery starts ApplyDelivery with the body in its input. If this copy
// adds nothing to a workflow that exists, open or closed, started is false.
func (s *Starter) StartDelivery(ctx context.Context, d catalog.Delivery) (started bool, err error) {
	in := activities.Inline(d)
	return s.once(ctx, in, labelOf(d.Body), client.StartWorkflowOptions{},
		func(first activities.Delivery) bool { return first.Covers(d) },
		fmt.Sprint(d.BodyHash()), in.Checksum)
}

// StartStored gives a delivery that the drain has applied its workflow, unless it has one.
func (s *Starter) StartStored(ctx context.Context, d activities.Delivery, label activities.Label) error {
	options := client.StartWorkflowOptions{Memo: map[string]any{drainMemo: "DrainInbox"}}
	_, err := s.once(ctx, d, label, options, func(first activities.Delivery) bool { return first.ID == d.ID }, "stored")
	return err
}

// Rerun starts a workflow of a delivery again, or joins it if it is still open.
func (s *Starter) Rerun(ctx context.Context, workflowID string, d catalog.Delivery) (client.WorkflowRun, error) {
	in := activities.Inline(d)
	if len(d.Body) > MaxInlineBody {
		in.Body, in.Bytes = "", nil
	}
	return s.start(ctx, in, labelOf(d.Body), client.StartWorkflowOptions{
		ID:                       workflowID,
		WorkflowIDReusePolicy:    enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE,
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
	})
}

// StartDrain starts DrainInbox, or finds the run that is open.
func (s *Starter) StartDrain(ctx context.Context) (client.WorkflowRun, error) {
	return s.startOrJoin(ctx, "drain", "Work off the inbox", DrainInbox)
}

// startOrJoin starts a system workflow that takes no input, or finds its run that is open.
func (s *Starter) startOrJoin(ctx context.Context, name, summary string, definition any) (client.WorkflowRun, error) {
	return s.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID:                       SystemID(name),
		TaskQueue:                TaskQueue,
		StaticSummary:            summary,
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
	}, definition, activities.NoInput{})
}

// once starts a delivery's workflow, unless one exists whose input is enough.
// Past one that is not, it tries the IDs of the named copies in turn.
func (s *Starter) once(ctx context.Context, d activities.Delivery, label activities.Label, options client.StartWorkflowOptions,
	enough func(activities.Delivery) bool, copies ...string,
) (started bool, err error) {
	options.ID = DeliveryWorkflowID(d.Account, d.ID)
	options.WorkflowIDReusePolicy = enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE
	options.WorkflowExecutionErrorWhenAlreadyStarted = true
	options.EnableEagerStart = true // takes effect if a worker shares the client
	for ; ; options.ID, copies = copyWorkflowID(d, copies[0]), copies[1:] {
		_, err = s.start(ctx, d, label, options)
		taken, ok := errors.AsType[*serviceerror.WorkflowExecutionAlreadyStarted](err)
		if !ok {
			return err == nil, err
		}
		if len(copies) == 0 {
			return false, nil
		}
		if first, err := InputOf(ctx, s.client, options.ID, taken.RunId); err != nil || enough(first) {
			return false, err
		}
	}
}

func (s *Starter) start(ctx context.Context, d activities.Delivery, label activities.Label, options client.StartWorkflowOptions) (client.WorkflowRun, error) {
	s.attributes.register(ctx)
	options.TaskQueue = TaskQueue
	options.Priority = temporal.Priority{PriorityKey: deliveryPriority}
	options.StaticSummary = Markdown(label.Headline)

	for s.attributes.usable() {
		values := []temporal.SearchAttributeUpdate{AccountAttribute.ValueSet(d.Account)}
		if label.ProductID != "" {
			values = append(values, ProductAttribute.ValueSet(label.ProductID))
		}
		searchable := options
		searchable.TypedSearchAttributes = temporal.NewSearchAttributes(values...)
		if run, err := s.client.ExecuteWorkflow(ctx, searchable, ApplyDelivery, d); !s.attributes.refused(err) {
			return run, err
		}
	}
	return s.client.ExecuteWorkflow(ctx, options, ApplyDelivery, d)
}

// labelOf reads what it can. A fault in the body is the workflow's to report.
func labelOf(body []byte) activities.Label {
	event, _ := catalog.Parse(body)
	return activities.Label{ProductID: event.ProductID, Headline: event.Headline()}
}
