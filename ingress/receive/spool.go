package receive

import (
	"errors"
	"os"
	"sync"
	"time"
)

// spool keeps bodies in temporary files, within a limit on their total size.
//
// A forged body cannot be recognised before its last byte. So a full spool drops
// the slowest unverified body: nobody can hold space by sending slowly, or by
// announcing bytes and never sending them.
type spool struct {
	max int64

	mu         sync.Mutex
	used       int64
	unverified map[*spoolFile]struct{}
}

func newSpool(maxBytes int64) *spool {
	return &spool{max: maxBytes, unverified: map[*spoolFile]struct{}{}}
}

// spoolFile is one body. Once it has been dropped, using it gives os.ErrClosed.
type spoolFile struct {
	disk    *os.File
	spool   *spool
	began   time.Time
	size    int64 // written under spool.mu, and only by the file's own request
	dropped bool
}

func (s *spool) create() (*spoolFile, error) {
	file, err := TempFile()
	if err != nil {
		return nil, err
	}
	f := &spoolFile{disk: file, spool: s, began: time.Now()}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unverified[f] = struct{}{}
	return f, nil
}

// TempFile returns a file such as the spool uses. It is already unlinked, so a
// killed process leaves nothing behind.
func TempFile() (*os.File, error) {
	file, err := os.CreateTemp("", "joorsync-body-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (f *spoolFile) Write(p []byte) (int, error) {
	for _, dropped := range f.spool.grow(f, int64(len(p))) {
		_ = dropped.disk.Close()
	}
	return f.disk.Write(p)
}

// grow makes room for n more bytes of f, and returns the files that it dropped
// to do so. f may be among them.
func (s *spool) grow(f *spoolFile, n int64) (dropped []*spoolFile) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if f.dropped {
		return []*spoolFile{f}
	}
	f.size += n
	s.used += n
	for s.used > s.max && !f.dropped {
		slowest := s.slowest(f)
		s.drop(slowest)
		dropped = append(dropped, slowest)
	}
	return dropped
}

// slowest returns the slowest of f and the unverified files that are not empty.
func (s *spool) slowest(f *spoolFile) *spoolFile {
	now := time.Now()
	speed := func(f *spoolFile) float64 { return float64(f.size) / now.Sub(f.began).Seconds() }
	for other := range s.unverified {
		if other.size > 0 && speed(other) < speed(f) {
			f = other
		}
	}
	return f
}

func (s *spool) drop(f *spoolFile) {
	if !f.dropped {
		f.dropped = true
		s.used -= f.size
		delete(s.unverified, f)
	}
}

// markVerified protects the file from being dropped.
func (f *spoolFile) markVerified() {
	f.spool.mu.Lock()
	defer f.spool.mu.Unlock()
	delete(f.spool.unverified, f)
}

func (f *spoolFile) discard() {
	_ = f.disk.Close()
	f.spool.mu.Lock()
	defer f.spool.mu.Unlock()
	f.spool.drop(f)
}
