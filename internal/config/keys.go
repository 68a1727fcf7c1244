// Package config declares every setting and secret, and is the only package
// that reads them from the environment.
package config

// Key is the name of one JOOR setting, which is also its environment variable.
type Key string

// The keys. Catalog describes each.
const (
	WebhookSecret         Key = "JOOR_WEBHOOK_SECRET"
	WebhookSecretPrevious Key = "JOOR_WEBHOOK_SECRET_PREVIOUS"
	SignatureHeader       Key = "JOOR_SIGNATURE_HEADER"
	TimestampHeader       Key = "JOOR_TIMESTAMP_HEADER"
	SignedContent         Key = "JOOR_SIGNED_CONTENT"
	DeliveryIDHeader      Key = "JOOR_DELIVERY_ID_HEADER"
	JoorEnv               Key = "JOOR_ENV"
	TokenURL              Key = "JOOR_TOKEN_URL"
	APIURL                Key = "JOOR_API_URL"
	AccountID             Key = "JOOR_ACCOUNT_ID"
	ClientID              Key = "JOOR_CLIENT_ID"
	ClientSecret          Key = "JOOR_CLIENT_SECRET"
	Username              Key = "JOOR_USERNAME"
	Password              Key = "JOOR_PASSWORD"
	SubscriptionURL       Key = "JOOR_SUBSCRIPTION_URL"
	StatsURL              Key = "JOOR_STATS_URL"
	ExportURL             Key = "JOOR_EXPORT_URL"
	ExportPaging          Key = "JOOR_EXPORT_PAGING"
	Fields                Key = "JOOR_FIELDS"
)

// Entry declares a key.
type Entry struct {
	Key     Key
	Meaning string
	Secret  bool   // the value must never be shown
	Owned   bool   // it belongs to one account: see Resolve
	Why     string // why it is, or is not, the account's own
}

const (
	oneScheme      = "JOOR signs for every account alike"
	oneAPI         = "every account is on the same JOOR"
	oneIntegration = "it identifies the integration, which may serve several brands"
	ownWebhook     = "each subscription has its own"
	ownLogin       = "it opens one brand's data"
)

// Catalog declares every key. None has a default: a missing key turns its
// feature off.
var Catalog = []Entry{
	{WebhookSecret, "HMAC-SHA256 key of the webhooks, as it was issued: text, `whsec_…`, base64 or hex", true, true, ownWebhook},
	{WebhookSecretPrevious, "a second key that is accepted during a rotation", true, true, ownWebhook},
	{SignatureHeader, "header that carries the signature", false, false, oneScheme},
	{TimestampHeader, "header that carries the time of signing; the signature's header again means `t=…,v1=…`", false, false, oneScheme},
	{SignedContent, "what is signed, made of `{body}`, `{timestamp}` and `{id}`, such as `{timestamp}.{body}`", false, false, oneScheme},
	{DeliveryIDHeader, "header that carries the delivery ID; unset, it is the body's top-level `delivery_id`", false, false, oneScheme},
	{JoorEnv, "`sandbox` or `production`: picks JOOR's documented hosts", false, false, oneAPI},
	{TokenURL, "token endpoint, in place of the one that `JOOR_ENV` picks", false, false, oneAPI},
	{APIURL, "base of the v4 API, in place of the one that `JOOR_ENV` picks", false, false, oneAPI},
	{AccountID, "the brand's account ID at JOOR", false, true, ownLogin},
	{ClientID, "OAuth client ID", false, false, oneIntegration},
	{ClientSecret, "OAuth client secret", true, false, oneIntegration},
	{Username, "user name for the password grant", false, true, ownLogin},
	{Password, "password for the password grant", true, true, ownLogin},
	{SubscriptionURL, "the subscription's URL: what comes before `/deliveries` and `/resume`", false, true, ownWebhook},
	{StatsURL, "the subscription's stats, if its own reply lacks them", false, true, ownWebhook},
	{ExportURL, "the bulk export of the catalog", false, true, ownLogin},
	{ExportPaging, "how the export is paged, if doctor says to set it: `page`, `offset`, `cursor` or `none`", false, false, oneAPI},
	{Fields, "where JOOR's replies differ from our assumptions, such as `status=state,expired_24h=counts.lost`", false, false, oneAPI},
}
