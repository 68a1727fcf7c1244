package activities

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"go.temporal.io/sdk/temporal"

	"joorsync/internal/config"
	"joorsync/internal/joor"
)

// The types of failure, as the Temporal UI shows them.
const (
	FailureJOOR     = "JOORError"    // its details hold JOOR's error entries
	FailureSettings = "BadSettings"  // a key is missing or cannot be used
	FailureFinal    = "FinalFailure" // marked with Final
)

// entriesInFailure keeps a history small. joor.sync_errors has every entry.
const entriesInFailure = 100

// Final marks an error as not retryable. If the error is wrapped afterwards, Classify keeps the mark.
func Final(err error) error {
	if err == nil {
		return nil
	}
	return temporal.NewNonRetryableApplicationError(err.Error(), FailureFinal, nil)
}

// Classify decides whether Temporal retries a failed activity, and keeps the cause's
// message. An error that it does not know is retried. Call it last, since Temporal
// looks only at the outermost error.
func Classify(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	if failure, ok := errors.AsType[*joor.Error](err); ok {
		options := temporal.ApplicationErrorOptions{NonRetryable: !isWorthRetrying(failure), NextRetryDelay: failure.RetryAfter}
		if failure.IsWait() {
			options.Category = temporal.ApplicationErrorCategoryBenign
		}
		if entries := failure.Entries; len(entries) > 0 {
			options.Details = append(options.Details, entries[:min(len(entries), entriesInFailure)])
		}
		return temporal.NewApplicationErrorWithOptions(err.Error(), FailureJOOR, options)
	}
	_, off := errors.AsType[*config.OffError](err)
	_, unusable := errors.AsType[*joor.SettingError](err)
	_, unreadable := errors.AsType[*config.UnreadableError](err)
	if off || unusable || unreadable {
		return temporal.NewNonRetryableApplicationError(err.Error(), FailureSettings, nil)
	}
	if marked, ok := errors.AsType[*temporal.ApplicationError](err); ok && marked.NonRetryable() && error(marked) != err { //nolint:errorlint // is it wrapped?
		return temporal.NewNonRetryableApplicationError(strings.Replace(err.Error(), marked.Error(), marked.Message(), 1), marked.Type(), nil)
	}
	return err
}

// isWorthRetrying reports whether the same call could succeed later.
func isWorthRetrying(failure *joor.Error) bool {
	switch {
	case failure.Kind == joor.Unexpected:
		return failure.Status == http.StatusAccepted // the reply is not ready yet
	case failure.Kind != joor.Refused:
		return true
	case failure.Status/100 != 2 && failure.Status != 0:
		return transient(failure.Status)
	}
	// Errors inside a 2xx are final only if each one's own code says so.
	return slices.ContainsFunc(failure.Entries, func(entry joor.ErrorEntry) bool {
		status, err := strconv.Atoi(entry.Code)
		return err != nil || transient(status)
	})
}

func transient(status int) bool {
	return status >= http.StatusInternalServerError || status == http.StatusRequestTimeout ||
		status == http.StatusTooEarly || status == http.StatusTooManyRequests
}
