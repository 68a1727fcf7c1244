package activities

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"joorsync/internal/catalog"
	"joorsync/internal/config"
)

// MaxProductIDs is how many products one run can be asked for by ID.
const MaxProductIDs = 5000

// DecodeStrictly reads input that a person may have typed into the Temporal UI.
// It must be an object with none but the given fields, which the error then lists.
func DecodeStrictly[T any](data []byte, into *T, fields string) error {
	if kind := jsontext.Value(data).Kind(); kind != '{' {
		return fmt.Errorf("the input must be an object, not %s: it takes %s", jsonKinds[kind], fields)
	}
	err := json.Unmarshal(data, into, json.RejectUnknownMembers(true))
	if repeat, ok := errors.AsType[*jsontext.SyntacticError](err); ok && errors.Is(err, jsontext.ErrDuplicateName) {
		return fmt.Errorf("the input has %.40q twice", repeat.JSONPointer.LastToken())
	}
	wrong, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	field := fmt.Sprintf("%.40q", wrong.JSONPointer.LastToken())
	if errors.Is(err, json.ErrUnknownName) {
		return fmt.Errorf("the input has no field %s: it takes %s", field, fields)
	}
	if _, notAnIndex := strconv.Atoi(wrong.JSONPointer.LastToken()); notAnIndex == nil {
		field = fmt.Sprintf("each entry of %q", wrong.JSONPointer.Parent().LastToken())
	}
	switch wanted, given := goKinds[wrong.GoType.Kind()], jsonKinds[wrong.JSONKind]; {
	case wanted == "" && wrong.Err != nil:
		return fmt.Errorf("cannot use %s: %w", field, wrong.Err)
	case wanted == "":
		return fmt.Errorf("%s cannot be %s", field, given)
	case wrong.Err != nil: // the right kind of value, such as a number with a fraction
		return fmt.Errorf("%s must be %s: %w", field, wanted, wrong.Err)
	default:
		return fmt.Errorf("%s must be %s, not %s", field, wanted, given)
	}
}

// The kinds of value, in the words of someone who types JSON.
var (
	jsonKinds = map[jsontext.Kind]string{
		0: "empty", 'n': "null", 't': "true", 'f': "false", '"': "a string", '0': "a number", '[': "a list", '{': "an object",
	}
	goKinds = map[reflect.Kind]string{
		reflect.Bool: "true or false", reflect.String: "a string in double quotes", reflect.Int: "a whole number", reflect.Slice: "a list",
	}
)

// NoInput is the argument of a workflow that takes none. Without it, Temporal
// would drop whatever a person typed, such as a request for a dry run.
type NoInput struct{}

// UnmarshalJSON accepts only an empty object.
func (*NoInput) UnmarshalJSON(data []byte) error {
	if DecodeStrictly(data, &struct{}{}, "") != nil {
		return errors.New("this workflow takes no input: leave it empty")
	}
	return nil
}

// CheckScope validates an account's name and a list of its products.
func CheckScope(account string, productIDs []string) error {
	if productIDs != nil && len(productIDs) == 0 {
		return errors.New(`"product_ids" is empty: leave it out to mean every product`)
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
