package receive

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"joorsync/internal/catalog"
)

// ReadBody reads a request's body to its end. The caller must Release it.
//
// A small body is read into memory if there is some left. Any other is spooled
// to a temporary file, so a request is not refused when the memory is used up.
func (s *Server) ReadBody(w http.ResponseWriter, r *http.Request) (*Body, *Refusal) {
	if r.ContentLength > catalog.MaxBody {
		return nil, bodyTooLarge()
	}
	src := &timedReader{
		body:  http.MaxBytesReader(nil, r.Body, catalog.MaxBody),
		conn:  http.NewResponseController(w),
		stall: s.limits.StallTime,
		end:   time.Now().Add(s.limits.BodyTime),
	}
	b := &Body{server: s}
	err := b.fill(src, r.ContentLength)
	if err == nil {
		b.Completed = time.Now()
		return b, nil
	}
	b.Release()
	_, tooLarge := errors.AsType[*http.MaxBytesError](src.err)
	switch {
	case tooLarge:
		return nil, bodyTooLarge()
	case errors.Is(src.err, os.ErrDeadlineExceeded):
		return nil, Refuse(Incomplete, "the body came too slowly: the limits are %s in all and %s of silence", s.limits.BodyTime, s.limits.StallTime)
	case src.err != nil:
		return nil, Refuse(Incomplete, "the body broke off").WithErr(src.err)
	default:
		return nil, b.RefusalFor(err)
	}
}

func bodyTooLarge() *Refusal {
	return Refuse(TooLarge, "the body is over the limit of %d MiB", catalog.MaxBody>>20)
}

// DiscardBody sends the answer that has been written, and then reads what is left
// of a refused body for a short time. Closing a connection with unread bytes
// resets it, and the sender or its proxy might then never see the answer.
func (s *Server) DiscardBody(w http.ResponseWriter, r *http.Request) {
	conn := http.NewResponseController(w)
	if conn.Flush() == nil && conn.SetReadDeadline(time.Now().Add(s.limits.DiscardTime)) == nil {
		_, _ = io.Copy(io.Discard, r.Body)
	}
}

// fill reads a body of the given length, which is negative if unknown.
func (b *Body) fill(src io.Reader, length int64) (err error) {
	reserve := length
	if length < 0 {
		reserve = b.server.limits.MaxSmallBody
	}
	if reserve <= b.server.limits.MaxSmallBody && b.server.smallMemory.TryAcquire(reserve) {
		b.smallHeld = reserve
		if length >= 0 {
			b.data = make([]byte, length)
			_, err = io.ReadFull(src, b.data)
			return err
		}
		if b.data, err = io.ReadAll(io.LimitReader(src, reserve)); err != nil || int64(len(b.data)) < reserve {
			b.shrinkSmallHeld(int64(len(b.data)))
			return err
		}
		// The body may be too large for memory after all, so spool it from its start.
		src = io.MultiReader(bytes.NewReader(b.data), src)
		b.data = nil
		defer b.shrinkSmallHeld(0)
	}
	if b.file, err = b.server.spool.create(); err != nil {
		return err
	}
	_, err = io.Copy(b.file, src)
	return err
}

// timedReader reads a body within the time limits. It keeps the error of its
// last read, so that a failure of the sender can be told from one of the disk.
type timedReader struct {
	body  io.Reader
	conn  *http.ResponseController
	stall time.Duration
	end   time.Time
	err   error
}

func (r *timedReader) Read(p []byte) (int, error) {
	deadline := time.Now().Add(min(r.stall, time.Until(r.end)))
	_ = r.conn.SetReadDeadline(deadline) // If this fails the connection is closed, and the read fails too.
	n, err := r.body.Read(p)
	if !errors.Is(err, io.EOF) {
		r.err = err
	}
	return n, err
}
