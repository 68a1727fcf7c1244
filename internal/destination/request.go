package destination

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"joorsync/internal/destination/jq"
)

// mostRequests is how many requests one run of a mapping may give.
const mostRequests = 5000

// Request is one call to a destination, without its address, credentials or signature.
type Request struct {
	Method string
	Path   string            // the escaped path and query to add to the URL; "" for none
	Header map[string]string // by canonical name. Without a Content-Type, a body is application/json
	Body   []byte
}

// Requests returns what to send for at most d.Batch changes, in the order in which to send it.
// If there is nothing to send, the changes count as taken.
func (d *Definition) Requests(ctx context.Context, changes []Change) ([]Request, error) {
	if len(changes) == 0 {
		return nil, nil
	}
	if len(changes) > d.Batch {
		return nil, fmt.Errorf("request: %d changes do not fit in a batch of %d", len(changes), d.Batch)
	}
	var text []byte
	if d.batched {
		text = listJSON(changes)
	} else {
		text = changes[0].JSON()
	}
	if d.request == nil {
		return []Request{{Method: http.MethodPost, Body: text}}, nil
	}
	requests, err := d.mapped(ctx, text)
	if err != nil {
		return nil, programError("request", err)
	}
	return requests, nil
}

func listJSON(changes []Change) []byte {
	out := []byte{'['}
	for _, change := range changes {
		out = append(appendComma(out), change.JSON()...)
	}
	return append(out, ']')
}

func (d *Definition) mapped(ctx context.Context, text []byte) (requests []Request, _ error) {
	input, err := jq.Decode(text)
	if err != nil {
		return nil, err
	}
	outputs, err := d.request.Run(ctx, input, len(text))
	if err != nil {
		return nil, err
	}
	if len(outputs) > mostRequests {
		return nil, fmt.Errorf("it gave over %d requests", mostRequests)
	}
	for _, output := range outputs {
		fields, err := outputObject(output, "method", "path", "trailing_slash", "query", "headers", "body", "lines")
		if err != nil {
			return nil, err
		}
		request, err := d.requestOf(fields)
		if err != nil {
			return nil, err
		}
		requests = append(requests, request)
	}
	return requests, nil
}

func (d *Definition) requestOf(fields map[string]any) (r Request, err error) {
	if r.Method, err = methodOf(fields["method"]); err != nil {
		return r, err
	}
	if r.Path, err = d.targetOf(fields); err != nil {
		return r, err
	}
	if r.Header, err = d.headersOf(fields["headers"]); err != nil {
		return r, err
	}
	body, lines := fields["body"], fields["lines"]
	entries, isList := lines.([]any)
	switch {
	case body != nil && lines != nil:
		return r, errors.New("it gave both body and lines")
	case body != nil:
		r.Body = jq.Encode(body)
	case lines != nil && !isList:
		return r, fmt.Errorf("lines must be a list, and is %s", jq.Kind(lines))
	case lines != nil:
		for _, entry := range entries {
			r.Body = append(append(r.Body, jq.Encode(entry)...), '\n')
		}
		r.Header["Content-Type"] = cmp.Or(r.Header["Content-Type"], "application/x-ndjson")
	}
	return r, nil
}

func methodOf(value any) (string, error) {
	if value == nil {
		return http.MethodPost, nil
	}
	text, _ := value.(string)
	switch method := strings.ToUpper(text); method {
	case http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete:
		return method, nil
	}
	return "", errors.New("method must be POST, PUT, PATCH or DELETE")
}

// ID returns the request's webhook-id. It is the same on a retry, and never stands for other content.
// nonce is the destination's own, and index is the request's place among those of the changes.
func (r Request) ID(nonce string, changes []Change, index int) string {
	// Each text and list comes after its length, so that no two requests give the same bytes.
	head := make([]byte, 0, 256)
	number := func(n int64) { head = binary.AppendVarint(head, n) }
	texts := func(texts ...string) {
		for _, text := range texts {
			number(int64(len(text)))
			head = append(head, text...)
		}
	}
	texts(nonce, r.Method, r.Path)
	number(int64(index))
	number(int64(len(changes)))
	for i := range changes {
		texts(changes[i].Account, changes[i].ID)
		number(changes[i].Seq)
	}
	number(int64(len(r.Header)))
	for _, name := range slices.Sorted(maps.Keys(r.Header)) {
		texts(name, r.Header[name])
	}
	body := xxh3.Hash128(r.Body).Bytes() // it only has to tell apart the bodies of the same changes
	sum := sha256.Sum256(append(head, body[:]...))
	return "msg_" + hex.EncodeToString(sum[:16])
}
