package destination

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"joorsync/internal/destination/jq"
)

// findings is all that the errors program said of one reply.
type findings struct {
	wait, refuseAll string // the reasons
	retryAfter      time.Duration
	refused         map[int]string
	taken           bool
}

// cutValue matches a value that one of jq's errors quotes only in part. A secret in it would not be found.
var cutValue = regexp.MustCompile(`(?s)["\[{].* \.\.\.["\]}]`)

// judgeByErrors judges a reply whose status alone does not settle it.
func (d *Definition) judgeByErrors(ctx context.Context, changes []Change, request Request, reply Reply) Verdict {
	status := reply.statusLine()
	if reply.Failure != "" {
		return Verdict{Outcome: Wait, Reason: status + ", but " + reply.line(reply.Failure)}
	}
	if reply.TooLong {
		return Verdict{Outcome: Failed, Reason: status + ", but the reply is too long for errors to read"}
	}
	found, err := d.runErrors(ctx, changes, request, reply)
	switch {
	case err != nil && ctx.Err() != nil:
		return Verdict{Outcome: Wait, Reason: status + ", but errors was interrupted"}
	case err != nil:
		return Verdict{Outcome: Failed, Reason: status + ", and errors failed: " + reply.line(cutValue.ReplaceAllString(err.Error(), "…"))}
	case found.wait != "":
		return Verdict{Outcome: Wait, RetryAfter: found.retryAfter, Reason: "errors says wait: " + reply.line(found.wait)}
	case found.refuseAll != "":
		return Verdict{Outcome: Failed, Reason: "errors says refused: " + reply.line(found.refuseAll)}
	case reply.Status/100 != 2 && !found.taken:
		return Verdict{Outcome: Failed, Reason: status}
	}
	for index, reason := range found.refused {
		found.refused[index] = reply.line(reason)
	}
	if len(found.refused) > 0 {
		status += fmt.Sprintf(", and errors says %d of %d refused", len(found.refused), len(changes))
	}
	return Verdict{Outcome: Taken, Refused: found.refused, Reason: status}
}

func (d *Definition) runErrors(ctx context.Context, changes []Change, request Request, reply Reply) (found findings, _ error) {
	text := listJSON(changes)
	list, err := jq.Decode(text)
	if err != nil {
		return found, err
	}
	sent := bodyInput(request.Body)
	sent["method"], sent["path"] = request.Method, request.Path
	headers := map[string]any{}
	for name, values := range reply.Header {
		headers[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	input := bodyInput(reply.Body)
	input["status"], input["headers"], input["changes"], input["request"] = reply.Status, headers, list, sent
	outputs, err := d.errors.Run(ctx, input, len(text)+len(request.Body)+len(reply.Body))
	if err != nil {
		return found, err
	}
	for _, output := range outputs {
		if err := found.add(output, changes); err != nil {
			return found, err
		}
	}
	return found, nil
}

// bodyInput gives a body as text, as JSON and as lines of JSON. A form that it does not have is null.
func bodyInput(body []byte) map[string]any {
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	input := map[string]any{"text": strings.ToValidUTF8(string(body), "\ufffd"), "body": nil, "lines": nil}
	if value, err := jq.Decode(body); err == nil {
		input["body"], input["lines"] = value, []any{value}
		return input
	}
	lines := []any{}
	for line := range bytes.Lines(body) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		value, err := jq.Decode(line)
		if err != nil {
			return input
		}
		lines = append(lines, value)
	}
	input["lines"] = lines
	return input
}

// add takes one output of errors.
func (f *findings) add(output any, changes []Change) error {
	fields, err := outputObject(output, "wait", "seconds", "refuse", "index", "product_id", "taken")
	if err != nil {
		return err
	}
	seconds, hasSeconds := jq.Number(fields["seconds"])
	switch alone := len(fields) == 1; {
	case fields["taken"] == true && alone:
		f.taken = true
	case isReason(fields["wait"]) && (alone || len(fields) == 2 && hasSeconds):
		f.wait, f.retryAfter = cmp.Or(f.wait, reasonOf(fields["wait"])), max(f.retryAfter, waitOf(seconds))
	case isReason(fields["refuse"]) && alone:
		f.refuseAll = cmp.Or(f.refuseAll, reasonOf(fields["refuse"]))
	case isReason(fields["refuse"]) && len(fields) == 2 && (fields["index"] != nil || fields["product_id"] != nil):
		return f.refuse(fields, changes)
	default:
		return errors.New("an output must be {wait: REASON}, perhaps with seconds; {refuse: REASON}, perhaps with index or product_id; or {taken: true}")
	}
	return nil
}

// refuse notes every change that an output names.
func (f *findings) refuse(fields map[string]any, changes []Change) error {
	index, byIndex := jq.Number(fields["index"])
	id, byID := jq.Text(fields["product_id"])
	if f.refused == nil {
		f.refused = map[int]string{}
	}
	named := false
	for i := range changes {
		if byIndex && index == float64(i) || byID && id == changes[i].ID {
			f.refused[i], named = strings.TrimPrefix(f.refused[i]+"; "+reasonOf(fields["refuse"]), "; "), true
		}
	}
	if !named {
		return errors.New("it refuses a change that was not sent: index is a number from 0, and product_id is JOOR's")
	}
	return nil
}

func isReason(value any) bool { return value != nil && value != false }

func reasonOf(value any) string {
	if value == true || value == "" {
		return "no reason given"
	}
	if text, ok := value.(string); ok {
		return text
	}
	return string(jq.Encode(value))
}
