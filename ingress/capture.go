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
	"slices"

	"joorsync/ingress/receive"
	"joorsync/internal/logs"
)

const (
	maxCaptures    = 5
	maxCaptureBody = 1 << 20
)

// capture saves requests whose signature could not be verified, for joorsync
// signature detect. It writes to a fixed list of file names, so the limit holds
// across restarts, and deleting a file makes room for the next request.
type capture struct {
	files []string // none if capturing is off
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
		c.files = append(c.files, filepath.Join(dir, fmt.Sprintf("rejected-%d.http", n+1)))
	}
	return c, nil
}

// wouldSave reports whether a body of this length would be saved now.
func (c capture) wouldSave(length int64) bool {
	return length <= maxCaptureBody && slices.ContainsFunc(c.files, func(name string) bool {
		_, err := os.Lstat(name)
		return err != nil
	})
}

func (c capture) save(r *http.Request, body *receive.Body) {
	if body.Size() > maxCaptureBody {
		return
	}
	for _, name := range c.files {
		err := writeRequest(name, r, body)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			c.log.Warn("cannot save a rejected request: check JOORSYNC_CAPTURE_DIR", "error", err)
		} else {
			c.log.Warn("saved a rejected request for joorsync signature detect", "file", name)
		}
		return
	}
}

// writeRequest saves a request in a new file that only this user can read. It
// leaves out the query, which may hold a token, and writes a chunked body unchunked.
func writeRequest(name string, r *http.Request, body *receive.Body) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600) //nolint:gosec // no part of the name comes from the request
	if err != nil {
		return err
	}
	w := bufio.NewWriter(file) // keeps its first error for Flush
	_, _ = fmt.Fprintf(w, "POST %s HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n", r.URL.EscapedPath(), r.Host, body.Size())
	_ = r.Header.WriteSubset(w, map[string]bool{"Content-Length": true})
	_, _ = w.WriteString("\r\n")
	if err := errors.Join(body.CopyTo(w), w.Flush(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(name))
	}
	return nil
}
