package joorsim

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// moment returns a time after all that has happened and before all that follows, even on a coarse clock.
func moment() time.Time {
	tick := func() time.Time {
		for began := time.Now(); ; {
			if now := time.Now(); now.After(began) {
				return now
			}
		}
	}
	defer tick()
	return tick()
}

func TestHistoryShowsTheCatalogAtEveryMoment(t *testing.T) {
	t.Parallel()
	c := NewCatalog(1, 5, nil)
	seen := map[time.Time][]entry{time.Now().Add(-time.Hour): c.live(nil, noLimit)}
	changes := []func() Delivery{
		func() Delivery { return c.Tie("100001", SKUs) },
		func() Delivery { return c.Delete("100001") },
		func() Delivery { return c.Publish("100001") },
		c.Create,
		c.RandomChange,
	}
	for n := range 50 {
		cycle(changes, n)()
		seen[moment()] = c.live(nil, noLimit)
	}
	for at, want := range seen {
		require.Equal(t, want, c.liveAt(at, nil, 0, noLimit))
	}
}
