package main

import (
	"context"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"joorsync/activities"
	"joorsync/internal/catalog"
	"joorsync/internal/config"
)

const queue = "peer"

// plainPeer starts a workflow with one ordinary activity for each delivery. It
// is spared the cost of joorsync's summary and search attributes.
func plainPeer(ctx context.Context, _ config.Settings, apply handler) (handler, error) {
	c, err := dialTemporal(ctx)
	if err != nil {
		return nil, err
	}
	applyActivity := func(ctx context.Context, in activities.Delivery) error {
		d, _ := in.Unpack()
		return apply(ctx, d)
	}

	// Temporal's tuning guide advises pollers that scale themselves.
	scaling := worker.NewPollerBehaviorAutoscaling(worker.PollerBehaviorAutoscalingOptions{})
	w := worker.New(c, queue, worker.Options{WorkflowTaskPollerBehavior: scaling, ActivityTaskPollerBehavior: scaling})
	w.RegisterActivity(applyActivity)
	w.RegisterWorkflowWithOptions(func(ctx workflow.Context, in activities.Delivery) error {
		return workflow.ExecuteActivity(workflow.WithStartToCloseTimeout(ctx, 30*time.Second), applyActivity, in).Get(ctx, nil)
	}, workflow.RegisterOptions{Name: "ApplyDelivery"})

	return func(ctx context.Context, d catalog.Delivery) error {
		_, err := c.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
			ID: d.ID, TaskQueue: queue, WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
		}, "ApplyDelivery", activities.Inline(d))
		return err
	}, w.Start()
}

// emptyPeer stores nothing. It eagerly starts a workflow that has no input and does
// nothing: no design with a workflow for each delivery can be faster.
func emptyPeer(ctx context.Context, _ config.Settings, _ handler) (handler, error) {
	c, err := dialTemporal(ctx)
	if err != nil {
		return nil, err
	}
	w := worker.New(c, queue, worker.Options{})
	w.RegisterWorkflowWithOptions(func(workflow.Context) error { return nil }, workflow.RegisterOptions{Name: "ApplyDelivery"})
	return func(ctx context.Context, d catalog.Delivery) error {
		_, err := c.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
			ID: d.ID, TaskQueue: queue, WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE, EnableEagerStart: true,
		}, "ApplyDelivery")
		return err
	}, w.Start()
}

func dialTemporal(ctx context.Context) (client.Client, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, err
	}
	options.Logger = discardLogger
	options.ConnectionOptions.GrpcCompression = &client.GrpcCompressionNone{} // as joorsync has it
	return client.DialContext(ctx, options)
}
