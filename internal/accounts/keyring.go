// Package accounts keeps each account's settings encrypted in the mirror's
// database, and holds the current ones in memory. config.Resolve decides whether
// a stored value or the environment applies.
package accounts

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"

	stored "joorsync/internal/store/accounts"
)

const (
	masterKeySize = 32
	makeKey       = "make one with: openssl rand -base64 32"
)

var errNoMasterKey = errors.New("JOORSYNC_MASTER_KEY is not set, and stored values are encrypted with it; if there is none yet, " + makeKey)

// keyring holds the master keys. Either is nil if it is not set.
type keyring struct{ current, previous cipher.AEAD }

// NewMasterKey returns a random value for JOORSYNC_MASTER_KEY.
func NewMasterKey() string {
	key := make([]byte, masterKeySize)
	_, _ = rand.Read(key) // it never fails
	return base64.StdEncoding.EncodeToString(key)
}

// IsMasterKey reports whether text has the form of a master key.
func IsMasterKey(text string) bool {
	key, err := parseMasterKey("", text)
	return key != nil && err == nil
}

func parseMasterKey(setting, encoded string) (cipher.AEAD, error) {
	if encoded == "" {
		return nil, nil //nolint:nilnil // a master key is optional
	}
	key, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(key) != masterKeySize {
		return nil, fmt.Errorf("%s must be %d bytes in base64; %s", setting, masterKeySize, makeKey)
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// seal encrypts under the current key, which must be set.
func (k keyring) seal(account, key, value string) []byte {
	return k.current.Seal(nil, nil, []byte(value), binding(account, key))
}

// Seal says which master key opens a stored value.
type Seal string

// The master keys.
const (
	CurrentKey  Seal = "current"
	PreviousKey Seal = "previous"
	UnknownKey  Seal = "unknown" // or the stored bytes were altered
)

func (k keyring) open(secret stored.Secret) (string, Seal) {
	if value, ok := openWith(k.current, secret); ok {
		return value, CurrentKey
	}
	if value, ok := openWith(k.previous, secret); ok {
		return value, PreviousKey
	}
	return "", UnknownKey
}

func openWith(master cipher.AEAD, secret stored.Secret) (string, bool) {
	if master == nil {
		return "", false
	}
	value, err := master.Open(nil, nil, secret.Sealed, binding(secret.Account, secret.Key))
	return string(value), err == nil
}

// binding is authenticated along with a value, so that a row copied to another
// account or key does not open. Changing it makes every stored value unreadable.
func binding(account, key string) []byte {
	return []byte("joorsync secret v1\x00" + account + "\x00" + key)
}
