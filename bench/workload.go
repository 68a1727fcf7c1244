package main

import (
	"math"
	"math/rand/v2"

	"joorsync/internal/joorsim"
)

// workload is deliveries in the order of sending, and the catalog that they add up to.
type workload struct {
	catalog    *joorsim.Catalog
	deliveries []joorsim.Delivery
	distinct   int
}

// mixedSizes gives products sizes from 1 kB to 200 kB, on a Pareto curve: half are
// under 2 kB, and a tenth are over 10 kB.
func mixedSizes(seed uint64) func(index int) int {
	return func(index int) int {
		draw := rand.New(rand.NewPCG(seed, uint64(index))).Float64()
		return int(math.Min(1000/(1-draw), 200_000))
	}
}

// newWorkload makes n deliveries. A tenth repeat an earlier one. Of the others
// a fifth create a product, and the rest edit one: one edit in ten goes to one
// of ten hot products. It has no ties or deletes, whose result would depend on
// the order of arrival.
func newWorkload(seed uint64, n int) workload {
	random := rand.New(rand.NewPCG(seed, 0))
	sections := []joorsim.Section{joorsim.Core, joorsim.Images, joorsim.SKUs, joorsim.SKUs, joorsim.Collections}
	w := workload{catalog: joorsim.NewCatalog(seed, 0, mixedSizes(seed))}
	var ids []string
	for i := range n {
		var d joorsim.Delivery
		switch {
		case i%10 == 9:
			w.deliveries = append(w.deliveries, w.deliveries[max(0, i-1-random.IntN(1000))])
			continue
		case len(ids) == 0 || random.IntN(5) == 0:
			d = w.catalog.Create()
			ids = append(ids, d.ProductID)
		default:
			among := len(ids)
			if random.IntN(10) == 0 {
				among = min(among, 10)
			}
			d = w.catalog.Edit(ids[random.IntN(among)], sections[random.IntN(len(sections))])
		}
		w.deliveries = append(w.deliveries, d)
		w.distinct++
	}
	return w
}
