package activities

import (
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/store"
)

func TestRetriesAreSlowedOnlyWhileTheMirrorTakesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		brake := newRetryBrake()
		isOn := func() bool {
			began := time.Now()
			for range 3 {
				require.NoError(t, brake.Wait(t.Context()))
			}
			return time.Since(began) >= 2*brakePace
		}
		refuse := func(product int) {
			brake.note([]store.Receipt{{Busy: true, Result: catalog.Result{ProductID: fmt.Sprint(product)}}}, nil)
		}

		for range 100 {
			refuse(1)
		}
		require.False(t, isOn(), "one stuck product delays no other")
		for product := range brakeProducts {
			refuse(product)
		}
		require.True(t, isOn())
		brake.note([]store.Receipt{{}}, nil)
		require.False(t, isOn())
		brake.note(nil, errors.New("connection refused"))
		require.True(t, isOn())
	})
}
