package starter_test

import (
	"context"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"google.golang.org/grpc"

	"joorsync/internal/catalog"
	"joorsync/internal/starter"
)

// reluctantTemporal refuses some starts that have search attributes, in the server's words.
type reluctantTemporal struct {
	client.Client
	operatorservice.OperatorServiceClient
	registering error
	refusals    int
	attributes  []int // how many each accepted start had
}

func (r *reluctantTemporal) OperatorService() operatorservice.OperatorServiceClient { return r }

func (r *reluctantTemporal) AddSearchAttributes(context.Context, *operatorservice.AddSearchAttributesRequest, ...grpc.CallOption) (*operatorservice.AddSearchAttributesResponse, error) {
	return nil, r.registering
}

func (r *reluctantTemporal) ExecuteWorkflow(_ context.Context, options client.StartWorkflowOptions, _ any, _ ...any) (client.WorkflowRun, error) {
	if options.TypedSearchAttributes.Size() > 0 && r.refusals > 0 {
		r.refusals--
		return nil, serviceerror.NewInvalidArgument("Namespace default has no mapping defined for search attribute JoorProduct")
	}
	r.attributes = append(r.attributes, options.TypedSearchAttributes.Size())
	return nil, nil
}

func (r *reluctantTemporal) startTwo(t *testing.T) {
	starter := starter.New(r, "default", slog.New(slog.DiscardHandler))
	for _, id := range []string{"a", "b"} {
		started, err := starter.StartDelivery(t.Context(), catalog.Delivery{
			Account: "default", ID: id, Body: []byte(`{"event":"product.deleted","data":{"product_id":1}}`),
		})
		require.NoError(t, err)
		require.True(t, started)
	}
}

func TestAStartWaitsForTheServerToSeeNewSearchAttributes(t *testing.T) {
	temporal := &reluctantTemporal{refusals: 2}
	temporal.startTwo(t)
	require.Equal(t, []int{2, 2}, temporal.attributes)
}

func TestAStartGoesWithoutSearchAttributesThatCannotBeRegistered(t *testing.T) {
	temporal := &reluctantTemporal{registering: serviceerror.NewPermissionDenied("not here", ""), refusals: 2}
	temporal.startTwo(t)
	require.Equal(t, []int{0, 0}, temporal.attributes)
	require.Equal(t, 1, temporal.refusals, "the second start does not ask again")
}
