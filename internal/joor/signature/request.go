package signature

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/textproto"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxRequestFile bounds a saved request, which Detect hashes many times over.
const maxRequestFile = 4 << 20

// Request is a saved HTTP request.
type Request struct {
	Header http.Header
	// Bodies holds the body as saved, and its possible forms before an editor added a final
	// newline or changed the line endings.
	Bodies [][]byte
}

var requestLine = regexp.MustCompile(`^[A-Z]+ \S+ HTTP/\S+\s*?\n`)

// ReadRequest reads a request line (which may be left out), headers, an empty
// line and a body, with CRLF or LF line endings.
func ReadRequest(r io.Reader) (Request, error) {
	raw, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxRequestFile+1))
	if err != nil {
		return Request{}, err
	}
	if len(raw) > maxRequestFile {
		return Request{}, fmt.Errorf("over the limit of %d MiB: save a smaller request", maxRequestFile>>20)
	}
	raw = bytes.TrimLeft(raw, " \t\r\n")
	text := bufio.NewReader(bytes.NewReader(raw[len(requestLine.Find(raw)):]))
	// The library's error would quote a line, and this may be a file of secrets.
	header, err := textproto.NewReader(text).ReadMIMEHeader()
	if err != nil {
		return Request{}, errors.New("not an HTTP request: it must hold the headers, an empty line and the body")
	}
	rest, err := io.ReadAll(text)
	return Request{Header: http.Header(header), Bodies: bodyVariants(http.Header(header), rest)}, err
}

func bodyVariants(h http.Header, saved []byte) [][]byte {
	lf := bytes.ReplaceAll(saved, []byte("\r\n"), []byte("\n"))
	crlf := bytes.ReplaceAll(lf, []byte("\n"), []byte("\r\n"))
	length, lengthErr := strconv.ParseUint(h.Get("Content-Length"), 10, 31)

	var variants [][]byte
	add := func(body []byte) {
		if !slices.ContainsFunc(variants, func(b []byte) bool { return bytes.Equal(b, body) }) {
			variants = append(variants, body)
		}
	}
	for _, body := range [][]byte{saved, lf, crlf} {
		if strings.EqualFold(h.Get("Transfer-Encoding"), "chunked") {
			if joined, err := io.ReadAll(httputil.NewChunkedReader(bytes.NewReader(body))); err == nil {
				add(joined)
			}
		}
		add(body)
		if lengthErr == nil && int(length) < len(body) {
			add(body[:length])
		}
		trimmed := bytes.TrimRight(body, " \t\r\n")
		add(trimmed)
		add(slices.Concat(trimmed, []byte("\n")))
	}
	return variants
}
