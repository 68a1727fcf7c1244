package catalog

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/zeebo/xxh3"
)

// Limits on what the mirror takes.
const (
	MaxBody  = 32 << 20 // bytes in one delivery or export row
	MaxDepth = 64       // levels of JSON nesting
	MaxID    = 255      // bytes in an identifier
)

// Delivery is one verified webhook request.
type Delivery struct {
	Account    string
	ID         string    // passed through CleanID
	ReceivedAt time.Time // the arrival stamp, from Arrival
	Body       []byte    // exactly the bytes that were signed
	Unchecked  bool      // not known to come unaltered from the ingress: a person may have typed it
}

// Arrival turns a clock reading into an arrival stamp. A stamp has PostgreSQL's
// precision, so it is the same before and after it is stored.
func Arrival(t time.Time) time.Time { return t.UTC().Truncate(time.Microsecond) }

// BodyHash tells apart the bodies that come under one delivery ID.
func (d Delivery) BodyHash() int64 { return int64(xxh3.Hash(d.Body)) }

// DeliveryID finds the top-level delivery_id of a body, reading no further
// than it must. The rest of the body may be malformed. It unpacks only the
// first MiB of a compressed one, whose sender may not be verified yet.
func DeliveryID(body []byte) (id string, found bool) {
	body, _ = unpack(body, 1<<20)
	dec := jsontext.NewDecoder(bytes.NewBuffer(trimBOM(body)),
		jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if open, err := dec.ReadToken(); err != nil || open.Kind() != '{' {
		return "", false
	}
	for dec.PeekKind() == '"' {
		name, err := dec.ReadToken()
		if err != nil {
			break
		}
		if name.String() == "delivery_id" {
			value, err := dec.ReadToken()
			if err != nil || (value.Kind() != '"' && value.Kind() != '0') {
				break
			}
			return value.String(), value.String() != ""
		}
		if dec.SkipValue() != nil {
			break
		}
	}
	return "", false
}

// CleanID returns id if it is short, printable text, and otherwise a hash of it.
func CleanID(id string) string {
	if len(id) <= MaxID && utf8.ValidString(id) && !strings.ContainsFunc(id, unicode.IsControl) {
		return id
	}
	return HashID(id)
}

// HashID is the stand-in for an identifier that cannot be used as it is.
func HashID(id string) string {
	sum := sha256.Sum256([]byte(id))
	return "sha256-" + hex.EncodeToString(sum[:])
}
