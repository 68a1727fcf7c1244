package ingress

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/config"
	"joorsync/internal/starter"
)

func TestTheRawBytesAreVerifiedAndPassedOn(t *testing.T) {
	t.Parallel()
	in := startIngress(t)
	body := "\ufeff{ \"name\" :\t\"Crêpe <b> & 絹\",\r\n\"x\":\"\\u00e9\xff\" }\n"
	before := catalog.Arrival(time.Now())
	require.Equal(t, "200 ok", in.send(signed("d-1", body)))

	d := in.temporal.deliveries()[0]
	require.Equal(t, catalog.Delivery{Account: "default", ID: "d-1", Body: []byte(body), ReceivedAt: catalog.Arrival(d.ReceivedAt)}, d)
	require.WithinRange(t, d.ReceivedAt, before, time.Now())
	require.Zero(t, in.inbox.called())

	respaced := strings.Replace(signed("d-2", body).String(), ":\t", ": ", 1)
	require.Contains(t, in.sendText(respaced), "503 the signature does not match")
	require.Len(t, in.temporal.deliveries(), 1)
}

func TestThePreviousSecretVerifiesAndIsCounted(t *testing.T) {
	t.Parallel()
	in := startIngress(t)
	require.Equal(t, "200 ok", in.send(signed("d-1", "{}").with("old key")))
	require.Equal(t, map[string]float64{"default previous": 1, "default current": 0, "unset previous": 0, "unset current": 0}, in.counts("secret_matches_total"))

	in.setAccount("default", scheme(config.Values{config.WebhookSecretPrevious: ""}))
	require.Contains(t, in.send(signed("d-1", "{}").with("old key")), "503 the signature does not match")
}

func TestATimestampTenMinutesOffNamesTheClock(t *testing.T) {
	t.Parallel()
	in := startIngress(t)
	for _, offset := range []time.Duration{-10 * time.Minute, 10 * time.Minute} {
		r := signed("d-1", "{}")
		r.at = r.at.Add(offset)
		require.Regexp(t, "^503 .* our clock", in.send(r))
		require.Contains(t, in.send(r.with("forged")), "503 the signature does not match")
	}
	require.Contains(t, in.logged(), "check this machine's clock")
	require.Empty(t, in.temporal.deliveries())
}

func TestOneAccountsSecretOpensNoOther(t *testing.T) {
	t.Parallel()
	in := startIngress(t)
	in.setAccount("acme", scheme(config.Values{config.WebhookSecret: "acme key"}))
	r := signed("d-1", "{}").to("/webhooks/joor/acme")
	require.Contains(t, in.send(r), "503 the signature does not match")
	require.Equal(t, "200 ok", in.send(r.with("acme key")))
	require.Equal(t, "acme", in.temporal.deliveries()[0].Account)
}

func TestAnAccountIsNotCalledUnknownBeforeAccountsAreLoaded(t *testing.T) {
	t.Parallel()
	in := startIngress(t)
	in.loading.Store(true)
	require.Contains(t, in.send(signed("d-1", "{}").to("/webhooks/joor/acme")), "503 the stored accounts are not loaded yet")
	require.Equal(t, "200 ok", in.send(signed("d-1", "{}")))
}

func TestMissingSettingsAreListedAtStartAndInTheAnswer(t *testing.T) {
	t.Parallel()
	in := startIngress(t)
	const missing = "set JOOR_WEBHOOK_SECRET, JOOR_SIGNATURE_HEADER, JOOR_SIGNED_CONTENT, JOOR_TIMESTAMP_HEADER"
	require.Equal(t, "200 ok", in.get("/healthz"))
	require.Contains(t, in.logged(), missing)
	require.Regexp(t, "^503 .*"+missing, in.send(signed("d-1", "{}").to("/webhooks/joor/unset").with("")))
}

