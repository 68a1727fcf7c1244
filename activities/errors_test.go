package activities_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/temporal"

	"joorsync/activities"
	"joorsync/internal/config"
	"joorsync/internal/joor"
)

func TestRetryOrGiveUpAsTemporalSeesIt(t *testing.T) {
	t.Parallel()
	inside200 := func(codes ...string) error {
		failure := &joor.Error{Kind: joor.Refused, Status: 200}
		for _, code := range codes {
			failure.Entries = append(failure.Entries, joor.ErrorEntry{Code: code})
		}
		return failure
	}
	for name, tc := range map[string]struct {
		err   error
		final bool
	}{
		"no reply":              {&joor.Error{Kind: joor.Unreachable}, false},
		"a broken body":         {&joor.Error{Kind: joor.CutShort, Status: 200}, false},
		"502":                   {&joor.Error{Kind: joor.Refused, Status: 502}, false},
		"408":                   {&joor.Error{Kind: joor.Refused, Status: 408}, false},
		"403":                   {&joor.Error{Kind: joor.Refused, Status: 403}, true},
		"another shape":         {&joor.Error{Kind: joor.Unexpected, Status: 200}, true},
		"not ready yet":         {&joor.Error{Kind: joor.Unexpected, Status: 202}, false},
		"a job at work":         {&joor.Error{Kind: joor.NotReady, Status: 200}, false},
		"only 4xx inside a 200": {inside200("400", "404"), true},
		"a 5xx inside a 200":    {inside200("400", "500"), false},
		"no code inside a 200":  {inside200(""), false},
		"a missing key":         {&config.OffError{}, true},
		"an unusable key":       {&joor.SettingError{}, true},
		"marked final":          {activities.Final(errors.New("bad row")), true},
		"anything else":         {errors.New("connection reset"), false},
	} {
		classified := activities.Classify(fmt.Errorf("step: %w", tc.err))
		failure := temporal.GetDefaultFailureConverter().ErrorToFailure(classified)
		require.Equal(t, tc.final, failure.GetApplicationFailureInfo().GetNonRetryable(), name)
		require.Contains(t, failure.GetMessage(), "step: ", name)
		require.NotContains(t, failure.GetMessage(), "retryable", name)
	}
	require.NoError(t, activities.Classify(nil))
}

func TestFailureCarriesJOORsEntriesAndDelay(t *testing.T) {
	t.Parallel()
	entries := []joor.ErrorEntry{{Code: "429", Field: "account", Message: "out of credits"}}
	converter := temporal.GetDefaultFailureConverter()
	sent := converter.ErrorToFailure(activities.Classify(&joor.Error{Kind: joor.Throttled, Status: 429, Entries: entries, RetryAfter: time.Minute}))
	require.Equal(t, time.Minute, sent.GetApplicationFailureInfo().GetNextRetryDelay().AsDuration())

	var shown *temporal.ApplicationError
	require.ErrorAs(t, converter.FailureToError(sent), &shown)
	require.Equal(t, "JOOR answered 429: [429] account: out of credits", shown.Message())
	var details []joor.ErrorEntry
	require.NoError(t, shown.Details(&details))
	require.Equal(t, entries, details)
}
