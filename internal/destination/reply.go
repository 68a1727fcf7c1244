package destination

import (
	"net/http"
	"strconv"
	"strings"

	"joorsync/internal/redact"
)

const (
	mostReplyBytes  = 64 << 10
	mostReasonBytes = 300
)

// Reply is what came of a request.
//
// Header and Body are as they arrived, for Judge, and may echo a secret. Show or store only String.
type Reply struct {
	Status  int         // 0 if there was no answer
	Header  http.Header `json:"-"`
	Body    []byte      `json:"-"`
	Failure string      // why there was no answer or no login; with a Status, why the body broke off
	TooLong bool        // Body is only the beginning

	// Redact removes the destination's secrets from text. It may be nil.
	Redact func(string) string `json:"-"`
}

// String returns the status line and the body, or else the failure. It has no secrets, is valid
// UTF-8 without NUL, and is at most 64 KiB long.
func (r Reply) String() string {
	if r.Status == 0 {
		return r.line(r.Failure)
	}
	text := r.statusLine()
	if r.Failure != "" {
		text += " (" + r.line(r.Failure) + ")"
	}
	// A secret that is cut in two is no longer found. So redact more than is shown, and drop the end.
	const longestSecret = 8 << 10
	head := r.Body[:min(len(r.Body), 2*mostReplyBytes)]
	body := r.redact(string(head))
	cut := r.TooLong || len(head) < len(r.Body)
	if cut || r.Failure != "" {
		body = body[:max(0, len(body)-longestSecret)]
	}
	if body != "" {
		text += "\n" + strings.ToValidUTF8(strings.ReplaceAll(body, "\x00", "\ufffd"), "\ufffd")
	}
	if cut || len(text) > mostReplyBytes {
		const note = "\n[cut: the reply is longer]"
		text = strings.ToValidUTF8(text[:min(len(text), mostReplyBytes-len(note))], "") + note
	}
	return text
}

// statusLine has the standard words for the status, since the receiver's own could be anything.
func (r Reply) statusLine() string {
	return strings.TrimSpace(strconv.Itoa(r.Status) + " " + http.StatusText(r.Status))
}

func (r Reply) redact(text string) string {
	if r.Redact == nil {
		return text
	}
	return r.Redact(text)
}

// line makes a short line without secrets of text that may come from the receiver.
func (r Reply) line(text string) string {
	return redact.Line(r.redact(text[:min(len(text), mostReplyBytes)]), mostReasonBytes)
}
