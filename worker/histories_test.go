package worker

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
)

// registered takes what a worker registers, and keeps each function's type by its name.
type registered struct {
	worker.Registry
	replayer              worker.WorkflowReplayer
	workflows, activities map[string]reflect.Type
}

func (r registered) RegisterWorkflow(w any) {
	r.replayer.RegisterWorkflow(w)
	name := runtime.FuncForPC(reflect.ValueOf(w).Pointer()).Name()
	r.workflows[name[strings.LastIndex(name, ".")+1:]] = reflect.TypeOf(w)
}

func (r registered) RegisterActivity(a any) {
	for method, bound := range reflect.ValueOf(a).Methods() {
		r.activities[method.Name] = bound.Type()
	}
}

// RegisterActivityWithOptions is for a retired activity, whose payloads nothing reads.
func (r registered) RegisterActivityWithOptions(_ any, options activity.RegisterOptions) {
	r.activities[options.Name] = nil
}

// The histories are saved by TestAnEarlierVersionsDataOpensWhole in e2e.
func TestHistoriesOfEarlierVersionsReplay(t *testing.T) {
	t.Parallel()
	r := registered{replayer: worker.NewWorkflowReplayer(), workflows: map[string]reflect.Type{}, activities: map[string]reflect.Type{}}
	Deps{}.register(r, nil)
	Deps{}.registerPublish(r)
	paths, err := filepath.Glob("../e2e/testdata/upgrade/*/histories/*.json")
	require.NoError(t, err)

	seen := map[string]bool{}
	for _, path := range paths {
		saved, err := os.ReadFile(path)
		require.NoError(t, err)
		history, err := client.HistoryFromJSON(bytes.NewReader(saved), client.HistoryJSONOptions{})
		require.NoError(t, err)
		started := history.GetEvents()[0].GetWorkflowExecutionStartedEventAttributes()
		seen[started.GetWorkflowType().GetName()] = true

		require.NoError(t, r.replayer.ReplayWorkflowHistoryWithOptions(slog.New(slog.DiscardHandler), history,
			worker.ReplayWorkflowHistoryOptions{OriginalExecution: workflow.Execution{ID: started.GetWorkflowId(), RunID: started.GetOriginalExecutionRunId()}},
		), path)

		// The replayer does not look at payloads, where a renamed field would go unnoticed.
		requireReadable(t, path, started.GetInput(), r.workflows[started.GetWorkflowType().GetName()].In, 1)
		scheduled := map[int64]reflect.Type{}
		for _, event := range history.GetEvents() {
			if call := event.GetActivityTaskScheduledEventAttributes(); call != nil {
				function, ok := r.activities[call.GetActivityType().GetName()]
				require.True(t, ok, "%s: activity %s is gone", path, call.GetActivityType().GetName())
				scheduled[event.GetEventId()] = function
				if function != nil {
					requireReadable(t, path, call.GetInput(), function.In, 1)
				}
			} else if done := event.GetActivityTaskCompletedEventAttributes(); done != nil && scheduled[done.GetScheduledEventId()] != nil {
				requireReadable(t, path, done.GetResult(), scheduled[done.GetScheduledEventId()].Out, 0)
			}
		}
	}
	for name := range r.workflows {
		require.True(t, seen[name], "no history of %s is saved", name)
	}
}

// requireReadable checks that today's types, from the first on, have a field for all that the payloads hold.
func requireReadable(t *testing.T, path string, payloads *common.Payloads, typeAt func(int) reflect.Type, first int) {
	t.Helper()
	for i, payload := range payloads.GetPayloads() {
		if string(payload.GetMetadata()["encoding"]) == "json/plain" {
			decoder := json.NewDecoder(bytes.NewReader(payload.GetData()))
			decoder.DisallowUnknownFields()
			require.NoError(t, decoder.Decode(reflect.New(typeAt(first+i)).Interface()), path)
		}
	}
}
