package starter_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/starter"
	"joorsync/workflows"
)

func TestAWorkflowIDIsTheDeliveryID(t *testing.T) {
	require.Equal(t, "dlv_01H:7-a", starter.DeliveryWorkflowID("default", "dlv_01H:7-a"))
	require.Equal(t, "acme/dlv_1", starter.DeliveryWorkflowID("acme", "dlv_1"))
}

func TestNoTwoWorkflowsShareAnID(t *testing.T) {
	long := strings.Repeat("x", catalog.MaxID)
	taken := map[string]bool{workflows.SystemID("drain"): true, workflows.SystemID("monitor", "acme"): true}
	for _, account := range []string{"default", "acme"} {
		for _, id := range []string{
			"1", "acme/1", "acme%2F1", "acme~2F1", "joorsync:drain", "joorsync~3Adrain", "joorsync:monitor/acme", "temporal-sys-scheduler:a",
			long, catalog.HashID(long), "~" + catalog.HashID(long), strings.Repeat("/", 100),
		} {
			workflowID := starter.DeliveryWorkflowID(account, id)
			require.False(t, taken[workflowID], workflowID)
			require.LessOrEqual(t, len(workflowID), 255)
			require.False(t, strings.HasPrefix(workflowID, "temporal-sys-"))
			require.NotContains(t, workflowID, "%", "the Temporal UI could not open it")
			taken[workflowID] = true
		}
	}
}
