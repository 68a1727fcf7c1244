package destination_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/destination"
)

func parse(t testing.TB, text string) *destination.Definition {
	t.Helper()
	d, err := destination.Parse(text)
	require.NoError(t, err)
	return d
}

func TestAnEmptyDefinitionHasEveryDefault(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"", "\n", "# nothing\n", "---\n", "{}"} {
		require.Equal(t, &destination.Definition{Parts: catalog.AllParts, Batch: 1, Concurrency: 4, Timeout: 30 * time.Second}, parse(t, text))
	}
}

func TestEveryKeyIsRead(t *testing.T) {
	t.Parallel()
	const text = `url: https://pim.example/hook
accounts: [eu, 2027]
start: now
every_change: true
parts: [prices, core]
rate: 120/min
concurrency: 64
timeout: 1m30s
auth:
  oauth2: {token_url: /token, client_id: id, client_secret: key, username: me, password_secret: a_password, scope: a b, client_in: body}
`
	want := &destination.Definition{
		URL: "https://pim.example/hook", Accounts: []string{"eu", "2027"}, StartNow: true, EveryChange: true,
		Parts: catalog.Only(catalog.Core).With(catalog.Prices), Batch: 1, Interval: time.Second / 2, Concurrency: 64, Timeout: 90 * time.Second,
		Auth: destination.Auth{
			Kind: destination.OAuth2, TokenURL: "/token", ClientID: "id", Secret: "key", Username: "me", PasswordSecret: "a_password",
			Scope: "a b", ClientInBody: true,
		},
	}
	require.Equal(t, want, parse(t, text))
	require.Equal(t, want, parse(t, "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")), "as Notepad saves it")
	require.Equal(t, []string{"a_password", "key"}, want.SecretNames())
	require.True(t, parse(t, "accounts: all").AllAccounts)
}

func TestAMistakeIsRefusedWithItsLine(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"start: now\nbacth: 3":             `line 2: unknown key "bacth": did you mean batch?`,
		"colour: red":                      `line 1: unknown key "colour": use one of accounts, auth,`,
		"batch: 3\n\nbatch: 4":             "line 3: batch is already on line 1",
		"\nbatch: 1001":                    "line 2: batch must be a whole number from 1 to 1000",
		"batch:":                           "line 1: batch must be a whole number",
		"concurrency: 0":                   "line 1: concurrency must be a whole number from 1 to 64",
		"every_change: yes":                "line 1: every_change must be false or true",
		"rate: 10":                         "line 1: rate must be a number of requests and a unit",
		"rate: 0/s":                        "line 1: rate must",
		"timeout: 30":                      "line 1: timeout must be a time such as",
		"parts:\n  - core\n  - skus":       "line 3: parts must be a list of some of core, images",
		"parts: []":                        "line 1: parts must be a list",
		"accounts: eu":                     "line 1: accounts must be all, or a list",
		"accounts: [eu, eu]":               "line 1: accounts has the same entry twice",
		"url: ftp://a":                     "line 1: url: the URL must begin with http",
		"- a":                              `line 1: must be lines of "key: value"`,
		"batch: 1\n---\nbatch: 2":          "line 2: a second document",
		"start: now\nauth:\n\tbearer: key": "line 3: it is indented with a tab",
		"request: |\n  {body: 1}\n\t| .":   "line 3: it is indented with a tab",
		"batch: 1\nauth:\n  bearer: a\n basic: b":   "line 4: this is not valid YAML",
		"batch: 1\nrate: 1/s\nfilter: .a | {b: 1}":  "line 3: this is not valid YAML",
		"batch: 1\nstart: n\x00ow":                  "line 2: this is not plain text",
		"batch: 1\n# caf\xe9":                       "line 2: this is not plain text",
		strings.Repeat("#\n", 40_000):               "the file is larger than 64 KiB",
		"request: {body: 1}":                        "line 1: request must be a jq program",
		"\nrequest: |\n  # a\n\n  {a: 1,\n  b: }\n": `line 6: request: unexpected token "}"`,
		"request: |\n  {a: 1,\n   b: 2\n\nbatch: 1": "line 3: request: unexpected EOF",
		"request: >\n  {a: 1,\n  b: ]\n  }":         `line 3: request: unexpected token "]"`,
		"errors: |\n  # size\n  .a |\n  size":       "line 4: errors: function not defined: size/0",
		"errors: |\n  .a |\n  $b":                   "line 3: errors: variable not defined: $b",
		"errors: |\n  # only a comment":             "line 2: errors: missing query",
		"request: |\n  {now: 1,\n   at: now}":       "line 3: request: now is not available: a retry must send the same content",
		"filter: .core.a == 1\n  and .name == 2":    `line 2: filter: unknown field "name"`,
		"filter: any(.colections[]?; .name)":        `line 1: filter: unknown field "colections": did you mean collections?`,
		"request: |\n  {\n  path: \"/a/\\(.a)\"}":   "line 3: request: write the path as a list",
		"request: |\n  .[] |\n  {path: (\"/\"+.a)}": "line 3: request: write the path as a list",
		"auth: {}":                                 "line 1: auth must have exactly one of",
		"auth:\n  bearer: a\n  basic: b":           "line 1: auth must have exactly one of",
		"auth:\n  bearer: URL":                     "line 2: auth.bearer: url, signing_secret and previous_signing_secret are joorsync's own",
		"auth:\n  basic:\n    username: me":        "line 2: auth.basic needs password_secret",
		"auth:\n  header: {name: Host, secret: a}": "line 2: auth.header.name: only joorsync may set",
		"auth:\n  oauth2: {token_url: //a/b}":      "line 2: auth.oauth2.token_url: the URL must begin",
		"auth:\n  oauth2: {token_url: /t, client_id: a, client_secret: b, username: c}": "line 2: auth.oauth2 needs both username and password_secret",
	} {
		_, err := destination.Parse(text)
		require.ErrorContains(t, err, want, "%.80q", text)
	}
}

