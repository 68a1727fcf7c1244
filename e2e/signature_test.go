package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"

	"joorsync/internal/testenv"
)

const signatureSecret = "whsec_plain text"

func signatureMAC(content string) []byte {
	mac := hmac.New(sha256.New, []byte(signatureSecret))
	mac.Write([]byte(content))
	return mac.Sum(nil)
}

// signatureStyles signs as other webhook senders do. None of them is JOOR's scheme, which is not public.
var signatureStyles = map[string]struct {
	headers  func(id, now, body string) map[string]string
	settings string // signature header, timestamp header, signed content, ID header
}{
	"Stripe": {func(_, now, body string) map[string]string {
		return map[string]string{"Stripe-Signature": fmt.Sprintf("t=%s,v1=%x,v0=%x", now, signatureMAC(now+"."+body), signatureMAC(""))}
	}, "Stripe-Signature Stripe-Signature {timestamp}.{body} "},
	"GitHub": {func(id, _, body string) map[string]string {
		return map[string]string{
			"X-Hub-Signature-256": fmt.Sprintf("sha256=%x", signatureMAC(body)), "X-Hub-Signature": "sha1=" + strings.Repeat("0", 40),
			"X-GitHub-Delivery": id, "X-GitHub-Hook-ID": "292430182",
		}
	}, "X-Hub-Signature-256  {body} "},
	"Shopify": {func(id, _, body string) map[string]string {
		return map[string]string{
			"X-Shopify-Hmac-Sha256": base64.StdEncoding.EncodeToString(signatureMAC(body)),
			"X-Shopify-Webhook-Id":  id, "X-Shopify-Triggered-At": time.Now().Format(time.RFC3339Nano),
		}
	}, "X-Shopify-Hmac-Sha256  {body} "},
	"Slack": {func(_, now, body string) map[string]string {
		return map[string]string{"X-Slack-Signature": fmt.Sprintf("v0=%x", signatureMAC("v0:"+now+":"+body)), "X-Slack-Request-Timestamp": now}
	}, "X-Slack-Signature X-Slack-Request-Timestamp v0:{timestamp}:{body} "},
	"Standard Webhooks": {func(id, now, body string) map[string]string {
		return map[string]string{
			"webhook-signature": "v1," + base64.StdEncoding.EncodeToString(signatureMAC("")) +
				" v1," + base64.StdEncoding.EncodeToString(signatureMAC(id+"."+now+"."+body)),
			"webhook-id": id, "webhook-timestamp": now,
		}
	}, "Webhook-Signature Webhook-Timestamp {id}.{timestamp}.{body} Webhook-Id"},
}

func TestDetectedSettingsVerifyEachStyleOfSignature(t *testing.T) {
	t.Parallel()
	s := testenv.NewStack(t, testenv.Options{Env: map[string]string{
		"JOOR_WEBHOOK_SECRET": signatureSecret, "JOOR_SIGNATURE_HEADER": "", "JOOR_TIMESTAMP_HEADER": "",
		"JOOR_SIGNED_CONTENT": "", "JOOR_DELIVERY_ID_HEADER": "",
	}})
	dir := t.TempDir()
	capturing := s.Start("ingress", "JOORSYNC_CAPTURE_DIR="+dir)

	captured := 0
	for name, style := range signatureStyles {
		post := func(p *testenv.Process, id, tampering string) string {
			body := fmt.Sprintf(`{"event": "product.deleted", "data": {"product_id": %q}}`, name+id)
			req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, p.WebhookURL, strings.NewReader(body+tampering))
			require.NoError(t, err)
			for header, value := range style.headers(id, strconv.FormatInt(time.Now().Unix(), 10), body) {
				req.Header.Set(header, value)
			}
			return ingressAnswer(req)
		}
		require.Contains(t, post(capturing, "first", ""), "503 account default has webhooks turned off", name)
		captured++
		printed := s.MustRun("signature", "detect", filepath.Join(dir, fmt.Sprintf("rejected-%d.http", captured)))
		require.NotContains(t, printed, signatureSecret)
		require.Equal(t, !strings.Contains(style.settings, "{timestamp}"), strings.Contains(printed, "old requests cannot be refused"), printed)

		settings := strings.Split(printed, "\n")[:4]
		var values []string
		for _, setting := range settings {
			_, value, _ := strings.Cut(setting, "=")
			values = append(values, value)
		}
		require.Equal(t, style.settings, strings.Join(values, " "))

		p := s.Start("ingress", settings...)
		p.AwaitLog("connected to the inbox")
		require.Equal(t, "200 ok", post(p, "second", ""), name)
		require.Contains(t, post(p, "third", " "), "503 the signature does not match", name)
		p.Kill()
	}

	wrongSecret := s.Command("signature", "detect", filepath.Join(dir, "rejected-1.http"))
	wrongSecret.Env = append(wrongSecret.Env, "JOOR_WEBHOOK_SECRET=another")
	result := testenv.Finish(t, wrongSecret)
	require.Equal(t, 1, result.Code)
	require.Empty(t, result.Stdout)
	require.Contains(t, result.Stderr, "Tried:")
}

