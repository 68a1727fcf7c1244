package metrics

import "joorsync/internal/inspect"

var (
	destinationState    = describe("destination_state", "1 for the destination's state, and 0 for the others.", "destination", "state")
	destinationLag      = describe("destination_lag_seconds", "How long the first of the waiting products has waited; 0 if none waits.", "destination")
	destinationWaiting  = describe("destination_waiting_products", "Products that wait to be sent, but for those set aside.", "destination")
	destinationHeld     = describe("destination_held_products", "Products that the destination has acknowledged, and no delete since.", "destination")
	destinationWanted   = describe("destination_wanted_products", "Products that it should hold. Absent with start: now.", "destination")
	destinationSetAside = describe("destination_set_aside_products", "Products that it refuses, or on which its definition fails.", "destination")
	destinationTaken    = describe("destination_last_taken_timestamp_seconds", "When anything last went through.", "destination")
)

func (out gauges) destination(d inspect.Destination) {
	for _, state := range inspect.DestinationStates {
		out.flag(destinationState, d.State == state, d.Name, string(state))
	}
	out.set(destinationLag, d.LagSeconds, d.Name)
	out.set(destinationWaiting, float64(d.Waiting), d.Name)
	out.set(destinationHeld, float64(d.Holds), d.Name)
	out.set(destinationSetAside, float64(d.SetAside), d.Name)
	if d.ShouldHold != nil {
		out.set(destinationWanted, float64(*d.ShouldHold), d.Name)
	}
	if !d.TakenAt.IsZero() {
		out.time(destinationTaken, &d.TakenAt, d.Name)
	}
}
