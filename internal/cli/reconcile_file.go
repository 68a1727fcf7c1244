package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"joorsync/activities"
	"joorsync/internal/config"
	"joorsync/internal/joor"
	"joorsync/internal/reconcile"
	"joorsync/internal/store/mirror"
)

// maxExportFile limits the size of a saved export, before it is unpacked.
const maxExportFile = 4 << 30

var errFileTooLarge = fmt.Errorf("the file is over the limit of %d GiB: compress it with gzip", maxExportFile>>30)

// stageFile reads a saved export, or standard input, into PostgreSQL.
func stageFile(ctx context.Context, mirror *mirror.Store, account config.Account, path string, productIDs []string) (id string, err error) {
	fields, err := joor.FieldsOf(account)
	if err != nil {
		return "", err
	}
	source := &meteredFile{file: os.Stdin, meter: newMeter(), shownAt: time.Now()}
	defer source.meter.clear()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			return "", err
		}
		if info.Size() > maxExportFile {
			return "", errFileTooLarge
		}
		source.file, source.size = file, info.Size()
	}
	return activities.StageFile(ctx, mirror, fields, source, productIDs)
}

// meteredFile shows how much of a file has been read, and stops at the limit.
type meteredFile struct {
	file       io.Reader
	read, size int64 // size is 0 for a pipe
	meter      *meter
	shownAt    time.Time
}

func (f *meteredFile) Read(p []byte) (int, error) {
	n, err := f.file.Read(p)
	if f.read += int64(n); f.read > maxExportFile {
		return 0, errFileTooLarge
	}
	if time.Since(f.shownAt) > f.meter.interval {
		f.shownAt = time.Now()
		f.meter.show(reconcile.Progress{Step: "Reading the file, in kB", Done: int(f.read / 1000), Total: int(f.size / 1000)})
	}
	return n, err
}
