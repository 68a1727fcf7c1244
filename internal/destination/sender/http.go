package sender

import (
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"joorsync/internal/destination"
)

// How much of a reply is read.
const (
	mostBody          = 1 << 20
	mostBodyForErrors = 16 << 20
	mostHeaderBytes   = 256 << 10
)

// newTransport returns one that sends a request again only if the receiver cannot have acted on it.
// Go goes further for GET, which a mapping cannot use, and for an Idempotency-Key: see headers.
func newTransport(d *destination.Definition) *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: d.Timeout}).DialContext, // Go goes on dialling after the request has given up
		TLSHandshakeTimeout: d.Timeout,
		MaxIdleConnsPerHost: d.Concurrency,
		// Many servers close an idle connection after 5 s, and a request that meets that gets no answer.
		IdleConnTimeout:        4 * time.Second,
		WriteBufferSize:        32 << 10, // most requests then take one write
		MaxResponseHeaderBytes: mostHeaderBytes,
		DisableCompression:     true,
		// HTTP/2 would keep using a dead connection after its requests time out.
		HTTP2:             &http.HTTP2Config{SendPingTimeout: 15 * time.Second},
		ForceAttemptHTTP2: true,
	}
}

// These are shared by all requests, and never changed.
var (
	userAgent = []string{"joorsync"}
	jsonType  = []string{"application/json"}
)

// headers returns all of a request's headers but those that Go adds.
func (s *Sender) headers(id string, r destination.Request, now time.Time, credential, signature string) http.Header {
	values := []string{id, strconv.FormatInt(now.Unix(), 10), signature, credential}
	header := http.Header{"User-Agent": userAgent}
	if len(r.Body) > 0 {
		header["Content-Type"] = jsonType
	}
	for name, value := range r.Header {
		if strings.HasSuffix(name, "Idempotency-Key") {
			// Go would repeat this request when its answer is lost, and we must know of every lost answer.
			// It does not look for the name in lower case.
			name = strings.ToLower(name)
		}
		header[name] = []string{value}
	}
	header["Webhook-Id"], header["Webhook-Timestamp"], header["Webhook-Signature"] = values[0:1], values[1:2], values[2:3]
	if s.login.header != "" {
		header[s.login.header] = values[3:4]
	}
	return header
}

// read takes a body to its end, which lets the connection be used again.
func (s *Sender) read(response *http.Response) destination.Reply {
	reply := destination.Reply{Status: response.StatusCode, Header: response.Header}
	if response.ContentLength == 0 || response.StatusCode == http.StatusSwitchingProtocols { // whose body ignores the timeout
		return reply
	}
	most := mostBody
	if s.definition.HasErrors() {
		most = mostBodyForErrors
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(most)+1))
	if err != nil {
		reply.Failure = "the reply broke off: " + s.explain(err)
	}
	reply.Body, reply.TooLong = body[:min(len(body), most)], len(body) > most
	return reply
}
