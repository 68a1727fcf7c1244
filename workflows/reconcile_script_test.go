package workflows_test

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"joorsync/activities"
	"joorsync/internal/joor"
	"joorsync/internal/reconcile"
	"joorsync/internal/store/exports"
	"joorsync/workflows"
)

// script stands in for the activities of Reconcile, in the SDK's test
// environment, which can skip the hours. Unless a test says otherwise, the export
// has ten rows to a page, and one product needs a repair.
type script struct {
	pages   int
	file    *exports.StagedFile
	earlier reconcile.Findings
	listed  int
	lacking []string
	trust   reconcile.Trust
	byID    func(activities.PageRequest) activities.Page
	fail    func(step string) error

	otherPaging []string

	env       *testsuite.TestWorkflowEnvironment
	began     time.Time
	steps     []string
	stretches []activities.Batches
	findings  reconcile.Findings
	ended     *reconcile.Result
	histories int
}

func (s *script) note(ctx context.Context) error {
	name := activity.GetInfo(ctx).ActivityType.Name
	if len(s.steps) == 0 || s.steps[len(s.steps)-1] != name {
		s.steps = append(s.steps, name)
	}
	if s.fail == nil {
		return nil
	}
	return s.fail(name)
}

type steps struct{ s *script }

func (a steps) BeginRun(ctx context.Context, _ activities.RunRequest) (activities.Begun, error) {
	return activities.Begun{RunID: 7, File: a.s.file, Earlier: a.s.earlier}, a.s.note(ctx)
}

func (a steps) ReadPage(ctx context.Context, in activities.PageRequest) (activities.Page, error) {
	if in.Question.ProductIDs != nil {
		return a.s.byID(in), a.s.note(ctx)
	}
	place := joor.Place{Requests: in.Place.Requests + 1, Seen: [3]uint32{1, 2, 3}}
	place.Ended = place.Requests == a.s.pages
	return activities.Page{Reading: reconcile.Reading{Pages: 1, Rows: 10}, Place: place}, a.s.note(ctx)
}

func (a steps) ListProducts(ctx context.Context, _ int64) (activities.Listing, error) {
	return activities.Listing{Listed: cmp.Or(a.s.listed, 10)}, a.s.note(ctx)
}

func (a steps) FindOtherPaging(ctx context.Context, _ activities.PageRequest) ([]string, error) {
	return a.s.otherPaging, a.s.note(ctx)
}

func (a steps) FindLacking(ctx context.Context, in activities.Search) (q activities.Question, _ error) {
	rest := slices.DeleteFunc(slices.Clone(a.s.lacking), func(id string) bool { return id <= in.After })
	if len(rest) > 0 {
		q = activities.Question{ProductIDs: rest[:min(len(rest), 100)], Controls: []string{"control"}, More: len(rest) > 100}
	}
	return q, a.s.note(ctx)
}

func (a steps) CheckExport(ctx context.Context, in activities.CheckRequest) (activities.Checked, error) {
	in.Evidence.Products = in.Evidence.Rows
	return activities.Checked{Check: in.Evidence.Check(), ToCompare: in.Evidence.Rows}, a.s.note(ctx)
}

func (a steps) AskLiveAPI(ctx context.Context, _ activities.Search) (activities.Listing, error) {
	return activities.Listing{}, a.s.note(ctx)
}

func (a steps) Compare(ctx context.Context, in activities.Batches) (activities.Compared, error) {
	a.s.stretches = append(a.s.stretches, in)
	plan := reconcile.Plan{Products: 10, Due: 1, ToWrite: reconcile.Tally{Repaired: 1}, NoWrite: reconcile.Tally{Unchanged: 9}, Trust: a.s.trust}
	return activities.Compared{Plan: plan}, a.s.note(ctx)
}

func (a steps) RecordPlan(ctx context.Context, in activities.PlanRecord) error {
	a.s.findings = in.Findings
	return a.s.note(ctx)
}

// Apply finds that a webhook has overtaken the plan.
func (a steps) Apply(ctx context.Context, in activities.Batches) (activities.Applied, error) {
	a.s.stretches = append(a.s.stretches, in)
	return activities.Applied{Written: reconcile.Written{Products: 1, Tally: reconcile.Tally{Outdated: 1}}}, a.s.note(ctx)
}

func (a steps) EndRun(ctx context.Context, in activities.Ended) error {
	a.s.ended = &in.Result
	return a.s.note(ctx)
}

func newEnvironment() *testsuite.TestWorkflowEnvironment {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	return suite.NewTestWorkflowEnvironment().SetTestTimeout(time.Minute)
}

// run follows the workflow through continue-as-new, and returns its error.
func (s *script) run(t *testing.T, in workflows.ReconcileInput) error {
	t.Helper()
	s.began = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	for now := s.began; ; now = s.env.Now() {
		s.env = newEnvironment()
		s.env.SetStartTime(now)
		s.env.RegisterActivity(&steps{s})
		if s.histories++; s.histories > 1 {
			s.env.SetContinuedExecutionRunID("the one before")
		}
		s.env.ExecuteWorkflow(workflows.Reconcile, in)
		continued, ok := errors.AsType[*workflow.ContinueAsNewError](s.env.GetWorkflowError())
		if !ok {
			return s.env.GetWorkflowError()
		}
		in = workflows.ReconcileInput{}
		require.NoError(t, converter.GetDefaultDataConverter().FromPayloads(continued.Input, &in))
	}
}

func (s *script) course() string { return strings.Join(s.steps, " ") }

func failing(step string, err error) func(string) error {
	return func(name string) error {
		if name == step {
			return err
		}
		return nil
	}
}
