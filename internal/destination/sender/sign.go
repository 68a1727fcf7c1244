package sender

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"strconv"
	"strings"
	"time"

	"joorsync/internal/destination"
)

const signingPrefix = "whsec_"

// NewSigningSecret returns a new secret in the form that Standard Webhooks gives.
func NewSigningSecret() string {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // it never fails
	return signingPrefix + base64.StdEncoding.EncodeToString(key)
}

// CheckSigningSecret refuses a secret that cannot sign. The error never quotes it.
func CheckSigningSecret(secret string) error {
	_, err := newSigner([]string{secret})
	return err
}

// signer has the key of each signing secret.
type signer [][]byte

func newSigner(secrets []string) (keys signer, _ error) {
	if len(secrets) == 0 {
		return nil, missing(destination.SigningSecretKey)
	}
	for _, secret := range secrets {
		key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, signingPrefix))
		if err != nil || len(key) == 0 {
			return nil, errors.New("a signing secret must be whsec_ and then base64")
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// sign returns the webhook-signature header, which has a signature for each key.
func (s signer) sign(id string, at time.Time, body []byte) string {
	head := []byte(id + "." + strconv.FormatInt(at.Unix(), 10) + ".")
	header := make([]byte, 0, 128)
	for _, key := range s {
		mac := hmac.New(sha256.New, key)
		mac.Write(head)
		mac.Write(body)
		header = base64.StdEncoding.AppendEncode(append(header, " v1,"...), mac.Sum(nil))
	}
	return string(header[1:])
}
