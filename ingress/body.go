package ingress

import (
	"context"
	"io"
	"runtime"
	"time"

	"golang.org/x/sync/semaphore"

	"joorsync/internal/catalog"
	"joorsync/internal/joor/signature"
)

// collectAfter is the size of a loaded body whose copies are collected before
// the next one is let in. Left to its own pace, the collector doubles the peak.
const collectAfter = 8 << 20

// body is the raw bytes of one request, in memory or in the spool.
type body struct {
	intake    *intake
	completed time.Time // when its last byte came
	data      []byte
	file      *spoolFile // nil if it is in data

	buffered, loaded int64 // what it holds of the intake's memory
}

func (b *body) size() int64 {
	if b.file != nil {
		return b.file.size
	}
	return int64(len(b.data))
}

// CopyTo implements signature.Body.
func (b *body) CopyTo(w io.Writer) error {
	if b.file != nil {
		return copyStream(w, io.NewSectionReader(b.file.disk, 0, b.file.size))
	}
	return signature.Bytes(b.data).CopyTo(w)
}

// load returns the bytes of a verified body.
func (b *body) load() ([]byte, *refusal) {
	if b.file == nil {
		return b.data, nil
	}
	b.file.keep()
	data, refused := b.read(b.intake.loaded)
	b.loaded = int64(len(data))
	return data, refused
}

// peekID finds the delivery ID of a body that is not yet verified.
func (b *body) peekID() (string, *refusal) {
	data := b.data
	if b.file != nil {
		var refused *refusal
		if data, refused = b.read(b.intake.peeked); refused != nil {
			return "", refused
		}
		defer giveBack(b.intake.peeked, b.file.size)
	}
	id, _ := catalog.DeliveryID(data)
	if len(id) > maxHeaderBytes {
		return "", refuse(tooLarge, "the delivery_id is over the limit of %d KiB", maxHeaderBytes>>10)
	}
	return id, nil
}

// read brings a spooled body into memory once there is room, which the caller gives back.
func (b *body) read(room *semaphore.Weighted) ([]byte, *refusal) {
	lim := b.intake.limits
	ctx, cancel := context.WithDeadline(context.Background(), b.completed.Add(lim.loadWait))
	defer cancel()
	if !room.TryAcquire(b.file.size) && room.Acquire(ctx, b.file.size) != nil {
		return nil, refuse(overloaded, "large bodies in flight are at the limit of %d MiB", lim.loadedBytes>>20)
	}
	data := make([]byte, b.file.size)
	if _, err := b.file.disk.ReadAt(data, 0); err != nil {
		room.Release(b.file.size)
		return nil, b.intake.spoolRefusal(err)
	}
	return data, nil
}

func (b *body) release() {
	b.shrinkBuffer(0)
	if b.file != nil {
		b.file.discard()
		giveBack(b.intake.loaded, b.loaded)
	}
}

// shrinkBuffer gives back all but n bytes of the body's share of the buffers.
func (b *body) shrinkBuffer(n int64) {
	b.intake.buffers.Release(b.buffered - n)
	b.buffered = n
}

func giveBack(room *semaphore.Weighted, n int64) {
	if n < collectAfter {
		room.Release(n)
		return
	}
	go func() {
		runtime.GC()
		room.Release(n)
	}()
}
