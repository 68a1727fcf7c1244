package joorsim_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/joorsim"
)

func TestSeedDecidesContentAndChanges(t *testing.T) {
	t.Parallel()
	play := func(seed uint64) (products []joorsim.Product) {
		c := joorsim.NewCatalog(seed, 20, nil)
		for range 200 {
			c.RandomChange()
		}
		for _, id := range c.IDs() {
			p, _ := c.Product(id)
			p.VersionAt = time.Time{}
			products = append(products, p)
		}
		return products
	}
	require.Equal(t, play(1), play(1))
	require.NotEqual(t, play(1), play(2))
}

func TestCatalogsNeverShareADeliveryID(t *testing.T) {
	t.Parallel()
	require.NotEqual(t, joorsim.NewCatalog(1, 0, nil).Create().ID, joorsim.NewCatalog(1, 0, nil).Create().ID)
}

func TestProductWeighsAboutWhatWasAsked(t *testing.T) {
	t.Parallel()
	for _, size := range []int{1000, 5000, 20_000, 200_000} {
		c := joorsim.NewCatalog(1, 0, func(int) int { return size })
		require.InEpsilon(t, size, len(c.Create().Body), 0.15)
	}
}

func TestEachEditChangesItsSectionAlone(t *testing.T) {
	t.Parallel()
	c := joorsim.NewCatalog(1, 1, nil)
	for section, want := range map[joorsim.Section]string{
		joorsim.Core: "core", joorsim.Images: "images", joorsim.SKUs: "(colors, )?prices", joorsim.Collections: "collections",
	} {
		for range 30 {
			before := c.Snapshot()
			c.Edit("100001", section)
			edited := c.Snapshot()
			c.Tie("100001", section)
			require.Regexp(t, "^differs in version_at, "+want+"$", joorsim.Compare(edited, before)[0].What)
			require.Regexp(t, "^differs in "+want+"$", joorsim.Compare(c.Snapshot(), edited)[0].What)
		}
	}
}

func TestCompareNamesMissingAndSurplusProducts(t *testing.T) {
	t.Parallel()
	c := joorsim.NewCatalog(1, 2, nil)
	stale := c.Snapshot()
	c.Delete("100001")
	c.Create()
	require.Equal(t,
		[]joorsim.Difference{{ProductID: "100001", What: "should be gone"}, {ProductID: "100003", What: "missing"}},
		joorsim.Compare(c.Snapshot(), stale))
}

func accepted(deliveries ...joorsim.Delivery) (attempts []joorsim.Attempt) {
	for _, d := range deliveries {
		attempts = append(attempts, joorsim.Attempt{Delivery: d, Answer: joorsim.Answer{Status: 200}})
	}
	return attempts
}

func TestSampleRuleIsRightInOrder(t *testing.T) {
	t.Parallel()
	c := joorsim.NewCatalog(1, 20, nil)
	start := c.Snapshot()
	var attempts []joorsim.Attempt
	for range 500 {
		attempts = append(attempts, accepted(c.RandomChange())...)
	}
	require.NotEmpty(t, joorsim.Compare(c.Snapshot(), start))
	require.Empty(t, joorsim.Compare(c.Snapshot(), joorsim.BySampleRule(start, attempts)))
}

func TestSampleRuleLosesAnOvertakenSection(t *testing.T) {
	t.Parallel()
	c := joorsim.NewCatalog(1, 1, nil)
	start := c.Snapshot()
	images, core := c.Edit("100001", joorsim.Images), c.Edit("100001", joorsim.Core)
	require.Equal(t,
		[]joorsim.Difference{{ProductID: "100001", What: "differs in images"}},
		joorsim.Compare(c.Snapshot(), joorsim.BySampleRule(start, accepted(core, images))))
}
