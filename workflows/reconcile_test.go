package workflows_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"

	"joorsync/activities"
	"joorsync/workflows"
)

// Only the SDK's test environment can skip the hours.
func TestAnExportWithoutEndFailsAfterTwelveHoursAndGivesUpItsTurn(t *testing.T) {
	t.Parallel()
	var (
		suite   testsuite.WorkflowTestSuite
		exports *activities.Exports
		ended   activities.Outcome
	)
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	env := suite.NewTestWorkflowEnvironment().SetTestTimeout(time.Minute)
	env.OnActivity(exports.TakeTurn, mock.Anything, mock.Anything).Return(int64(7), nil)
	env.OnActivity(exports.ReadExport, mock.Anything, mock.Anything).After(50*time.Minute).Return(activities.Progress{Read: 9}, nil)
	env.OnActivity(exports.EndTurn, mock.Anything, mock.Anything).Return(
		func(_ context.Context, outcome activities.Outcome) (activities.ReconcileResult, error) {
			ended = outcome
			return activities.ReconcileResult{}, nil
		})

	began := env.Now()
	env.ExecuteWorkflow(workflows.Reconcile, activities.ReconcileInput{})
	require.Error(t, env.GetWorkflowError())
	require.Equal(t, activities.Outcome{RunID: 7, Failure: "the export had not ended after 9 rows and 12h0m0s"}, ended)
	require.WithinRange(t, env.Now(), began.Add(12*time.Hour), began.Add(13*time.Hour))
}
