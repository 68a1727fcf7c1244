package destination

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"joorsync/internal/destination/yamlfile"
)

// AuthKind is a way to log in.
type AuthKind string

// The ways, which are also the keys under auth.
const (
	NoAuth     AuthKind = ""
	BearerAuth AuthKind = "bearer"
	BasicAuth  AuthKind = "basic"
	HeaderAuth AuthKind = "header"
	OAuth2     AuthKind = "oauth2"
)

// Auth says how to log in. It holds the names of secrets, and never their values.
type Auth struct {
	Kind AuthKind

	Secret         string // Bearer and Header: the key. OAuth2: the client's secret
	Username       string // Basic, and OAuth2 with the password grant
	PasswordSecret string

	Header, Prefix string // Header: its name, and what comes before the key

	TokenURL        string // OAuth2: a URL, or a path on the destination's host
	ClientID        string
	Scope, Audience string
	ClientInBody    bool // the client's ID and secret go in the form, and not in a Basic header
}

// SecretNames lists the secrets that auth needs, in order.
func (d *Definition) SecretNames() (names []string) {
	for _, name := range []string{d.Auth.Secret, d.Auth.PasswordSecret} {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

var secretName = regexp.MustCompile(`^\w{1,30}$`)

// CheckSecretName refuses a name that auth cannot use. The error never quotes it.
func CheckSecretName(name string) error {
	if !secretName.MatchString(name) {
		return errors.New("give the name of a secret, and not its value: up to 30 letters, digits and _, such as api_key")
	}
	if slices.Contains(OwnKeys, strings.ToLower(name)) {
		return errors.New("url, signing_secret and previous_signing_secret are joorsync's own: give the secret another name")
	}
	return nil
}

func (a *Auth) read(v yamlfile.Value) error {
	const onlyOne = "must have exactly one of bearer, basic, header and oauth2"
	ways := yamlfile.Readers{}
	for kind, read := range map[AuthKind]yamlfile.Reader{
		BearerAuth: yamlfile.Text(&a.Secret, CheckSecretName), BasicAuth: a.readBasic, HeaderAuth: a.readHeader, OAuth2: a.readOAuth2,
	} {
		ways[string(kind)] = func(way yamlfile.Value) error {
			if a.Kind != NoAuth {
				return v.Mistake(onlyOne)
			}
			a.Kind = kind
			return read(way)
		}
	}
	if err := v.Fields(ways); err != nil || a.Kind != NoAuth {
		return err
	}
	return v.Mistake(onlyOne)
}

func (a *Auth) readBasic(v yamlfile.Value) error {
	return v.Fields(yamlfile.Readers{
		"username": yamlfile.Text(&a.Username, func(name string) error {
			if strings.Contains(name, ":") {
				return errors.New("it cannot have a colon")
			}
			return nil
		}),
		"password_secret": yamlfile.Text(&a.PasswordSecret, CheckSecretName),
	}, "username", "password_secret")
}

func (a *Auth) readHeader(v yamlfile.Value) error {
	return v.Fields(yamlfile.Readers{
		"name":   yamlfile.Text(&a.Header, checkHeaderName),
		"prefix": yamlfile.Text(&a.Prefix, CheckHeaderValue),
		"secret": yamlfile.Text(&a.Secret, CheckSecretName),
	}, "name", "secret")
}

func (a *Auth) readOAuth2(v yamlfile.Value) error {
	err := v.Fields(yamlfile.Readers{
		"token_url":       yamlfile.Text(&a.TokenURL, checkTokenURL),
		"client_id":       yamlfile.Text(&a.ClientID, nil),
		"client_secret":   yamlfile.Text(&a.Secret, CheckSecretName),
		"client_in":       yamlfile.Either(&a.ClientInBody, "header", "body"),
		"username":        yamlfile.Text(&a.Username, nil),
		"password_secret": yamlfile.Text(&a.PasswordSecret, CheckSecretName),
		"scope":           yamlfile.Text(&a.Scope, nil),
		"audience":        yamlfile.Text(&a.Audience, nil),
	}, "token_url", "client_id", "client_secret")
	if err == nil && (a.Username == "") != (a.PasswordSecret == "") {
		return v.Mistake("needs both username and password_secret, or neither")
	}
	return err
}

func checkTokenURL(address string) error {
	if strings.HasPrefix(address, "/") && !strings.HasPrefix(address, "//") {
		address = "https://host" + address
	}
	return CheckURL(address)
}
