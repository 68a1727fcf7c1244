package destination_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"joorsync/internal/destination"
	"joorsync/internal/redact"
)

var judgedAt = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)

func judge(t *testing.T, d *destination.Definition, method string, reply destination.Reply) destination.Verdict {
	request := destination.Request{Method: method, Path: "/p", Body: []byte(`{"sent":1}`)}
	return d.Judge(t.Context(), repriced("41", "42", "43"), request, reply, judgedAt)
}

func TestAStatusDecidesTheOutcome(t *testing.T) {
	t.Parallel()
	d := parse(t, "")
	for want, statuses := range map[destination.Outcome][]int{
		destination.Taken:  {200, 202, 204, 299},
		destination.Wait:   {0, 401, 403, 407, 408, 425, 429, 502, 503, 504},
		destination.Gone:   {410},
		destination.Failed: {101, 301, 304, 307, 400, 404, 409, 413, 422, 500, 501},
	} {
		for _, status := range statuses {
			require.Equal(t, want, judge(t, d, "POST", destination.Reply{Status: status}).Outcome, status)
		}
	}
	for status, want := range map[int]destination.Outcome{404: destination.Taken, 410: destination.Taken, 400: destination.Failed} {
		require.Equal(t, want, judge(t, d, "DELETE", destination.Reply{Status: status}).Outcome, status)
	}
	moved := destination.Reply{Status: 308, Header: http.Header{"Location": {"https://b.example/hook/0123456789abcdef?key=1"}}}
	require.Equal(t, "308 Permanent Redirect to https://b.example/hook/***: redirects are not followed", judge(t, d, "POST", moved).Reason)
	require.Equal(t, destination.Taken, judge(t, d, "POST", destination.Reply{Status: 200, Failure: "broke off"}).Outcome, "nothing needs the body")
}

func TestRetryAfterIsHeeded(t *testing.T) {
	t.Parallel()
	for value, want := range map[string]time.Duration{
		"120": 2 * time.Minute, "0.5": time.Second / 2, "99999999999999999999": 24 * time.Hour, "-1": 0, "NaN": 0, "soon": 0,
		"Mon, 04 Jan 2027 12:05:00 GMT": 5 * time.Minute, "Mon, 04 Jan 2027 11:00:00 GMT": 0,
	} {
		verdict := judge(t, parse(t, ""), "POST", destination.Reply{Status: 503, Header: http.Header{"Retry-After": {value}}})
		require.Equal(t, destination.Verdict{Outcome: destination.Wait, RetryAfter: want, Reason: "503 Service Unavailable"}, verdict, value)
	}
	slowClock := http.Header{"Retry-After": {"Mon, 04 Jan 2027 11:01:00 GMT"}, "Date": {"Mon, 04 Jan 2027 11:00:00 GMT"}}
	require.Equal(t, time.Minute, judge(t, parse(t, ""), "POST", destination.Reply{Status: 429, Header: slowClock}).RetryAfter)
}

func TestErrorsReadsAReply(t *testing.T) {
	t.Parallel()
	type verdict = destination.Verdict
	const taken, wait, failed = destination.Taken, destination.Wait, destination.Failed
	for _, c := range []struct {
		source string
		status int
		body   string
		want   verdict
	}{
		{`empty`, 200, "", verdict{Outcome: taken, Reason: "200 OK"}},
		{`empty`, 409, "", verdict{Outcome: failed, Reason: "409 Conflict"}},
		{`{taken: true}`, 409, "", verdict{Outcome: taken, Reason: "409 Conflict"}},
		{`{taken: true}`, 503, "", verdict{Outcome: wait, Reason: "503 Service Unavailable"}},
		{`{refuse: "no", index: 0}`, 422, "", verdict{Outcome: failed, Reason: "422 Unprocessable Entity"}},
		{`{refuse: .text}`, 200, "not\nJSON", verdict{Outcome: failed, Reason: "errors says refused: not JSON"}},
		{`{refuse: "no", index: 0}, {wait: .body.code, seconds: 3}`, 200, `{"code":"THROTTLED"}`,
			verdict{Outcome: wait, RetryAfter: 3 * time.Second, Reason: "errors says wait: THROTTLED"}},
		{`{wait: [.status, .headers["x-left"], .request.method, .request.path, .request.body.sent, .changes[2].data.product_id]}`, 400, "",
			verdict{Outcome: wait, Reason: `errors says wait: [400,"0","POST","/p",1,"43"]`}},
		{`(.lines[] | {refuse: .why, product_id: .id}), {refuse: true, index: 0}`, 200, "{\"id\":42,\"why\":\"a\"}\r\n\n{\"id\":\"42\",\"why\":\"b\"}",
			verdict{Outcome: taken, Refused: map[int]string{0: "no reason given", 1: "a; b"}, Reason: "200 OK, and errors says 2 of 3 refused"}},
	} {
		reply := destination.Reply{Status: c.status, Header: http.Header{"X-Left": {"0"}}, Body: []byte(c.body)}
		require.Equal(t, c.want, judge(t, program(t, "errors", c.source), "POST", reply), c.source)
	}
}

