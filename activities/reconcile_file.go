package activities

import (
	"context"
	"errors"
	"fmt"
	"io"

	"joorsync/internal/joor"
	"joorsync/internal/store/exports"
	"joorsync/internal/store/mirror"
)

// StageFile is ReadPage for a saved export, and runs in the command. A file
// that is not JSON in UTF-8, or in UTF-16 with a byte order mark, is refused
// whole. A truncated file is staged up to where it ends.
func StageFile(ctx context.Context, mirror *mirror.Store, fields joor.Fields, file io.Reader, productIDs []string) (id string, err error) {
	return mirror.Exports.StageFile(ctx, func(stager *exports.Stager) (staged exports.StagedFile, _ error) {
		rows := newRowReader(stager, productIDs, &staged.Reading)
		source := &watchedReader{Reader: file}
		end, err := fields.ReadFile(source, func(raw joor.Row) error {
			row := rows.parse(fields, raw)
			if row.Fault == joor.ErrNotUTF8.Error() {
				return fmt.Errorf("row %d is not UTF-8, and may be Windows-1252: save the file as UTF-8", row.Position)
			}
			return rows.stage(ctx, row)
		})
		staged.Total, staged.UnmetPromise = end.Total, end.UnmetPromise
		_, inTheFile := errors.AsType[*joor.Error](err)
		switch {
		case source.failure != nil:
			return staged, source.failure
		case inTheFile && staged.Rows == 0:
			return staged, fmt.Errorf("%w; give JOOR's export as a JSON array, an envelope or JSON Lines, in UTF-8", err)
		case staged.Rows > 0 && staged.WithoutID == staged.Rows:
			return staged, fmt.Errorf("none of its rows is a product: %s", staged.FirstFault)
		case inTheFile:
			staged.Error, err = fmt.Sprintf("read the file, after %d rows: %s", staged.Rows, err), nil
		}
		return staged, err
	})
}

// watchedReader records a read error, to tell an unreadable file from a truncated one.
type watchedReader struct {
	io.Reader
	failure error
}

func (r *watchedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		r.failure = err
	}
	return n, err
}
