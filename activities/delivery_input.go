package activities

import (
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/zeebo/xxh3"

	"joorsync/internal/catalog"
	"joorsync/internal/config"
)

// Delivery is a webhook as a workflow's input. Its body is in Body, so that the UI
// shows it, or in Bytes if it is not text. With neither, it is in the ledger or the inbox.
type Delivery struct {
	Account    string    `json:"account"`
	ID         string    `json:"delivery_id"`
	ReceivedAt time.Time `json:"received_at"`
	Body       string    `json:"body,omitempty"`
	Bytes      []byte    `json:"body_base64,omitzero"`

	// Checksum detects an edit made in the UI. 0.1.0's workflows have none.
	Checksum string `json:"checksum,omitempty"`
}

// UnmarshalJSON names a mistake in an input that a person typed. It allows unknown
// fields if the checksum is right, since a later version's ingress may add some.
func (in *Delivery) UnmarshalJSON(data []byte) error {
	type plain Delivery
	mistake := DecodeStrictly(data, (*plain)(in), "account, delivery_id, received_at, body, body_base64 and checksum")
	if mistake != nil && json.Unmarshal(data, (*plain)(in)) == nil && in.Checksum != "" && in.Check() == nil {
		return nil
	}
	return mistake
}

// Stored is the input for a delivery whose body PostgreSQL holds.
func Stored(account, id string, receivedAt time.Time, bodyHash int64) Delivery {
	in := Delivery{Account: account, ID: id, ReceivedAt: receivedAt.UTC()}
	in.Checksum = in.checksum(bodyHash)
	return in
}

func (in Delivery) checksum(bodyHash int64) string {
	return fmt.Sprintf("%016x", xxh3.HashString(fmt.Sprintln(in.Account, in.ID, in.ReceivedAt.UnixMicro(), bodyHash)))
}

// Covers reports whether d adds nothing to this delivery: it has the same body, and arrived no earlier.
func (in Delivery) Covers(d catalog.Delivery) bool {
	return in.Checksum == in.checksum(d.BodyHash()) && !d.ReceivedAt.Before(in.ReceivedAt)
}

// Inline is the input that carries a delivery's body.
func Inline(d catalog.Delivery) Delivery {
	in := Stored(d.Account, d.ID, d.ReceivedAt, d.BodyHash())
	if d.Unchecked {
		in.Checksum = ""
	}
	if len(d.Body) > 0 && utf8.Valid(d.Body) {
		in.Body = string(d.Body)
	} else {
		in.Bytes = append([]byte{}, d.Body...) // not nil, even for an empty body
	}
	return in
}

// Check refuses an input that someone typed into the UI wrongly.
func (in Delivery) Check() error {
	d, _ := in.Unpack()
	return in.check(d)
}

func (in Delivery) check(unpacked catalog.Delivery) error {
	const unusable = "the input has no usable %q: copy it whole from the first run"
	switch {
	case in.Account == "":
		return fmt.Errorf(unusable, "account")
	case in.ID == "" || in.ID != catalog.CleanID(in.ID):
		return fmt.Errorf(unusable, "delivery_id")
	case in.ReceivedAt.IsZero():
		return fmt.Errorf(unusable, "received_at")
	case unpacked.Body != nil && in.Checksum != "" && in.Checksum != in.checksum(unpacked.BodyHash()):
		return errors.New("the input has been edited, and only what JOOR signed is applied: " +
			"copy it from the first run, or start Reconcile for the product")
	}
	return config.CheckAccountName(in.Account)
}

// Unpack undoes Inline. It reports false if the body is stored elsewhere.
func (in Delivery) Unpack() (d catalog.Delivery, inline bool) {
	d = catalog.Delivery{Account: in.Account, ID: in.ID, ReceivedAt: catalog.Arrival(in.ReceivedAt), Body: in.Bytes, Unchecked: in.Checksum == ""}
	if in.Body != "" {
		d.Body = []byte(in.Body)
	}
	return d, d.Body != nil
}
