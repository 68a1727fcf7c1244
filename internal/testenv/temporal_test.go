package testenv_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"joorsync/internal/testenv"
)

func TestNamespacesAreUsableAtOnceAndApart(t *testing.T) {
	t.Parallel()
	for range 2 {
		_, err := testenv.Temporal(t).Client(t).ExecuteWorkflow(t.Context(),
			client.StartWorkflowOptions{ID: "same", TaskQueue: "any", WorkflowExecutionErrorWhenAlreadyStarted: true}, "Any")
		require.NoError(t, err)
	}
}
