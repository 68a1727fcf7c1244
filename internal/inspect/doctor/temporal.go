package doctor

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
	"google.golang.org/grpc/codes"

	"joorsync/internal/starter"
	"joorsync/workflows"
)

// pollerLapse is longer than one long poll, which lasts about a minute.
// Temporal itself lists a dead worker for five minutes.
const pollerLapse = 90 * time.Second

func (d doctor) temporal(ctx context.Context) []Finding {
	options, err := d.Temporal()
	var c client.Client
	if err == nil {
		c, err = client.NewLazyClient(options)
	}
	temporal := starter.New(c, options.Namespace, slog.New(slog.DiscardHandler))
	var reached Finding
	if err != nil {
		reached = failed(err, "Correct the TEMPORAL_ settings.").as("temporal")
	} else {
		defer c.Close()
		reached = d.check(ctx, "temporal", func(ctx context.Context) Finding { return namespace(ctx, temporal, options) })
	}
	if reached.Status != OK {
		return append([]Finding{reached}, skipped("needs Temporal", "worker", "search_attributes")...)
	}
	return []Finding{
		reached,
		d.check(ctx, "worker", func(ctx context.Context) Finding { return d.worker(ctx, temporal) }),
		d.check(ctx, "search_attributes", func(ctx context.Context) Finding { return searchAttributes(ctx, c, options.Namespace) }),
	}
}

func namespace(ctx context.Context, temporal *starter.Starter, options client.Options) Finding {
	_, err := temporal.Retention(ctx) // unlike Ping, it registers nothing
	switch serviceerror.ToStatus(err).Code() {
	case codes.OK:
		return passed("%s answers, and has the namespace %s", options.HostPort, options.Namespace)
	case codes.NotFound:
		return failed(err, "Correct TEMPORAL_NAMESPACE, or run: temporal operator namespace create --namespace "+options.Namespace)
	case codes.Unauthenticated, codes.PermissionDenied:
		return failed(err, "Correct TEMPORAL_API_KEY or the client certificate, and TEMPORAL_NAMESPACE.")
	default:
		return failed(err, "Start Temporal at "+options.HostPort+", or correct TEMPORAL_ADDRESS and the TEMPORAL_TLS settings.")
	}
}

const startWorker = "Start joorsync serve or joorsync worker with the same TEMPORAL_ settings. If one runs, its log says what it waits for."

// worker looks for a recent poll. As that may be a dead worker's, it then
// queries a finished workflow, which only a live one can answer.
func (d doctor) worker(ctx context.Context, temporal *starter.Starter) Finding {
	polled, _, err := temporal.Polls(ctx, enums.TASK_QUEUE_TYPE_ACTIVITY)
	if err != nil {
		return failed(err, startWorker)
	}
	if d.Now().Sub(polled) >= pollerLapse {
		return failed(fmt.Errorf("nothing has polled the task queue %s in the last %.0f s", workflows.TaskQueue, pollerLapse.Seconds()), startWorker)
	}

	finished, _ := temporal.Client.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{ // searchAttributes reports a failure to list
		PageSize: 1, Query: "TaskQueue = '" + workflows.TaskQueue + "' AND ExecutionStatus = 'Completed'",
	})
	if len(finished.GetExecutions()) == 0 {
		return passed("one has polled in the last %.0f s", pollerLapse.Seconds())
	}
	run := finished.GetExecutions()[0].GetExecution()
	_, err = temporal.Client.QueryWorkflow(ctx, run.GetWorkflowId(), run.GetRunId(), client.QueryTypeStackTrace)
	if _, answered := errors.AsType[*serviceerror.QueryFailed](err); err != nil && !answered {
		return failed(fmt.Errorf("a worker polled lately, but none takes a query now: %w", err), startWorker)
	}
	return passed("one polls the task queue %s, and answers a query", workflows.TaskQueue)
}

// searchAttributes uses them in a query, as Temporal Cloud does not let an
// application list them.
func searchAttributes(ctx context.Context, c client.Client, namespace string) Finding {
	account, product := starter.AccountAttribute, starter.ProductAttribute
	_, err := c.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{
		Query: fmt.Sprintf("%s = 'doctor' AND %s = 'doctor'", account, product),
	})
	if _, missing := errors.AsType[*serviceerror.InvalidArgument](err); missing {
		return failed(err, fmt.Sprintf("joorsync serve adds them where it may. Otherwise add both as keywords: "+
			"temporal operator search-attribute create --namespace %s --name %s --type Keyword --name %s --type Keyword", namespace, account, product))
	} else if err != nil {
		return failed(err, "Check Temporal's visibility store, and that these credentials may list workflows.")
	}
	return passed("%s and %s can be searched", account, product)
}
