package signature

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const prettyBody = "{\n  \"name\": \"Crêpe\",\n  \"delivery_id\": \"d-1\"\n}"

func saved(headers, body string) string {
	return "POST /webhooks/joor HTTP/1.1\r\nHost: example.test\r\n" + headers + "\r\n\r\n" + body
}

func detect(file string) (Detection, error) {
	request, err := ReadRequest(strings.NewReader(file))
	if err != nil {
		return Detection{}, err
	}
	return Detect(request, "key", "old key")
}

func TestHowARequestWasSavedDoesNotChangeItsScheme(t *testing.T) {
	t.Parallel()
	headers := fmt.Sprintf("x-time: 1700000000\r\nx-sig: %x", sign("key", "1700000000."+prettyBody))
	clean := saved(fmt.Sprintf("%s\r\nContent-Length: %d", headers, len(prettyBody)), prettyBody)
	lf := strings.ReplaceAll(clean, "\r\n", "\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, file := range map[string]string{
		"as sent":           clean,
		"LF":                lf,
		"CRLF throughout":   strings.ReplaceAll(lf, "\n", "\r\n") + "\r\n",
		"blank lines":       "\n\n" + clean + "\n\n",
		"BOM":               "\ufeff" + clean,
		"UTF-16":            utf16,
		"HTTP/2":            strings.Replace(clean, "HTTP/1.1", "HTTP/2", 1),
		"headers and body":  headers + "\n\n" + prettyBody + "\n",
		"chunked":           saved(headers+"\r\nTransfer-Encoding: chunked", fmt.Sprintf("%x\r\n%s\r\n0\r\n\r\n", len(prettyBody), prettyBody)),
		"then another text": clean + "HTTP/1.1 503 Service Unavailable\r\n",
	} {
		found, err := detect(file)
		require.NoError(t, err, name)
		require.Equal(t, Detection{
			Settings: Settings{SignatureHeader: "X-Sig", TimestampHeader: "X-Time", SignedContent: "{timestamp}.{body}"},
			Secret:   Current, Form: "text", Warnings: []string{},
		}, found, name)
	}
}

func TestDetectFindsASignedIDInTheBodyAndThePreviousSecret(t *testing.T) {
	t.Parallel()
	found, err := detect(saved(fmt.Sprintf("Sig: %x", sign("old key", prettyBody+"\nd-1")), prettyBody))
	require.NoError(t, err)
	require.Equal(t, Settings{SignatureHeader: "Sig", SignedContent: `{body}\n{id}`}, found.Settings)
	require.Equal(t, Previous, found.Secret)
}

func TestAnUnsignedIDHeaderIsOnlySuggested(t *testing.T) {
	t.Parallel()
	found, err := detect(saved(fmt.Sprintf("X-Request-Id: 1\r\nX-Webhook-Id: 2\r\nSig: %x", sign("key", "{}")), "{}"))
	require.NoError(t, err)
	require.Empty(t, found.Settings.DeliveryIDHeader)
	require.Contains(t, found.Warnings[1], "set JOOR_DELIVERY_ID_HEADER=X-Webhook-Id")
}

func TestDetectSaysWhyItFoundNothing(t *testing.T) {
	t.Parallel()
	for want, file := range map[string]string{
		`timestamp headers  "Time"`:      saved(fmt.Sprintf("Time: 1700000000\r\nSig: %x", sign("another key", "{}")), "{}"),
		`the headers are ["Host" "Sig"]`: saved("Sig: sha1=da39a3ee5e6b4b0d3255bfef95601890afd80709", "{}"),
		"not an HTTP request":            "JOOR_WEBHOOK_SECRET=hunter2\n",
		"over the limit of 4 MiB":        strings.Repeat("x", maxRequestFile+1),
	} {
		_, err := detect(file)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "hunter2")
	}
}