// The signer is the Standard Webhooks reference library, which shares no code with joorsync.
func TestEachFormOfSecretVerifiesAndIsDetected(t *testing.T) {
	t.Parallel()
	s := testenv.NewStack(t, testenv.Options{Env: map[string]string{
		"JOOR_SIGNATURE_HEADER": "Webhook-Signature", "JOOR_TIMESTAMP_HEADER": "Webhook-Timestamp",
		"JOOR_SIGNED_CONTENT": "{id}.{timestamp}.{body}", "JOOR_DELIVERY_ID_HEADER": "Webhook-Id",
	}})
	key := []byte("\xfb\xff\xfe a key of 32 bytes, not text\x00")
	issued, hexadecimal := "whsec_"+base64.StdEncoding.EncodeToString(key), hex.EncodeToString(key)
	reference, err := standardwebhooks.NewWebhook(issued)
	require.NoError(t, err)
	keyedWith := func(key string) *standardwebhooks.Webhook {
		signer, err := standardwebhooks.NewWebhookRaw([]byte(key))
		require.NoError(t, err)
		return signer
	}
	signed := func(signer *standardwebhooks.Webhook, url, id string) *http.Request {
		body, now := `{"event": "product.deleted", "data": {"product_id": "1"}}`, time.Now()
		signature, err := signer.Sign(id, now, []byte(body))
		require.NoError(t, err)
		req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
		require.NoError(t, err)
		req.Header.Set("webhook-id", id)
		req.Header.Set("webhook-timestamp", strconv.FormatInt(now.Unix(), 10))
		req.Header.Set("webhook-signature", signature)
		return req
	}
	detect := func(signer *standardwebhooks.Webhook, secret string) testenv.Result {
		saved, err := httputil.DumpRequest(signed(signer, "http://localhost/webhooks/joor", "saved"), true)
		require.NoError(t, err)
		file := filepath.Join(t.TempDir(), "request.http")
		require.NoError(t, os.WriteFile(file, saved, 0o600))
		command := s.Command("signature", "detect", file)
		command.Env = append(command.Env, "JOOR_WEBHOOK_SECRET="+secret)
		result := testenv.Finish(t, command)
		require.NotContains(t, result.Stdout+result.Stderr, strings.Trim(secret, `"'`))
		return result
	}

	for i, c := range []struct {
		secret, form string
		signer       *standardwebhooks.Webhook
	}{
		{issued, "base64 after whsec_", reference},
		{base64.RawURLEncoding.EncodeToString(key), "base64", reference},
		{strings.ToUpper(hexadecimal), "hex", reference},
		{`"` + issued + `"`, "base64 after whsec_, without the quotes around it", reference},
		{issued, "text", keyedWith(issued)},
		{hexadecimal, "text", keyedWith(hexadecimal)},
	} {
		t.Run(c.form, func(t *testing.T) {
			p := s.Start("ingress", "JOOR_WEBHOOK_SECRET="+c.secret)
			defer p.Kill()
			p.AwaitLog("connected to the inbox")
			require.Equal(t, "200 ok", ingressAnswer(signed(c.signer, p.WebhookURL, fmt.Sprint("right", i))))
			require.Contains(t, ingressAnswer(signed(keyedWith("another"), p.WebhookURL, "wrong")), "503 the signature does not match")

			printed := detect(c.signer, c.secret).Stdout
			require.Contains(t, printed, "JOOR_SIGNED_CONTENT={id}.{timestamp}.{body}\n")
			require.Contains(t, printed, "JOOR_WEBHOOK_SECRET, read as "+c.form+".")
		})
	}
}

// ingressAnswer returns the status code and body, as in "200 ok", or the error of the connection.
func ingressAnswer(req *http.Request) string {
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err.Error()
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body) // a body cut short fails the caller's comparison
	return fmt.Sprintf("%d %s", resp.StatusCode, strings.TrimSpace(string(body)))
}