func TestAMistakeQuotesNoSecret(t *testing.T) {
	t.Parallel()
	const secret = "sk-live-4eC39HqLyjWD"
	for _, text := range []string{
		"@", "@: 1", "auth: @", "auth:\n  bearer: @", "auth:\n  bearer: *@", "auth:\n  bearer: !@", "auth:\n  basic: {password: @}",
		"url: https://me:@@host/", "url: https://host/@%zz", "url: https://host:@/", "url: @", "timeout: @", "parts: [@]", "batch: @",
	} {
		_, err := destination.Parse(strings.Replace(text, "@", secret, 1))
		require.ErrorContains(t, err, "line ", text)
		require.NotContains(t, err.Error(), "4eC39", text)
	}
}

func TestDefinitionsAreComparedByWhatTheyDo(t *testing.T) {
	t.Parallel()
	d := parse(t, "filter: .core.a==1\nrequest: '{body: .}'")
	same := parse(t, "rate: 1/s\nfilter: |\n  # why\n  .core.a == 1\nrequest: '{body:.}'")
	require.True(t, d.SameFilter(same) && d.SameRequests(same))
	require.False(t, d.SameFilter(parse(t, "filter: .core.a == 2")) || d.SameFilter(parse(t, "")))
	for _, text := range []string{"", "request: '{body: 1}'", "request: '{body: .}'\nbatch: 1", "request: '{body: .}'\nparts: [core]"} {
		require.False(t, d.SameRequests(parse(t, text)), text)
	}
}

func TestTheManualsExamplesAreValid(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/definitions.md")
	require.NoError(t, err)
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	require.Len(t, examples, 2)
	requests, err := parse(t, examples[0][1]).Requests(t.Context(), repriced("42"))
	require.NoError(t, err)
	require.Equal(t, "PUT /products/42", requests[0].Method+" "+requests[0].Path)
	reply := destination.Reply{Status: 200, Body: []byte(`{"rejected":[{"id":42,"message":"no"}]}`)}
	require.Equal(t, map[int]string{1: "no"}, judge(t, parse(t, examples[1][1]), "PUT", reply).Refused)
}

func FuzzParse(f *testing.F) {
	f.Add("batch: 2\nfilter: &a |\n  .core.a == \"\\(1)\"\nerrors: *a\nrequest: \"{path: [1 + 2]}\"\nauth: {bearer: a}")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := destination.Parse(text); err != nil {
			require.Regexp(t, `^line [1-9]\d*: |^the file is larger`, err.Error())
		}
	})
}
