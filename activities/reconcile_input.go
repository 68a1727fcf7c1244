package activities

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"joorsync/internal/catalog"
	"joorsync/internal/config"
)

// MaxProductIDs is how many products one run can be asked for by ID.
const MaxProductIDs = 5000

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
	return decodeStrictly(data, (*plain)(in), "account, product_ids (a list of strings), dry_run and expect_count")
}

// Check says what is wrong with the input, if anything.
func (in ReconcileInput) Check() error {
	if in.ExpectCount < 0 {
		return errors.New("the expected count cannot be negative")
	}
	return checkScope(in.Account, in.ProductIDs)
}

// decodeStrictly reads input that a person may have typed into the Temporal UI.
func decodeStrictly[T any](data []byte, into *T, fields string) error {
	err := json.Unmarshal(data, into, json.RejectUnknownMembers(true))
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("cannot use %q in the input, which must be an object with any of %s", "/"+strings.TrimPrefix(string(wrong.JSONPointer), "/"), fields)
	}
	return err
}

func checkScope(account string, productIDs []string) error {
	if productIDs != nil && len(productIDs) == 0 {
		return errors.New("product_ids is empty: leave it out to mean every product")
	}
	if len(productIDs) > MaxProductIDs {
		return fmt.Errorf("%d product IDs are over the limit of %d", len(productIDs), MaxProductIDs)
	}
	for _, id := range productIDs {
		if id == "" || len(id) > catalog.MaxID || !utf8.ValidString(id) || strings.ContainsRune(id, 0) {
			return fmt.Errorf("%.40q is not a product ID: give text of 1 to %d bytes", id, catalog.MaxID)
		}
	}
	return config.CheckAccountName(account)
}
