package store

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"

	"github.com/jackc/pgx/v5"
	"github.com/klauspost/compress/s2"
)

// MaxExportFile is the size of the largest saved export, as it lies on disk.
const MaxExportFile = 4 << 30

// ErrFileTooLarge says that a saved export is over MaxExportFile.
var ErrFileTooLarge = fmt.Errorf("the file is over the limit of %d GiB: compress it with gzip", MaxExportFile>>30)

const filePiece = 1 << 20

// StageFile copies a saved export to where any worker can read it, whole or
// not at all. It stays until its run ends.
func (s *Store) StageFile(ctx context.Context, file io.Reader) (id string, err error) {
	id = rand.Text()
	var (
		piece   bytes.Buffer
		pieces  int
		readErr error
	)
	_, err = s.pool.CopyFrom(ctx, pgx.Identifier{"joor", "export_files"}, []string{"file_id", "piece", "data"},
		pgx.CopyFromFunc(func() ([]any, error) {
			piece.Reset()
			_, readErr = piece.ReadFrom(io.LimitReader(file, filePiece))
			if readErr == nil && int64(pieces)*filePiece+int64(piece.Len()) > MaxExportFile {
				readErr = ErrFileTooLarge
			}
			if readErr != nil || (piece.Len() == 0 && pieces > 0) { // an empty file is one empty piece
				return nil, readErr
			}
			pieces++
			return []any{id, pieces - 1, s2.Encode(nil, piece.Bytes())}, nil
		}))
	if readErr != nil {
		return "", readErr
	}
	if err != nil {
		return "", fmt.Errorf("copy the file to PostgreSQL: %w", err)
	}
	return id, nil
}

// StagedFile reads what StageFile stored, a piece at a time.
type StagedFile struct {
	// Err is set once the database has failed a read, which tells an outage from a faulty file.
	Err error

	fetch        func(piece int) ([]byte, error)
	next, pieces int
	rest         []byte
}

// OpenFile opens a staged file, or returns ErrNotFound.
func (s *Store) OpenFile(ctx context.Context, id string) (*StagedFile, error) {
	file := &StagedFile{fetch: func(piece int) (data []byte, err error) {
		err = s.pool.QueryRow(ctx, `SELECT data FROM joor.export_files WHERE file_id = $1 AND piece = $2`, id, piece).Scan(&data)
		if err != nil {
			return nil, fmt.Errorf("read the staged file: %w", err)
		}
		return s2.Decode(nil, data)
	}}
	err := s.pool.QueryRow(ctx, `SELECT count(*) FROM joor.export_files WHERE file_id = $1 GROUP BY file_id`, id).Scan(&file.pieces)
	if errors.Is(err, pgx.ErrNoRows) {
		err = ErrNotFound
	}
	if err != nil {
		return nil, fmt.Errorf("open the staged file: %w", err)
	}
	return file, nil
}

func (f *StagedFile) Read(p []byte) (int, error) {
	for len(f.rest) == 0 && f.Err == nil {
		if f.next == f.pieces {
			return 0, io.EOF
		}
		f.rest, f.Err = f.fetch(f.next)
		f.next++
	}
	n := copy(p, f.rest)
	f.rest = f.rest[n:]
	return n, f.Err
}
