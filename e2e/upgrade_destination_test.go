package e2e

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"

	"joorsync/internal/inspect"
	"joorsync/internal/pimsim"
	"joorsync/internal/testenv"
)

// upgradeSigningSecret is that of the destination in the dumps. It guards nothing else.
var upgradeSigningSecret = "whsec_" + base64.StdEncoding.EncodeToString([]byte("the upgrade test signs with this"))

const upgradeRefused, upgradeWaiting = "100005", "100006"

// runPublish adds a destination that asks for a wait, and then takes all products but one.
func runPublish(t *testing.T, stack *testenv.Stack) {
	pim := pimsim.New()
	addDestinationAt(t, stack, "pim", listen(t, pim), "every_change: true")
	setDestinationSecret(t, stack, "signing_secret", upgradeSigningSecret)
	reactAlways(pim, pimsim.Reaction{Status: http.StatusTooManyRequests, RetryAfter: "3"})
	require.NoError(t, pim.Trust(upgradeSigningSecret))
	awaitPublishTimer(t, stack, "pim")
	pim.React(func(e pimsim.Event) pimsim.Reaction {
		if e.Data.ProductID == upgradeRefused {
			return pimsim.Reaction{Status: http.StatusUnprocessableEntity, Body: "no such family"}
		}
		return pimsim.Reaction{}
	})
	route{Stack: stack, t: t}.awaitValue(upgradeRefused, `SELECT product_id FROM joor.destination_products WHERE set_aside_at IS NOT NULL`)
	awaitPublish(t, stack, "pim", enums.WORKFLOW_EXECUTION_STATUS_COMPLETED)
}

func setDestinationSecret(t *testing.T, stack *testenv.Stack, key, value string) {
	result := accountsStack{stack, t}.runWith(value, nil, "destination", "secret", "pim", key)
	require.Zero(t, result.Code, result.Stderr)
}

// requireSavedDestination checks what runPublish and leaveWorkOpen left, before any worker has run.
func requireSavedDestination(t *testing.T, stack *testenv.Stack) {
	var d inspect.DestinationDetail
	require.NoError(t, json.Unmarshal([]byte(stack.MustRun("destination", "show", "pim", "--json")), &d))
	require.Equal(t, "every_change: true", strings.TrimSpace(d.Definition))
	require.Equal(t, 1, d.Waiting)
	require.Len(t, d.Refusals, 1)
	require.Equal(t, "422 Unprocessable Entity\nno such family", d.Refusals[0].Answer)
	require.Equal(t, upgradeRefused, d.Refusals[0].Products[0].ProductID)
	require.Equal(t, inspect.ByRestore, d.Pause.By, "so nothing is sent to the port that it was saved with")
}

// resumeSavedDestination gives the destination a new receiver, which checks the saved signing secret.
func resumeSavedDestination(t *testing.T, stack *testenv.Stack) {
	pim := pimsim.New()
	require.NoError(t, pim.Trust(upgradeSigningSecret))
	setDestinationSecret(t, stack, "url", listen(t, pim))
	stack.MustRun("destination", "resume", "pim")
	awaitInStep(t, stack, pim)
	require.Empty(t, pim.Faults())
}
