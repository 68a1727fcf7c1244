package starter

import (
	"context"
	"slices"

	"go.temporal.io/sdk/client"

	"joorsync/internal/catalog"
	"joorsync/workflows"
)

// StartCatchUp starts CatchUp, or returns its open run.
func (s *Starter) StartCatchUp(ctx context.Context) (client.WorkflowRun, error) {
	return s.startOrJoin(ctx, "catch-up", "Apply the deliveries that piled up in Temporal", workflows.CatchUp)
}

// EachWaiting calls do with batches of the deliveries whose workflows are open and
// hold their bodies. The oldest come first, so that readers see the changes in order.
func (s *Starter) EachWaiting(ctx context.Context, do func([]catalog.Delivery) error) error {
	var all []Run
	err := s.EachRun(ctx, Open, func(runs []Run) error {
		all = append(all, runs...)
		return nil
	})
	if err != nil {
		return err
	}
	slices.SortFunc(all, func(a, b Run) int { return a.GetStartTime().AsTime().Compare(b.GetStartTime().AsTime()) })
	for runs := range slices.Chunk(all, runsAtATime) {
		inputs, err := s.InputsOf(ctx, runs)
		if err != nil {
			return err
		}
		var batch []catalog.Delivery
		for _, in := range inputs {
			if d, inline := in.Unpack(); inline {
				batch = append(batch, d)
			}
		}
		if err := do(batch); err != nil {
			return err
		}
	}
	return nil
}
