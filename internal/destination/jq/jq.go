// Package jq runs the jq programs of a destination's definition. A program sees its input and
// nothing else, so the same input always gives the same output. It has limits on time, memory and
// output, and numbers that it only passes on keep their digits.
//
// Values are those of gojq: nil, bool, string, a number, []any and map[string]any.
package jq

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/itchyny/gojq"
)

// Program is a compiled program. It is safe for concurrent use.
type Program struct {
	source  string
	written *gojq.Query // as its author wrote it, without the guards
	code    *gojq.Code
}

// Functions adds functions without arguments to the language, by name.
type Functions map[string]func(input any) (any, error)

// Compile checks and compiles a program. Its error is a *Mistake.
func Compile(source string, functions Functions) (*Program, error) {
	written, err := gojq.Parse(source)
	if syntax, ok := errors.AsType[*gojq.ParseError](err); ok {
		return nil, &Mistake{Offset: max(0, syntax.Offset-max(1, len(syntax.Token))), Text: err.Error()}
	} else if err != nil {
		return nil, &Mistake{Text: err.Error()}
	}
	p := &Program{source: source, written: written}
	if err := p.checkBarred(); err != nil {
		return nil, err
	}
	options := guardOptions()
	for name, function := range functions {
		options = append(options, gojq.WithFunction(name, 0, 0, func(input any, _ []any) any {
			output, err := function(input)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			return output
		}))
	}
	guarded, _ := gojq.Parse(source) // a second copy, to change
	if p.code, err = gojq.Compile(addGuards(guarded, functions), options...); err != nil {
		return nil, p.compileMistake(err)
	}
	return p, nil
}

// Same reports whether two programs differ only in spacing and comments. Either may be nil.
func (p *Program) Same(other *Program) bool {
	if p == nil || other == nil {
		return p == other
	}
	return p.written.String() == other.written.String()
}

// Run returns a program's outputs. size is the input's size in bytes, with which the limits grow.
// If ctx ends first, the error is ctx's.
func (p *Program) Run(ctx context.Context, input any, size int) (outputs []any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			outputs, err = nil, fmt.Errorf("jq broke down: %v", cause)
		}
	}()
	budget := newBudget(ctx, size)
	results := p.code.RunWithContext(budget, input, budget)
	for {
		output, more := results.Next()
		if failure, failed := output.(error); failed {
			return nil, failure
		}
		if more {
			budget.spendOnOutput(output)
		}
		if budget.err != nil {
			return nil, budget.err
		}
		if !more {
			return outputs, nil
		}
		outputs = append(outputs, output)
	}
}

// Decode reads exactly one JSON value, and keeps every digit of its numbers.
func Decode(text []byte) (value any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("there is more after the JSON value")
	}
	return value, nil
}

// Encode writes a value as JSON on one line, with the keys of its objects sorted.
func Encode(value any) []byte {
	text, _ := gojq.Marshal(value) // it never fails
	return text
}

// Kind names a value's type for a person: "null", "a string", "a list" and so on.
func Kind(value any) string {
	switch kind := gojq.TypeOf(value); kind {
	case "null":
		return kind
	case "array":
		return "a list"
	case "object":
		return "an object"
	default:
		return "a " + kind
	}
}

// Number returns a value that is a number.
func Number(value any) (number float64, ok bool) { return gojq.ToFloat64(value) }

// Text returns a string as it is, and a number with its digits. Other values have no text.
func Text(value any) (text string, ok bool) {
	if _, isNumber := Number(value); isNumber {
		text = string(Encode(value))
		return text, text != "null" // which NaN gives
	}
	text, ok = value.(string)
	return text, ok
}
