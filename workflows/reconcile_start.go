package workflows

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"go.temporal.io/sdk/client"

	"joorsync/activities"
)

// ReconcileInput says what to compare the mirror with.
type ReconcileInput struct {
	Account     string   `json:"account"`                // empty means the default account
	ProductIDs  []string `json:"product_ids,omitempty"`  // without them, the whole catalog
	DryRun      bool     `json:"dry_run,omitempty"`      // make the plan, and change nothing
	ExpectCount int      `json:"expect_count,omitempty"` // the products that a whole export has
	FileID      string   `json:"file_id,omitempty"`      // a staged file, in place of JOOR's API
	Complete    bool     `json:"complete,omitempty"`     // the file is the whole export

	Continued *runState `json:"continued,omitempty"` // set by the run itself, when it continues as new
}

// UnmarshalJSON refuses an unknown field: a misspelt dry_run must not make a real run.
func (in *ReconcileInput) UnmarshalJSON(data []byte) error {
	type plain ReconcileInput
	return activities.DecodeStrictly(data, (*plain)(in), "account, product_ids (a list of strings), dry_run and expect_count")
}

// Check says what is wrong with the input, if anything.
func (in ReconcileInput) Check() error {
	switch {
	case in.ExpectCount < 0:
		return errors.New(`"expect_count" cannot be negative`)
	case in.Complete && in.FileID == "":
		return errors.New(`"complete" is only for a file: for JOOR's export, give "expect_count"`)
	}
	return activities.CheckScope(in.Account, in.ProductIDs)
}

// ReconcileID is the ID of the reconciliations that joorsync starts itself.
// Runs take turns whatever their IDs; this one keeps them from queueing up.
func ReconcileID(account string) string { return SystemID("reconcile", account) }

// ReconcileSummary describes a run in one line of plain text.
func ReconcileSummary(in ReconcileInput) string {
	summary := "Reconcile " + in.Account
	if in.ProductIDs != nil {
		summary = fmt.Sprintf("Reconcile %d of the products of %s", len(in.ProductIDs), in.Account)
	}
	if in.FileID != "" {
		summary += " with a file"
	}
	return withDryRun(summary, in.DryRun)
}

func withDryRun(summary string, dryRun bool) string {
	if dryRun {
		return summary + " (dry run)"
	}
	return summary
}

// StartReconcile starts a run for a person. It waits its turn behind any other.
func StartReconcile(ctx context.Context, c client.Client, in ReconcileInput) (client.WorkflowRun, error) {
	return c.ExecuteWorkflow(ctx, byHand("reconcile", in.Account, ReconcileSummary(in)), Reconcile, in)
}

// CommandRunsQuery is the search for the open runs that StartReconcile started for an account.
func CommandRunsQuery(account string) string {
	return fmt.Sprintf(`WorkflowId STARTS_WITH "%s/" AND ExecutionStatus="Running"`, escapeQuery.Replace(ReconcileID(account)))
}

// byHand gives each command a workflow of its own.
func byHand(kind, account, summary string) client.StartWorkflowOptions {
	return client.StartWorkflowOptions{
		ID:            SystemID(kind, account, strings.ToLower(rand.Text()[:10])),
		TaskQueue:     TaskQueue,
		StaticSummary: Markdown(summary),
	}
}
