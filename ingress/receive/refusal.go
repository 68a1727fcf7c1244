package receive

import "fmt"

// Reason is the kind of a refusal, and a label of the rejections metric.
type Reason string

// The reasons for which this package refuses a request.
const (
	Malformed  Reason = "malformed"
	TooLarge   Reason = "too_large"
	Incomplete Reason = "incomplete"
	Overloaded Reason = "overloaded"
	Internal   Reason = "internal"
)

// Refusal is why a request gets 503.
type Refusal struct {
	Reason Reason
	Cause  string // sent to the sender, who may be anyone
	Err    error  // only logged, as it may name our hosts and paths
}

// OnRefusal is told of a refusal, with attributes for the log.
type OnRefusal func(refused *Refusal, attrs ...any)

// Refuse returns a refusal with a formatted cause.
func Refuse(reason Reason, format string, args ...any) *Refusal {
	return &Refusal{Reason: reason, Cause: fmt.Sprintf(format, args...)}
}

// WithErr sets r.Err and returns r.
func (r *Refusal) WithErr(err error) *Refusal {
	r.Err = err
	return r
}
