package signature

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"strings"
	"sync"

	"joorsync/internal/config"
)

// Secret says which of an account's secrets signed a request.
type Secret string

// The secrets.
const (
	Current  Secret = "current"
	Previous Secret = "previous"
)

// Key returns the setting that holds the secret.
func (s Secret) Key() config.Key {
	if s == Previous {
		return config.WebhookSecretPrevious
	}
	return config.WebhookSecret
}

const (
	// standardPrefix comes before a secret of Standard Webhooks.
	standardPrefix = "whsec_"

	// minDecodedKey is the shortest decoded key, in bytes. Many short words happen to be valid
	// base64, and no sender would encode a key that short.
	minDecodedKey = 16
)

// key is an HMAC key derived from a secret.
type key struct {
	secret Secret
	form   string     // how the secret was read, such as "hex"
	macs   *sync.Pool // of hash.Hash with this key, as setting a key costs more than hashing a small body
}

// deriveKeys returns each key that a secret may stand for: its text, and that text decoded from
// hex or base64. We cannot tell which one the sender uses. Accepting all of them is safe, because
// each requires the secret.
func deriveKeys(secret Secret, text string) (keys []key) {
	unquoted, quoted := config.Unquote(text)
	if unquoted == "" {
		return nil // Anyone could sign with nothing, or with the "" of an environment file.
	}
	add := func(form string, material []byte) {
		keys = append(keys, key{secret, form, &sync.Pool{New: func() any { return hmac.New(sha256.New, material) }}})
	}
	encoded, prefixed := strings.CutPrefix(text, standardPrefix)
	addDecoded := func(form string, decode func(string) ([]byte, error)) {
		if prefixed {
			form += " after " + standardPrefix
		}
		// HMAC pads its key with zeros, so an all-zero key is the same as an empty one.
		if material, err := decode(encoded); err == nil && len(material) >= minDecodedKey && len(bytes.Trim(material, "\x00")) > 0 {
			add(form, material)
		}
	}
	add("text", []byte(text))
	addDecoded("hex", hex.DecodeString)
	addDecoded("base64", decodeBase64)
	if quoted { // the quotes probably come from an environment file
		for _, k := range deriveKeys(secret, unquoted) {
			k.form += ", without the quotes around it"
			keys = append(keys, k)
		}
	}
	return keys
}

// decodeBase64 reads either alphabet, padded or not.
func decodeBase64(text string) ([]byte, error) {
	return base64Alphabet(text).DecodeString(strings.TrimRight(text, "="))
}

// base64Alphabet picks the encoding, without padding, that a text seems to be in.
func base64Alphabet(text string) *base64.Encoding {
	if strings.ContainsAny(text, "-_") {
		return base64.RawURLEncoding
	}
	return base64.RawStdEncoding
}