func TestTheDeliveryIDComesFromTheHeaderThenTheBodyThenAHash(t *testing.T) {
	t.Parallel()
	in := startIngress(t)
	idOf := func(r request) string {
		require.Equal(t, "200 ok", in.send(r))
		all := in.temporal.deliveries()
		return all[len(all)-1].ID
	}
	long := strings.Repeat("x", catalog.MaxID+1)
	require.Equal(t, "header", idOf(signed("header", `{"delivery_id":"body"}`)))
	require.Equal(t, "body", idOf(signed("", `{"delivery_id":"body"}`)))
	require.Equal(t, catalog.HashID(long), idOf(signed(long, "{}")))
	require.Equal(t, catalog.HashID("a\x00"), idOf(signed("", `{"delivery_id":"a\u0000"}`)))
	require.NotContains(t, in.logged(), "has no delivery ID")

	r := signed("", "not JSON")
	later, other := r, r
	later.at, other.body = r.at.Add(time.Second), "nor this"
	require.Equal(t, idOf(r), idOf(r.with("old key")))
	require.NotEqual(t, idOf(r), idOf(later))
	require.NotEqual(t, idOf(r), idOf(other))
	require.Contains(t, in.logged(), "has no delivery ID")
}

func TestASignedIDIsFoundAtTheEndOfABodyOfAnySize(t *testing.T) {
	t.Parallel()
	in := startIngress(t)
	in.setAccount("default", config.Values{config.WebhookSecret: "key", config.SignatureHeader: "Sig", config.SignedContent: "{id}.{body}"})
	for _, size := range []int{0, starter.MaxInlineBody} {
		body := `{"data":"` + strings.Repeat("x", size) + `","delivery_id":"d-1"}`
		require.Equal(t, "200 ok", in.sendText(fmt.Sprintf("POST /webhooks/joor HTTP/1.1\r\nHost: test\r\nSig: %x\r\nContent-Length: %d\r\n\r\n%s",
			mac("key", "d-1."+body), len(body), body)))
	}
}

func TestBodiesTooLargeForAHistoryGoToTheInboxAlone(t *testing.T) {
	t.Parallel()
	for _, chunked := range []bool{false, true} {
		in := startIngress(t)
		r := signed("d-1", strings.Repeat("0123456789abcdef", starter.MaxInlineBody/16))
		r.chunked = chunked
		require.Equal(t, "200 ok", in.send(r))
		require.Equal(t, []byte(r.body), in.temporal.deliveries()[0].Body)

		r.body += "!"
		require.Equal(t, "200 ok", in.send(r))
		require.Equal(t, []byte(r.body), in.inbox.deliveries()[0].Body)
		require.Contains(t, in.send(r.with("forged")), "503 the signature does not match")

		in.inbox.set(failing)
		require.Regexp(t, "^503 .*too large for Temporal", in.send(r))
		require.Equal(t, 1, in.temporal.called())
		require.Subset(t, in.counts("accepted_total"), map[string]float64{"default temporal": 1, "default inbox": 1})
	}
}

func TestABackEndsErrorIsLoggedAndNotSent(t *testing.T) {
	t.Parallel()
	in := startIngress(t)
	in.temporal.set(failing)
	in.inbox.set(failing)
	require.Equal(t, "503 neither Temporal nor the inbox took the delivery within 4 s", in.send(signed("d-1", "{}")))
	require.Regexp(t, "reason=storage .*d-1.*db.internal", in.logged())
}

func TestAFloodOfRefusalsIsCountedInFullAndLoggedInPart(t *testing.T) {
	t.Parallel()
	in := startIngress(t)
	for n := range 200 {
		require.Contains(t, in.send(signed("d-1", "{}").to(fmt.Sprint("/webhooks/joor/stranger", n))), "503 no such account")
	}
	require.Subset(t, in.counts("rejections_total"), map[string]float64{"unknown_account": 200})
	require.Len(t, in.counts("rejections_total"), len(reasons))
	require.Len(t, in.counts("accepted_total"), 4)
	require.Less(t, strings.Count(in.logged(), "reason=unknown_account"), 100)

	in.send(signed("d-1", "{}").with("forged"))
	require.Contains(t, in.logged(), "reason=signature")
}
