package ingress

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"golang.org/x/sync/semaphore"

	"joorsync/internal/catalog"
	"joorsync/internal/starter"
)

// intake receives bodies that nobody has vouched for yet, within fixed bounds
// on memory and disk. A small body goes to memory while there is some, and any
// other to the spool, so to use up the memory keeps nobody out.
type intake struct {
	limits  limits
	buffers *semaphore.Weighted
	spool   *spool
	loaded  *semaphore.Weighted // for verified bodies alone
	peeked  *semaphore.Weighted // for bodies that must be read to be verified
}

func newIntake(lim limits) *intake {
	return &intake{
		limits:  lim,
		buffers: semaphore.NewWeighted(lim.bufferBytes),
		spool:   newSpool(lim.spoolBytes),
		loaded:  semaphore.NewWeighted(lim.loadedBytes),
		peeked:  semaphore.NewWeighted(lim.loadedBytes),
	}
}

// receive reads a request's body to its end. The caller releases it.
func (in *intake) receive(w http.ResponseWriter, r *http.Request) (*body, *refusal) {
	if r.ContentLength > catalog.MaxBody {
		return nil, bodyTooLarge()
	}
	src := &sender{
		body:  r.Body,
		conn:  http.NewResponseController(w),
		stall: in.limits.stallTime,
		end:   time.Now().Add(in.limits.bodyTime),
	}
	b := &body{intake: in}
	err := b.fill(src, r.ContentLength)
	if err == nil {
		b.completed = time.Now()
		return b, nil
	}
	b.release()
	switch {
	case errors.Is(src.err, errTooLarge):
		return nil, bodyTooLarge()
	case errors.Is(src.err, os.ErrDeadlineExceeded):
		return nil, refuse(incomplete, "the body came too slowly: the limits are %s in all and %s of silence", in.limits.bodyTime, in.limits.stallTime)
	case src.err != nil:
		return nil, refuse(incomplete, "the body broke off").because(src.err)
	default:
		return nil, in.spoolRefusal(err)
	}
}

func bodyTooLarge() *refusal {
	return refuse(tooLarge, "the body is over the limit of %d MiB", catalog.MaxBody>>20)
}

func (in *intake) spoolRefusal(err error) *refusal {
	if errors.Is(err, os.ErrClosed) {
		return refuse(overloaded, "bodies being received are at the limit of %d MiB, and this one was the slowest", in.limits.spoolBytes>>20)
	}
	return refuse(internal, "cannot keep the body in a temporary file: check TMPDIR").because(err)
}

// fill reads a body of the given length, which is negative if unknown.
func (b *body) fill(src io.Reader, length int64) (err error) {
	room := length
	if length < 0 {
		room = starter.MaxInlineBody
	}
	if room <= starter.MaxInlineBody && b.intake.buffers.TryAcquire(room) {
		b.buffered = room
		if length >= 0 {
			b.data = make([]byte, length)
			_, err = io.ReadFull(src, b.data)
			return err
		}
		if b.data, err = io.ReadAll(io.LimitReader(src, room)); err != nil || int64(len(b.data)) < room {
			b.shrinkBuffer(int64(len(b.data)))
			return err
		}
		src = io.MultiReader(bytes.NewReader(b.data), src)
		b.data = nil
		defer b.shrinkBuffer(0)
	}
	if b.file, err = b.intake.spool.create(); err != nil {
		return err
	}
	return copyStream(b.file, src)
}

var errTooLarge = errors.New("body too large")

// sender reads a body under the limits on its size and time, and remembers
// whether a failure was the sender's.
type sender struct {
	body  io.Reader
	conn  *http.ResponseController
	stall time.Duration
	end   time.Time
	read  int64
	err   error
}

func (s *sender) Read(p []byte) (int, error) {
	deadline := time.Now().Add(s.stall)
	if deadline.After(s.end) {
		deadline = s.end
	}
	_ = s.conn.SetReadDeadline(deadline) // fails only once closed, and then so does the read
	n, err := s.body.Read(p)
	if s.read += int64(n); s.read > catalog.MaxBody {
		err = errTooLarge
	}
	if !errors.Is(err, io.EOF) {
		s.err = err
	}
	return n, err
}
