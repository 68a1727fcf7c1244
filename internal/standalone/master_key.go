package standalone

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"joorsync/internal/accounts"
	"joorsync/internal/config"
	stored "joorsync/internal/store/accounts"
	"joorsync/internal/store/mirror"
)

const (
	keyVariable         = "JOORSYNC_MASTER_KEY"
	previousKeyVariable = "JOORSYNC_MASTER_KEY_PREVIOUS"
)

// chooseMasterKey gives joorsync a master key from the data directory if the user has set none, and makes it if need be.
func (s *service) chooseMasterKey(ctx context.Context) error {
	path := filepath.Join(s.dir, "master-key")
	ours, err := readKey(path)
	if err != nil {
		return err
	}
	theirs, previous := strings.TrimSpace(s.env[keyVariable]), strings.TrimSpace(s.env[previousKeyVariable])
	// A shell that has sourced the env file has our key, which does not make it the user's.
	if theirs != "" && theirs != ours {
		if ours != "" && cmp.Or(previous, ours) == ours {
			s.keys = config.Environment{previousKeyVariable: ours} // what is stored under it still opens
		}
		return nil
	}
	// The user has forgotten to set their key. Ours would replace it in any shell that sources the env file.
	if forgotten, err := s.opensNothing(ctx, config.Settings{MasterKey: ours, MasterKeyPrevious: previous}); err != nil || forgotten {
		if forgotten {
			s.log.Error("the stored values were encrypted with a master key that this process lacks: restart with it in " + keyVariable)
		}
		return err
	}
	if ours == "" {
		ours = accounts.NewMasterKey()
		if err := writeKey(path, ours); err != nil {
			return fmt.Errorf("save a new master key: %w", err)
		}
	}
	s.keys = config.Environment{keyVariable: ours}
	return nil
}

// opensNothing reports whether values are stored, and some master keys open none of them.
func (s *service) opensNothing(ctx context.Context, keys config.Settings) (bool, error) {
	db, err := mirror.Open(s.backends.addresses().DatabaseURL, 1)
	if err != nil {
		return false, err
	}
	defer db.Close()
	vault, err := accounts.NewVault(db, keys)
	if err != nil {
		return false, err
	}
	snapshot, err := vault.Load(ctx)
	if errors.Is(err, stored.ErrNoTables) {
		return false, nil
	}
	return err == nil && snapshot.AllUnreadable(), err
}

// readKey returns "" if there is no such file.
func readKey(path string) (string, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("read the master key: %w", err)
	}
	key := strings.TrimSpace(string(text))
	if !accounts.IsMasterKey(key) {
		return "", fmt.Errorf("%s does not hold a master key: restore it from a backup, or delete it if the key is lost", path)
	}
	return key, nil
}

// writeKey leaves the whole key or none. The key is on the disk before anything can be encrypted with it.
func writeKey(path, key string) error {
	partial := path + ".new"
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(key + "\n")
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(partial, path); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
