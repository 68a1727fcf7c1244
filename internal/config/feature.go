package config

import (
	"errors"
	"fmt"
	"strings"
)

// Feature is something that joorsync does only if an account has the keys for it.
type Feature string

// The features.
const (
	Webhooks   Feature = "webhooks"
	API        Feature = "JOOR API access"
	Monitoring Feature = "subscription monitoring and resume"
	Export     Feature = "reconciliation from the bulk export"
)

// Features lists what an operator can turn on.
var Features = []Feature{Webhooks, Monitoring, Export}

// OffError says that a feature is off and which keys would turn it on.
type OffError struct {
	Account string
	Feature Feature
	Missing []Key
}

func (e *OffError) Error() string {
	return fmt.Sprintf("account %s has %s turned off: set %s", e.Account, e.Feature, KeyList(e.Missing))
}

// KeyList names keys, with commas between them.
func KeyList(keys []Key) string {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = string(key)
	}
	return strings.Join(names, ", ")
}

// Require returns an *OffError unless the account has every key that f needs,
// or an *UnreadableError if one of them cannot be decrypted.
func (a Account) Require(f Feature) error {
	if err := a.checkReadable(f); err != nil {
		return err
	}
	var missing []Key
	for _, key := range a.requiredKeys(f) {
		if a.Get(key) == "" {
			missing = append(missing, key)
		}
	}
	if missing != nil {
		return &OffError{Account: a.Name, Feature: f, Missing: missing}
	}
	return nil
}

// IsOn reports whether the account has the keys for f. A key that cannot be
// decrypted counts as set, so that f's runs and alerts report the fault.
func (a Account) IsOn(f Feature) bool {
	_, off := errors.AsType[*OffError](a.Require(f))
	return !off
}

func (a Account) requiredKeys(f Feature) []Key {
	switch f {
	case Webhooks:
		keys := []Key{WebhookSecret, SignatureHeader, SignedContent}
		content := a.Get(SignedContent)
		if content == "" || strings.Contains(content, "{timestamp}") {
			keys = append(keys, TimestampHeader)
		}
		return keys
	case Monitoring:
		return append(a.requiredKeys(API), SubscriptionURL)
	case Export:
		return append(a.requiredKeys(API), ExportURL)
	default: // API
		hosts := []Key{JoorEnv}
		if a.Get(JoorEnv) == "" && a.Get(TokenURL)+a.Get(APIURL) != "" {
			hosts = []Key{TokenURL, APIURL}
		}
		return append(hosts, AccountID, ClientID, ClientSecret, Username, Password)
	}
}
