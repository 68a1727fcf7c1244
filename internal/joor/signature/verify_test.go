package signature

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/config"
)

func sign(secret, content string) []byte {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(content))
	return mac.Sum(nil)
}

func check(t testing.TB, s Settings, h http.Header, body string) error {
	t.Helper()
	scheme, err := newScheme(s)
	require.NoError(t, err)
	claim, err := scheme.Read(h)
	if err != nil {
		return err
	}
	_, err = claim.Verify(Bytes(body))
	return err
}

func bodyOnly(secret string) Settings {
	return Settings{Secret: secret, SignatureHeader: "sig", SignedContent: "{body}"}
}

func timestamped(header string) Settings {
	return Settings{Secret: "key", SignatureHeader: "sig", TimestampHeader: header, SignedContent: "{timestamp}.{body}"}
}

// The HMAC-SHA-256 test cases of RFC 4231, section 4, except the fifth, which is truncated.
func TestAgreesWithRFC4231(t *testing.T) {
	t.Parallel()
	counting, err := hex.DecodeString("0102030405060708090a0b0c0d0e0f10111213141516171819")
	require.NoError(t, err)
	for _, c := range []struct{ key, data, mac string }{
		{strings.Repeat("\x0b", 20), "Hi There", "b0344c61d8db38535ca8afceaf0bf12b881dc200c9833da726e9376c2e32cff7"},
		{"Jefe", "what do ya want for nothing?", "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"},
		{strings.Repeat("\xaa", 20), strings.Repeat("\xdd", 50), "773ea91e36800e46854db8ebd09181a72959098b3ef8c122d9635514ced565fe"},
		{string(counting), strings.Repeat("\xcd", 50), "82558a389a443c0ea4cc819899f2083a85f0faa3e578f8077a2e3ff46729665b"},
		{
			strings.Repeat("\xaa", 131), "Test Using Larger Than Block-Size Key - Hash Key First",
			"60e431591ee0b67f0d8a26aacbf5b77f8e0bc6213728c5140546040f0ee37f54",
		},
		{
			strings.Repeat("\xaa", 131), "This is a test using a larger than block-size key and a larger than block-size data. " +
				"The key needs to be hashed before being used by the HMAC algorithm.",
			"9b09ffa71b942fcb27635fbcd5b0e944bfdc63644f0713938a7f51535c3a35e2",
		},
	} {
		err := check(t, bodyOnly(c.key), http.Header{"Sig": {c.mac}}, c.data)
		require.NoError(t, err)
		err = check(t, bodyOnly(c.key), http.Header{"Sig": {c.mac}}, c.data+" ")
		require.ErrorIs(t, err, ErrMismatch)
	}
}

func TestAgreesWithOpenSSL(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("openssl"); err != nil {
		t.Skip("openssl is not installed")
	}
	for _, body := range []string{"", "{ \"name\" :\t\"Crêpe <b> & 絹\" }\r\n", "\x00\xff", strings.Repeat("x", 1<<20)} {
		cmd := exec.CommandContext(t.Context(), "openssl", "dgst", "-sha256", "-hmac", "key", "-r")
		cmd.Stdin = strings.NewReader("1700000000." + body)
		out, err := cmd.Output()
		require.NoError(t, err)
		mac, _, _ := strings.Cut(string(out), " ")
		err = check(t, timestamped("Time"), http.Header{"Sig": {mac}, "Time": {"1700000000"}}, body)
		require.NoError(t, err)
		err = check(t, timestamped("Time"), http.Header{"Sig": {mac}, "Time": {"1700000001"}}, body)
		require.ErrorIs(t, err, ErrMismatch)
	}
}

func TestEverySpellingOfASignatureVerifies(t *testing.T) {
	t.Parallel()
	other := hex.EncodeToString(sign("other", ""))
	for n := range 20 { // enough to meet + and / in base64
		body := fmt.Sprint(n)
		mac := sign("key", body)
		for _, text := range []string{
			hex.EncodeToString(mac), strings.ToUpper(hex.EncodeToString(mac)),
			base64.StdEncoding.EncodeToString(mac), base64.RawStdEncoding.EncodeToString(mac),
			base64.URLEncoding.EncodeToString(mac), base64.RawURLEncoding.EncodeToString(mac),
		} {
			for _, values := range [][]string{
				{text}, {"sha256=" + text}, {"v1=" + other + ", v1=" + text}, {"v1," + other + " v1," + text}, {"ts=1;h1=" + text}, {other, text},
			} {
				err := check(t, bodyOnly("key"), http.Header{"Sig": values}, body)
				require.NoError(t, err, values)
			}
		}
	}
}

func TestNoReadingOfASecretGivesAKeyThatAnyoneCouldGuess(t *testing.T) {
	t.Parallel()
	signedWith := func(secret, key string) error {
		s := bodyOnly("key")
		s.PreviousSecret = secret
		return check(t, s, http.Header{"Sig": {hex.EncodeToString(sign(key, "body"))}}, "body")
	}
	for secret, weak := range map[string]string{
		"": "", `""`: `""`, "''": "''", "whsec_": "", "====": "", "whsec_QQ==": "A", "41": "A",
		strings.Repeat("0", 64): "", "whsec_" + strings.Repeat("A", 43): "", strings.Repeat("41", 15): strings.Repeat("A", 15),
	} {
		require.ErrorIs(t, signedWith(secret, weak), ErrMismatch, secret)
	}
	require.NoError(t, signedWith(strings.Repeat("41", 16), strings.Repeat("A", 16)))
	require.NoError(t, signedWith("whsec_QQ==", "whsec_QQ=="))
	require.NoError(t, signedWith(`"quoted"`, `"quoted"`))
}

