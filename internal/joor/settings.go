package joor

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"

	"joorsync/internal/config"
)

// SettingError says that the value of a key cannot be used. It never quotes a URL.
type SettingError struct {
	Key     config.Key
	Problem string
}

func (e *SettingError) Error() string { return string(e.Key) + ": " + e.Problem }

// settingError turns err into a *SettingError. It returns nil for nil.
func settingError(key config.Key, err error) error {
	if err == nil {
		return nil
	}
	return &SettingError{Key: key, Problem: err.Error()}
}

// CheckValue returns a *SettingError if this package could not use the value.
// It accepts any value of a key that it does not read.
func CheckValue(key config.Key, value string) error {
	var err error
	switch key {
	case config.JoorEnv:
		if _, known := environments[value]; !known {
			err = fmt.Errorf("must be sandbox or production, not %q", value)
		}
	case config.TokenURL, config.APIURL, config.SubscriptionURL, config.StatsURL, config.ExportURL:
		_, err = parseURL(value)
	case config.ExportPaging:
		if !slices.Contains([]Paging{ByPage, ByOffset, ByCursor, NoPages}, Paging(value)) {
			err = fmt.Errorf("must be page, offset, cursor or none, not %q", value)
		}
	case config.Fields:
		_, err = parseFields(value)
	}
	return settingError(key, err)
}

// FieldsOf reads an account's JOOR_FIELDS.
func FieldsOf(account config.Account) (Fields, error) {
	fields, err := parseFields(account.Get(config.Fields))
	return fields, settingError(config.Fields, err)
}

// endpoint returns the URL that a key sets, or that JOOR_ENV picks for it.
func endpoint(account config.Account, key config.Key) (*url.URL, error) {
	picked := environments[account.Get(config.JoorEnv)]
	documented := config.Values{config.TokenURL: picked.token, config.APIURL: picked.api}
	u, err := parseURL(cmp.Or(account.Get(key), documented[key]))
	return u, settingError(key, err)
}

func parseURL(value string) (*url.URL, error) {
	u, err := url.Parse(value)
	switch {
	case err != nil || u.Hostname() == "" || (u.Scheme != "https" && u.Scheme != "http"):
		return nil, errors.New("must be a whole URL that starts with https://")
	case !isSecure(u):
		return nil, errors.New("must start with https://, as credentials are sent there; http:// is for loopback alone")
	case u.User != nil:
		return nil, errors.New("must not hold a user name or password")
	}
	return u, nil
}

// mayFollow allows a redirect or link to https, and one from http to http on loopback.
func mayFollow(from, to *url.URL) bool {
	return to.Scheme == "https" || (to.Scheme == "http" && from.Scheme == "http" && isSecure(to))
}

// sameOrigin reports whether two URLs have the same scheme, host and port. Only then may the token
// for one be sent to the other.
func sameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && a.Host == b.Host }

// isSecure reports whether u is https or on loopback, so that nobody on the network can read it.
func isSecure(u *url.URL) bool {
	address, _ := netip.ParseAddr(u.Hostname())
	return u.Scheme == "https" || u.Hostname() == "localhost" || address.IsLoopback()
}
