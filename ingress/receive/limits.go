package receive

import "time"

// The limits on headers. Lines are limited as well as bytes because a parsed
// header takes about 100 bytes of memory, however short it is.
const (
	MaxHeaderBytes = 8 << 10
	MaxHeaderLines = 100
)

const (
	writeTime = 5 * time.Second  // for the sender to read its answer
	stopTime  = 10 * time.Second // for requests in flight to finish at a stop
	// idleTime is longer than that of common proxies. The proxy then closes an idle
	// connection first, and never sends a delivery on one that we are closing.
	idleTime = 11 * time.Minute
)

// Limits says what senders may use.
type Limits struct {
	HeaderTime  time.Duration // to send the headers
	BodyTime    time.Duration // to send the body
	StallTime   time.Duration // between two pieces of a body
	AnswerTime  time.Duration // from a body's last byte to the answer
	LoadTime    time.Duration // the part of AnswerTime that a spooled body may wait for memory
	DiscardTime time.Duration // to finish sending a body that has been refused

	UnverifiedConns int   // connections that have not yet carried a verified request
	MaxSmallBody    int64 // the largest body that is read into memory; larger ones are spooled
	SmallBytes      int64 // memory for all small bodies
	SpoolBytes      int64 // disk for all spooled bodies
	LoadedBytes     int64 // memory for spooled bodies once they are verified
}
