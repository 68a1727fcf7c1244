package purge

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// capturesOf lists the files in which the ingress has saved requests to an account's route.
func capturesOf(dir, account string) (files []string, _ error) {
	if dir == "" {
		return nil, nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("JOORSYNC_CAPTURE_DIR: %w", err)
	}
	for _, entry := range entries {
		if isCapture, _ := filepath.Match("rejected-*.http", entry.Name()); !isCapture {
			continue
		}
		file := filepath.Join(dir, entry.Name())
		request, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("JOORSYNC_CAPTURE_DIR: %w", err)
		}
		if bytes.HasPrefix(request, []byte("POST /webhooks/joor/"+account+" ")) {
			files = append(files, file)
		}
	}
	return files, nil
}

// eraseCaptures deletes those files, and counts them.
func eraseCaptures(dir, account string) (int, error) {
	files, err := capturesOf(dir, account)
	for _, file := range files {
		err = errors.Join(err, os.Remove(file))
	}
	return len(files), err
}
