package sheet

import (
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/klauspost/compress/s2"
)

// spool keeps a sequence in a temporary file, so that it can be read many times.
type spool[T any] struct {
	ctx     context.Context // ends the filling and every reading
	file    *os.File
	removed bool
	count   int
}

func newSpool[T any](ctx context.Context) (*spool[T], error) {
	file, err := os.CreateTemp("", "joorsync-sheet-")
	if err != nil {
		return nil, spoolError(err)
	}
	// Without a name, the file is gone even if the process is killed. Windows refuses to
	// remove an open file, so there it is left to close.
	return &spool[T]{ctx: ctx, file: file, removed: os.Remove(file.Name()) == nil}, nil
}

func (s *spool[T]) close() {
	_ = s.file.Close()
	if !s.removed {
		_ = os.Remove(s.file.Name())
	}
}

// fill stores the items, and shows each to visit. Call it once.
func (s *spool[T]) fill(items iter.Seq2[T, error], visit func(T) error) error {
	packer := s2.NewWriter(s.file, s2.WriterConcurrency(1), s2.WriterBlockSize(256<<10))
	encoder := gob.NewEncoder(packer)
	for item, err := range items {
		if err != nil {
			return err
		}
		if err := s.ctx.Err(); err != nil {
			return err
		}
		if err := visit(item); err != nil {
			return err
		}
		if err := encoder.Encode(&item); err != nil {
			return spoolError(err)
		}
		s.count++
	}
	if err := packer.Close(); err != nil {
		return spoolError(err)
	}
	return s.ctx.Err()
}

// each reads the items from the start.
func (s *spool[T]) each(visit func(T) error) error {
	if _, err := s.file.Seek(0, io.SeekStart); err != nil {
		return spoolError(err)
	}
	decoder := gob.NewDecoder(s2.NewReader(s.file))
	for range s.count {
		if err := s.ctx.Err(); err != nil {
			return err
		}
		var item T
		if err := decoder.Decode(&item); err != nil {
			return spoolError(err)
		}
		if err := visit(item); err != nil {
			return err
		}
	}
	return nil
}

func spoolError(err error) error {
	return fmt.Errorf("keep the rows in a temporary file (TMPDIR chooses its folder): %w", err)
}
