package ingress

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"

	"joorsync/internal/logs"
)

const (
	maxCaptures    = 5
	maxCaptureBody = 1 << 20
)

// capture saves requests whose signature could not be verified, for joorsync
// signature detect. The files are its only state: their number is bounded
// across restarts, and deleting one makes room for the next request.
type capture struct {
	slots []string // none if capturing is off
	log   *logs.Throttled
}

func newCapture(dir string, log *slog.Logger) (capture, error) {
	c := capture{log: throttled(log)}
	if dir == "" {
		return c, nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return c, fmt.Errorf("JOORSYNC_CAPTURE_DIR: %w", err)
	}
	for n := range maxCaptures {
		c.slots = append(c.slots, filepath.Join(dir, fmt.Sprintf("rejected-%d.http", n+1)))
	}
	return c, nil
}

// wants reports whether a body of this length would be saved now.
func (c capture) wants(length int64) bool {
	if length > maxCaptureBody {
		return false
	}
	for _, slot := range c.slots {
		if _, err := os.Lstat(slot); err != nil {
			return true
		}
	}
	return false
}

func (c capture) save(r *http.Request, body *body) {
	if body.size() > maxCaptureBody {
		return
	}
	for _, slot := range c.slots {
		err := writeRequest(slot, r, body)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			c.log.Warn("cannot save a rejected request: check JOORSYNC_CAPTURE_DIR", "error", err)
		} else {
			c.log.Warn("saved a rejected request for joorsync signature detect", "file", slot)
		}
		return
	}
}

// writeRequest creates a private file. It leaves out the query, which may hold
// a token, and gives a chunked body as plain bytes.
func writeRequest(name string, r *http.Request, body *body) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600) //nolint:gosec // the operator names the directory, and we the file
	if err != nil {
		return err
	}
	w := bufio.NewWriter(file) // keeps its first error for Flush
	_, _ = fmt.Fprintf(w, "POST %s HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n", r.URL.EscapedPath(), r.Host, body.size())
	_ = r.Header.WriteSubset(w, map[string]bool{"Content-Length": true})
	_, _ = w.WriteString("\r\n")
	if err := errors.Join(body.CopyTo(w), w.Flush(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(name))
	}
	return nil
}
