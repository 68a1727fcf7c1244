package sender_test

import (
	"fmt"
	"net/http"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/destination"
	"joorsync/internal/destination/sender"
	"joorsync/internal/redact"
)

const secretPath = "/hook/0123456789abcdefgh?key=zyxwvutsrqpo"

func TestAnEchoedSecretIsRemoved(t *testing.T) {
	t.Parallel()
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/token" {
			grant(w, "a-fresh-token", "60")
			return
		}
		fmt.Fprintln(w, r.RequestURI, r.Header.Get("Authorization"), signing[0], named["password"])
	})
	for definition, scheme := range map[string]string{
		"auth: {bearer: key}": "Bearer", oauth: "Bearer", "auth: {basic: {username: me, password_secret: key}}": "Basic",
	} {
		reply := newSender(t, definition, url+secretPath).Send(t.Context(), "msg_1", post)
		require.Contains(t, string(reply.Body), secretPath)
		require.Equal(t, "200 OK\n/hook/[redacted]?key=[redacted] "+scheme+" [redacted] [redacted] [redacted]\n", fmt.Sprintf("%+v", reply))
	}
}

func TestAFailureQuotesNoSecret(t *testing.T) {
	t.Parallel()
	url := serve(t, func(w http.ResponseWriter, r *http.Request) { // Go quotes a status line that it cannot read
		connection, _, _ := http.NewResponseController(w).Hijack()
		defer connection.Close()
		fmt.Fprint(connection, r.RequestURI, "\r\n\r\n")
	})
	reply := newSender(t, "", url+secretPath).Send(t.Context(), "msg_1", destination.Request{Method: http.MethodDelete})
	require.Contains(t, reply.Failure, `"/hook/[redacted]?key=[redacted]"`)
}

func TestNewNamesWhatIsMissing(t *testing.T) {
	t.Parallel()
	const url = "http://127.0.0.1/"
	for want, secrets := range map[string]sender.Secrets{
		"secret url is not set":            {Signing: signing, Named: named},
		"secret key is not set":            {URL: url, Signing: signing},
		"secret signing_secret is not set": {URL: url, Named: named},
		"must be whsec_ and then base64":   {URL: url, Signing: []string{"whsec_!"}, Named: named},
		"secret key cannot be sent":        {URL: url, Signing: signing, Named: map[string]string{"key": "a\n"}},
	} {
		d := parse(t, "auth: {bearer: key}")
		_, err := sender.New(d, secrets)
		require.ErrorContains(t, err, want)
		require.Contains(t, sender.ForPreview(d, secrets).Send(t.Context(), "msg_1", post).Failure, want)
	}
}

func TestAPreviewNeedsAndShowsNoSecret(t *testing.T) {
	t.Parallel()
	request := destination.Request{Method: http.MethodPut, Path: "/a-product-with-a-long-id?q=1", Header: map[string]string{"X-A": "b"}, Body: post.Body}
	for address, secrets := range map[string]sender.Secrets{
		"https://pim.example/hook/***/a-product-with-a-long-id?key=***&q=1": {URL: "https://pim.example" + secretPath, Signing: signing, Named: named},
		"URL/a-product-with-a-long-id?q=1":                                  {},
	} {
		preview := sender.ForPreview(parse(t, oauth), secrets).Preview("msg_1", request)
		require.Equal(t, "PUT "+address+`
Authorization: Bearer [redacted]
Content-Type: application/json
User-Agent: joorsync
Webhook-Id: msg_1
Webhook-Signature: v1,[redacted]
Webhook-Timestamp: NOW
X-A: b

{"name":"Écru"}
`, regexp.MustCompile(`\d{10}`).ReplaceAllString(preview, "NOW"))
	}
}

func TestAURLIsCheckedAndMasked(t *testing.T) {
	t.Parallel()
	for url, want := range map[string]string{
		"https://hooks.example/services/T01/B02/0123456789abcdefghijklmn": "https://hooks.example/services/T01/B02/***",
		"HTTP://[::1]:7700/a?key=1&bare":                                  "http://[::1]:7700/a?key=***&***",
	} {
		require.NoError(t, destination.CheckURL(url))
		require.Equal(t, want, redact.URL(url))
	}
	for url, want := range map[string]string{
		"pim.example/a": "must begin with", "https:///a": "no host", "https://me:pw@pim.example": "use auth", "https://pim.example/#": "fragment",
		"https://pim.example:99999": "port", "https://pim.example/a\n": "not valid", "https://pim.example/?a=b c": "not valid",
	} {
		require.ErrorContains(t, destination.CheckURL(url), want)
	}
	require.Equal(t, "https://pim.example", redact.URL("https://me:pw@pim.example#x"))
}