func TestPlaceholdersInARequestStayText(t *testing.T) {
	t.Parallel()
	s := Settings{Secret: "key", SignatureHeader: "Sig", DeliveryIDHeader: "Id", SignedContent: `{id}\n{body}`}
	err := check(t, s, http.Header{"Id": {"{body}"}, "Sig": {hex.EncodeToString(sign("key", "{body}\n{id}"))}}, "{id}")
	require.NoError(t, err)
}

func TestTimestampsAreComparedAsInstantsBothWays(t *testing.T) {
	t.Parallel()
	scheme, err := newScheme(timestamped("Time"))
	require.NoError(t, err)
	at := time.Unix(1700000000, 0)
	for _, text := range []string{"1700000000", "1700000000000", "2023-11-14T22:13:20Z", "2023-11-15T00:13:20.000+02:00"} {
		claim, err := scheme.Read(http.Header{"Sig": {strings.Repeat("0", 64)}, "Time": {text}})
		require.NoError(t, err)
		require.NoError(t, claim.CheckClock(at.Add(time.Minute), time.Minute))
		require.NoError(t, claim.CheckClock(at.Add(-time.Minute), time.Minute))
		require.ErrorContains(t, claim.CheckClock(at.Add(61*time.Second), time.Minute), "1m1s behind our clock")
		require.ErrorContains(t, claim.CheckClock(at.Add(-61*time.Second), time.Minute), "1m1s ahead of our clock")
	}
}

func TestABadHeaderIsNamed(t *testing.T) {
	t.Parallel()
	mac := strings.Repeat("0", 64)
	for want, h := range map[string]http.Header{
		"no Sig header":                   {"Time": {"1"}},
		"Sig header holds no HMAC-SHA256": {"Sig": {mac[:40]}, "Time": {"1"}},
		"no Time header":                  {"Sig": {mac}},
		"Time header holds no timestamp":  {"Sig": {mac}, "Time": {"99999999999999999999"}},
	} {
		err := check(t, timestamped("time"), h, "")
		require.ErrorContains(t, err, want)
	}
}

func TestABadSettingIsNamed(t *testing.T) {
	t.Parallel()
	for want, change := range map[string]config.Values{
		"set JOOR_WEBHOOK_SECRET":                  {config.WebhookSecret: ""},
		"set JOOR_TIMESTAMP_HEADER":                {config.SignedContent: "{timestamp}{body}"},
		"JOOR_SIGNED_CONTENT: it must hold {body}": {config.SignedContent: "{id}"},
		`unknown placeholder "{time}"`:             {config.SignedContent: "{time}.{body}"},
		"JOOR_SIGNATURE_HEADER: give the header's": {config.SignatureHeader: "Sig:"},
	} {
		env := config.Values{config.WebhookSecret: "key", config.SignatureHeader: "Sig", config.SignedContent: "{body}"}
		for key, value := range change {
			env[key] = value
		}
		_, err := ForAccount(config.Resolve(config.DefaultAccount, env, nil))
		require.ErrorContains(t, err, want)
	}
}

func TestAnUnreadableSettingDiffersFromAnUnsetOne(t *testing.T) {
	t.Parallel()
	unreadable := config.ResolveUnreadable("acme", nil, nil, []config.Key{config.DeliveryIDHeader})
	require.NotEqual(t, SettingsOf(config.Resolve("acme", nil, nil)), SettingsOf(unreadable))
}

// Whatever a header holds, it verifies only if the true signature is in it, and
// nothing that follows a true signature hides it.
func FuzzSignatureHeader(f *testing.F) {
	mac := sign("key", "1700000000.body")
	for _, header := range []string{
		"", "t=", "=,;= ", "t=1700000000,v1=" + hex.EncodeToString(mac), "t=1700000001,v1=" + hex.EncodeToString(mac),
		"ts=1700000000;h1=" + base64.StdEncoding.EncodeToString(mac), "t=2023-11-14T22:13:20Z v1," + strings.Repeat("\n", 43),
		"t=1,v1=" + strings.Repeat("A", 44), "t=281474976710655," + strings.Repeat("_", 43),
	} {
		f.Add(header, "body")
	}
	f.Fuzz(func(t *testing.T, header, body string) {
		if err := check(t, timestamped("Sig"), http.Header{"Sig": {header}}, body); err == nil {
			mac := sign("key", labelledTimestamp([]string{header})+"."+body)
			require.True(t, bytes.Contains(bytes.ToLower([]byte(header)), []byte(hex.EncodeToString(mac))) ||
				strings.Contains(header, base64.StdEncoding.EncodeToString(mac)[:42]) ||
				strings.Contains(header, base64.URLEncoding.EncodeToString(mac)[:42]))
		}
		signed := fmt.Sprintf("t=1700000000,v1=%x,%s", sign("key", "1700000000."+body), header)
		err := check(t, timestamped("Sig"), http.Header{"Sig": {signed}}, body)
		require.NoError(t, err)
	})
}
