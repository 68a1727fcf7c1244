package workflows

import (
	"errors"
	"fmt"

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

// Check validates the input.
func (in ReconcileInput) Check() error {
	switch {
	case in.ExpectCount < 0:
		return errors.New(`"expect_count" cannot be negative`)
	case in.Complete && in.FileID == "":
		return errors.New(`"complete" is only for a file: for JOOR's export, give "expect_count"`)
	}
	return activities.CheckScope(in.Account, in.ProductIDs)
}

// Summary describes a run in one line of plain text.
func (in ReconcileInput) Summary() string {
	summary := "Reconcile " + in.Account
	if in.ProductIDs != nil {
		summary = fmt.Sprintf("Reconcile %d of the products of %s", len(in.ProductIDs), in.Account)
	}
	if in.FileID != "" {
		summary += " with a file"
	}
	return WithDryRun(summary, in.DryRun)
}

// WithDryRun marks the summary of a dry run.
func WithDryRun(summary string, dryRun bool) string {
	if dryRun {
		return summary + " (dry run)"
	}
	return summary
}
