package testenv

import (
	"errors"
	"log/slog"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"google.golang.org/protobuf/types/known/durationpb"
)

// Namespace is a Temporal namespace and where its server is.
type Namespace struct {
	Address, Name string
	UIURL         string // "" if JOORSYNC_TEST_TEMPORAL_ADDRESS names the server
}

// Temporal returns a fresh namespace, with no search attributes of joorsync's.
func Temporal(t testing.TB) Namespace {
	t.Helper()
	return newNamespace(t, false)
}

func newNamespace(t testing.TB, needUI bool) Namespace {
	t.Helper()
	n := Namespace{Address: os.Getenv("JOORSYNC_TEST_TEMPORAL_ADDRESS"), Name: freshName()}
	if n.Address == "" || needUI {
		own, err := sharedBackends()
		require.NoError(t, err)
		n.Address, n.UIURL = own.TemporalAddress, own.TemporalUIURL
	}
	c := n.Client(t)
	_, err := c.WorkflowService().RegisterNamespace(t.Context(), &workflowservice.RegisterNamespaceRequest{
		Namespace:                        n.Name,
		WorkflowExecutionRetentionPeriod: durationpb.New(24 * time.Hour),
	})
	require.NoError(t, err)
	// A server may take a moment to see a new namespace.
	Eventually(t, func() error {
		_, err := c.CountWorkflow(t.Context(), &workflowservice.CountWorkflowExecutionsRequest{})
		return err
	})
	return n
}

// Client returns a client for the namespace, which is closed when the test ends.
func (n Namespace) Client(t testing.TB) client.Client {
	t.Helper()
	c, err := client.NewLazyClient(client.Options{HostPort: n.Address, Namespace: n.Name, Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

// Schedule describes a schedule, or returns nil if there is none. The server
// answers by a query to a workflow of its own, which under load can time out.
func Schedule(t testing.TB, handle client.ScheduleHandle) (described *client.ScheduleDescription) {
	t.Helper()
	Eventually(t, func() (err error) {
		described, err = handle.Describe(t.Context())
		if _, gone := errors.AsType[*serviceerror.NotFound](err); gone {
			return nil
		}
		return err
	})
	return described
}
