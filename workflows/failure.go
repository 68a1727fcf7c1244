package workflows

import (
	"errors"

	"go.temporal.io/sdk/temporal"
)

// MessageOf returns a failure's message, without Temporal's wrapping.
func MessageOf(err error) string {
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return failure.Message()
	}
	return err.Error()
}
