package receive

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"time"

	"golang.org/x/sync/semaphore"
)

// Body is the raw bytes of one request, in memory or in the spool.
type Body struct {
	Completed time.Time // when its last byte arrived

	server     *Server
	data       []byte
	file       *spoolFile // nil if the bytes are in data
	smallHeld  int64      // its share of server.smallMemory
	loadedHeld int64      // its share of server.loadedMemory
}

// Size returns the number of bytes.
func (b *Body) Size() int64 {
	if b.file != nil {
		return b.file.size
	}
	return int64(len(b.data))
}

// CopyTo writes all of the bytes to w, without loading a spooled body into memory.
func (b *Body) CopyTo(w io.Writer) error {
	if b.file != nil {
		_, err := io.Copy(w, io.NewSectionReader(b.file.disk, 0, b.file.size))
		return err
	}
	_, err := w.Write(b.data)
	return err
}

// Load returns the bytes of a verified body. They count towards the limits until Release.
func (b *Body) Load() ([]byte, *Refusal) {
	if b.file == nil {
		return b.data, nil
	}
	b.file.markVerified()
	data, refused := b.readFile(b.server.loadedMemory)
	b.loadedHeld = int64(len(data))
	return data, refused
}

// Peek passes the bytes of an unverified body to look, which must not keep them.
func (b *Body) Peek(look func([]byte)) *Refusal {
	if b.file == nil {
		look(b.data)
		return nil
	}
	data, refused := b.readFile(b.server.peekMemory)
	if refused == nil {
		defer releaseMemory(b.server.peekMemory, b.file.size)
		look(data)
	}
	return refused
}

// readFile waits for memory and reads a spooled body into it. The caller releases that memory.
func (b *Body) readFile(memory *semaphore.Weighted) ([]byte, *Refusal) {
	lim := b.server.limits
	ctx, cancel := context.WithDeadline(context.Background(), b.Completed.Add(lim.LoadTime))
	defer cancel()
	if !memory.TryAcquire(b.file.size) && memory.Acquire(ctx, b.file.size) != nil {
		return nil, Refuse(Overloaded, "large bodies in flight are at the limit of %d MiB", lim.LoadedBytes>>20)
	}
	data := make([]byte, b.file.size)
	if _, err := b.file.disk.ReadAt(data, 0); err != nil {
		memory.Release(b.file.size)
		return nil, b.RefusalFor(err)
	}
	return data, nil
}

// RefusalFor explains an error of the body's temporary file, such as one from CopyTo.
func (b *Body) RefusalFor(err error) *Refusal {
	if errors.Is(err, os.ErrClosed) {
		return Refuse(Overloaded, "bodies being received are at the limit of %d MiB, and this one was the slowest", b.server.limits.SpoolBytes>>20)
	}
	return Refuse(Internal, "cannot keep the body in a temporary file: check TMPDIR").WithErr(err)
}

// Release frees the body's memory and disk.
func (b *Body) Release() {
	b.shrinkSmallHeld(0)
	if b.file != nil {
		b.file.discard()
		releaseMemory(b.server.loadedMemory, b.loadedHeld)
	}
}

// shrinkSmallHeld releases all but n bytes of smallHeld.
func (b *Body) shrinkSmallHeld(n int64) {
	b.server.smallMemory.Release(b.smallHeld - n)
	b.smallHeld = n
}

// releaseMemory runs the garbage collector before it releases 8 MiB or more.
// Otherwise the next body is loaded beside this one's garbage, which doubles the peak.
func releaseMemory(memory *semaphore.Weighted, n int64) {
	if n < 8<<20 {
		memory.Release(n)
		return
	}
	go func() {
		runtime.GC()
		memory.Release(n)
	}()
}
