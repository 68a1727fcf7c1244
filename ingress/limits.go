package ingress

import (
	"time"

	"joorsync/internal/catalog"
)

const (
	// maxStarts caps the Temporal starts in flight. More would only queue at the server.
	maxStarts = 16
	// Parsed headers take about 100 bytes a line, however short the line.
	maxHeaderBytes = 8 << 10
	maxHeaderLines = 100

	writeTime = 5 * time.Second  // for the sender to take its answer
	stopTime  = 10 * time.Second // for requests in flight at a stop
	// idleTime outlasts the idle time of common proxies, so that they close
	// first and never send a delivery into a closing connection.
	idleTime = 11 * time.Minute
)

// limits holds the bounds that tests change.
type limits struct {
	headerTime time.Duration // to send the headers
	bodyTime   time.Duration // to send the body
	stallTime  time.Duration // between two pieces of a body
	answerTime time.Duration // from a body's last byte to the answer
	loadWait   time.Duration // of answerTime, for room to load a spooled body
	lingerTime time.Duration // to finish sending a body that has been refused

	startPatience time.Duration // before a slow start is hedged into the inbox
	inboxPatience time.Duration // before a slow Put is hedged into Temporal
	burstHold     time.Duration // how long a burst counts as going on after its last sign
	probeEvery    time.Duration // between tries of a back end that has failed

	strangers   int   // connections that have not yet carried a signed request
	bufferBytes int64 // memory for small bodies
	spoolBytes  int64 // disk for the other bodies
	loadedBytes int64 // memory for spooled bodies once verified; the inbox copies each twice more
}

var defaultLimits = limits{
	headerTime: 4 * time.Second,
	bodyTime:   30 * time.Second,
	stallTime:  3500 * time.Millisecond,
	answerTime: 3500 * time.Millisecond, // we promise 4 s, and JOOR waits 5 s
	loadWait:   1500 * time.Millisecond,
	lingerTime: 2 * time.Second,

	startPatience: 150 * time.Millisecond,
	inboxPatience: time.Second,
	burstHold:     250 * time.Millisecond,
	probeEvery:    500 * time.Millisecond,

	strangers:   1024,
	bufferBytes: 16 << 20,
	spoolBytes:  512 << 20,
	loadedBytes: catalog.MaxBody,
}
