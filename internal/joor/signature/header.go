package signature

import (
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"strconv"
	"strings"
	"time"
)

type digest = [sha256.Size]byte

// headerItems yields the items of a header that may be a list, as in "t=1,v1=ab",
// "ts=1;h1=ab" or "v1,qw== v1,zQ==".
func headerItems(values []string) iter.Seq[string] {
	isSeparator := func(r rune) bool { return r == ',' || r == ';' || r == ' ' || r == '\t' }
	return strings.FieldsFuncSeq(strings.Join(values, ","), isSeparator)
}

// digests returns every digest in a header. Labels such as "v1=" are ignored, which is safe
// because a digest is only accepted if it equals ours.
func digests(values []string) []digest {
	var found []digest
	for item := range headerItems(values) {
		d, ok := decodeDigest(item)
		if !ok {
			_, unlabelled, _ := strings.Cut(item, "=")
			d, ok = decodeDigest(unlabelled)
		}
		if ok {
			found = append(found, d)
		}
	}
	return found
}

// decodeDigest reads hex in either case and base64 in either alphabet, padded or not.
func decodeDigest(text string) (d digest, ok bool) {
	if len(text) == hex.EncodedLen(len(d)) {
		_, err := hex.Decode(d[:], []byte(text))
		return d, err == nil
	}
	text = strings.TrimSuffix(text, "=")
	encoding := base64Alphabet(text)
	if len(text) != encoding.EncodedLen(len(d)) {
		return d, false
	}
	n, err := encoding.Decode(d[:], []byte(text))
	return d, err == nil && n == len(d)
}

// labelledTimestamp returns the timestamp that shares a header with the signature.
func labelledTimestamp(values []string) string {
	for item := range headerItems(values) {
		if label, value, _ := strings.Cut(item, "="); label == "t" || label == "ts" {
			return value
		}
	}
	return ""
}

// minUnixMillis is the lowest timestamp that is read as milliseconds. As seconds it would be in
// the year 5138, and as milliseconds it is in 1973.
const minUnixMillis = 100_000_000_000

// parseTimestamp reads Unix seconds, Unix milliseconds or RFC 3339.
func parseTimestamp(text string) (time.Time, bool) {
	if n, err := strconv.ParseUint(text, 10, 48); err == nil {
		if n >= minUnixMillis {
			return time.UnixMilli(int64(n)), true
		}
		return time.Unix(int64(n), 0), true
	}
	t, err := time.Parse(time.RFC3339, text)
	return t, err == nil
}
