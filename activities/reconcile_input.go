package activities

import "errors"

// ReconcileInput says what to compare the mirror with.
type ReconcileInput struct {
	Account     string   `json:"account"`                // empty means the default account
	ProductIDs  []string `json:"product_ids,omitempty"`  // without them, the whole catalog
	DryRun      bool     `json:"dry_run,omitempty"`      // count, and change nothing
	ExpectCount int      `json:"expect_count,omitempty"` // the rows that a complete export has
	FileID      string   `json:"file_id,omitempty"`      // a staged file, in place of JOOR's API
}

// UnmarshalJSON refuses an unknown field: a misspelt dry_run must not make a real run.
func (in *ReconcileInput) UnmarshalJSON(data []byte) error {
	type plain ReconcileInput
	return DecodeStrictly(data, (*plain)(in), "account, product_ids (a list of strings), dry_run and expect_count")
}

// Check says what is wrong with the input, if anything.
func (in ReconcileInput) Check() error {
	if in.ExpectCount < 0 {
		return errors.New("the expected count cannot be negative")
	}
	return checkScope(in.Account, in.ProductIDs)
}
