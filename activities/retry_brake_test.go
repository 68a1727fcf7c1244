package activities

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/store/deliveries"
)

func TestTheBrakeIsOnOnlyWhileTheMirrorTakesNothing(t *testing.T) {
	brake := newRetryBrake()
	refuse := func(product int) {
		brake.note([]deliveries.Receipt{{Postponed: true, Result: catalog.Result{ProductID: fmt.Sprint(product)}}}, nil)
	}

	for range 100 {
		refuse(1)
	}
	require.False(t, brake.IsOn(), "one stuck product delays no other")
	for product := range brakeProducts {
		refuse(product)
	}
	require.True(t, brake.IsOn())
	brake.note([]deliveries.Receipt{{}}, nil)
	require.False(t, brake.IsOn())
	brake.note(nil, errors.New("connection refused"))
	require.True(t, brake.IsOn())
}