func TestAReplyIsNotTakenIfErrorsCannotJudgeIt(t *testing.T) {
	t.Parallel()
	ok := destination.Reply{Status: 200, Body: []byte(`{}`)}
	for _, source := range []string{
		`.body.errors[]`, `true`, `{}`, `{refuse: .body.why}`, `{refuse: "a", index: 3}`, `{refuse: "a", index: 0.5}`, `{refuse: "a", index: null}`,
		`{refuse: "a", product_id: "44"}`, `{refuse: "a", indx: 0}`, `{wait: false}`, `{wait: "a", seconds: "1"}`, `{taken: true, refuse: "a"}`,
	} {
		verdict := judge(t, program(t, "errors", source), "POST", ok)
		require.Equal(t, destination.Failed, verdict.Outcome, source)
		require.Contains(t, verdict.Reason, "200 OK, and errors failed: ")
	}
	d := program(t, "errors", "empty")
	require.Equal(t, destination.Taken, judge(t, d, "POST", ok).Outcome)
	require.Equal(t, destination.Wait, judge(t, d, "POST", destination.Reply{Status: 200, Failure: "broke off"}).Outcome)
	require.Equal(t, destination.Failed, judge(t, d, "POST", destination.Reply{Status: 200, TooLong: true}).Outcome)
	stopped, cancel := context.WithCancel(t.Context())
	cancel()
	require.Equal(t, destination.Wait, d.Judge(stopped, nil, destination.Request{}, ok, judgedAt).Outcome)
}

func TestErrorsSeesASecretAndShowsNone(t *testing.T) {
	t.Parallel()
	const secret = "0123456789abcdefghijklmnopqrstuvwxyz0123456789"
	reply := destination.Reply{Status: 200, Body: []byte(`{"echo":"` + secret + `"}`), Redact: redact.Secrets([]string{secret})}
	verdict := judge(t, program(t, "errors", `{refuse: "\(.body.echo | ., length)", index: 1}`), "POST", reply)
	require.Equal(t, map[int]string{1: "[redacted]; 46"}, verdict.Refused)
	for _, source := range []string{`.body.echo[]`, `.body + 1`, `.text | tonumber`, `error(.body)`, `{(.body.echo): 1}`, `{wait: .text}`} {
		verdict := judge(t, program(t, "errors", source), "POST", reply)
		require.NotEqual(t, destination.Taken, verdict.Outcome)
		require.NotContains(t, verdict.Reason, secret[:6], source)
	}
}

func TestAReplyFitsInPostgreSQL(t *testing.T) {
	t.Parallel()
	require.Equal(t, "no answer", destination.Reply{Failure: "no answer"}.String())
	require.Equal(t, "422 Unprocessable Entity\na\n\ufffdb\ufffd", destination.Reply{Status: 422, Body: []byte("a\n\x00b\xff")}.String())

	secret := strings.Repeat("s3cret", 99)
	for _, body := range []string{strings.Repeat("é", 40_000), strings.Repeat("\x00", 30_000), strings.Repeat(secret, 999)} {
		text := destination.Reply{Status: 400, Body: []byte(body), Redact: redact.Secrets([]string{secret})}.String()
		require.LessOrEqual(t, len(text), 64<<10)
		require.True(t, utf8.ValidString(text))
		require.True(t, strings.HasSuffix(text, "[cut: the reply is longer]"))
		require.NotContains(t, text, "s3cret")
	}
}
