package catalog

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"
)

// isGzip goes by the first bytes, since a body is kept as it was signed, without
// its headers. No JSON starts with these bytes.
func isGzip(body []byte) bool { return bytes.HasPrefix(body, []byte{0x1f, 0x8b}) }

// Size is how many bytes a body takes once it is unpacked, as its gzip trailer claims.
func Size(body []byte) int {
	if !isGzip(body) || len(body) < 4 {
		return len(body)
	}
	claimed := binary.LittleEndian.Uint32(body[len(body)-4:])
	return max(len(body), int(min(claimed, MaxBody)))
}

// unpack returns the JSON of a body. After an error it returns what it has read, up to limit bytes.
func unpack(body []byte, limit int) ([]byte, error) {
	if !isGzip(body) {
		return body, nil
	}
	var unpacked []byte
	reader, err := gzip.NewReader(bytes.NewReader(body))
	if err == nil {
		unpacked, err = io.ReadAll(io.LimitReader(reader, int64(limit)+1))
	}
	switch {
	case err != nil:
		return unpacked, fmt.Errorf("compressed with gzip, and damaged: %w", err)
	case len(unpacked) > limit:
		return unpacked, fmt.Errorf("over the limit of %d MiB once it is unpacked", limit>>20)
	}
	return unpacked, nil
}
