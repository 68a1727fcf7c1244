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

// DecodeStrictly reads input that a person may have typed into the Temporal UI.
func DecodeStrictly[T any](data []byte, into *T, fields string) error {
	err := json.Unmarshal(data, into, json.RejectUnknownMembers(true))
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("cannot use %q in the input, which must be an object with no field but %s", "/"+strings.TrimPrefix(string(wrong.JSONPointer), "/"), fields)
	}
	return err
}

// CheckScope says what is wrong with an account's name or a list of its products, if anything.
func CheckScope(account string, productIDs []string) error {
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
