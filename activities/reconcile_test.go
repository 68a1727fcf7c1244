package activities

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/temporal"

	"joorsync/internal/joor"
)

func TestAPageThatKeepsBreakingOffIsNoOutage(t *testing.T) {
	t.Parallel()
	isFinal := func(kind joor.Kind, status int, attempt int32) bool {
		var failure *temporal.ApplicationError
		require.ErrorAs(t, Classify(limitRetries(&joor.Error{Kind: kind, Status: status}, attempt)), &failure)
		return failure.NonRetryable()
	}
	require.False(t, isFinal(joor.CutShort, 200, 7))
	require.True(t, isFinal(joor.CutShort, 200, 8))
	require.False(t, isFinal(joor.Refused, 502, 100))
}

func TestAShortRetryAfterDoesNotSpendAllTheCredits(t *testing.T) {
	t.Parallel()
	wait := func(asked time.Duration, attempt int32) time.Duration {
		failure := &joor.Error{Kind: joor.NotReady, RetryAfter: asked}
		require.Same(t, failure, limitRetries(failure, attempt))
		return failure.RetryAfter
	}
	require.Equal(t, time.Second, wait(time.Second, 1))
	require.Equal(t, MaxExportBackOff, wait(time.Second, 500))
	require.Equal(t, 4*time.Minute, wait(4*time.Minute, 500))
}
