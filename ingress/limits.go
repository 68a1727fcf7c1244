package ingress

import (
	"time"

	"joorsync/ingress/receive"
	"joorsync/internal/catalog"
	"joorsync/internal/starter"
)

// maxStarts limits the Temporal starts in flight. More would only queue at the server.
const maxStarts = 16

// limits holds the limits that tests change.
type limits struct {
	receive.Limits

	slowStart  time.Duration // after this long in Temporal, the inbox is tried too
	slowPut    time.Duration // after this long in the inbox, Temporal is tried too
	burstHold  time.Duration // how long deliveries keep going to the inbox after a burst
	probeEvery time.Duration // between tries of a back end that has failed
}

var defaultLimits = limits{
	Limits: receive.Limits{
		HeaderTime:  4 * time.Second,
		BodyTime:    30 * time.Second,
		StallTime:   3500 * time.Millisecond,
		AnswerTime:  3500 * time.Millisecond, // we promise 4 s, and JOOR waits 5 s
		LoadTime:    1500 * time.Millisecond,
		DiscardTime: 2 * time.Second,

		UnverifiedConns: 1024,
		MaxSmallBody:    starter.MaxInlineBody,
		SmallBytes:      16 << 20,
		SpoolBytes:      512 << 20,
		LoadedBytes:     catalog.MaxBody, // the inbox makes two more copies of each
	},
	slowStart:  150 * time.Millisecond,
	slowPut:    time.Second,
	burstHold:  250 * time.Millisecond,
	probeEvery: 500 * time.Millisecond,
}
