package inspect

import (
	"context"
	"errors"
	"net/url"

	"joorsync/internal/config"
	"joorsync/internal/store/accounts"
)

// AccountSummary says where an account's webhook is, and which of its features are on.
type AccountSummary struct {
	Name       string       `json:"name"`
	Webhook    string       `json:"webhook"`
	Webhooks   FeatureState `json:"webhooks"`
	Monitoring FeatureState `json:"monitoring"`
	Export     FeatureState `json:"export"`
}

// FeatureState says whether an account can use a feature.
type FeatureState string

// The states of a feature.
const (
	On         FeatureState = "on"
	Off        FeatureState = "off"        // a key is missing
	Unreadable FeatureState = "unreadable" // a stored value cannot be decrypted
)

// AccountSummaries describes every account. It holds no secret.
func AccountSummaries(accounts config.Accounts, publicURL string) []AccountSummary {
	summaries := []AccountSummary{}
	for _, a := range accounts.All() {
		summaries = append(summaries, AccountSummary{
			Name: a.Name, Webhook: WebhookURL(publicURL, a.Name),
			Webhooks: featureState(a, config.Webhooks), Monitoring: featureState(a, config.Monitoring), Export: featureState(a, config.Export),
		})
	}
	return summaries
}

// AccountNames lists the accounts. While the mirror is down it goes by the inbox's
// copy. Without that too, the list is empty.
func AccountNames(ctx context.Context, from BackEnds) (names []string) {
	stored, err := accountsInMirror(ctx, from)
	if err != nil {
		stored, _ = accountsInInbox(ctx, from)
	}
	for _, account := range stored {
		names = append(names, account.Name)
	}
	return names
}

func accountsInMirror(ctx context.Context, from BackEnds) ([]accounts.Account, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	mirror, err := from.Mirror(ctx)
	if err != nil {
		return nil, err
	}
	return mirror.Accounts.All(ctx)
}

func accountsInInbox(ctx context.Context, from BackEnds) ([]accounts.Account, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	inbox, err := from.Inbox(ctx)
	if err != nil {
		return nil, err
	}
	return inbox.Accounts(ctx)
}

func featureState(a config.Account, f config.Feature) FeatureState {
	err := a.Require(f)
	if _, ok := errors.AsType[*config.UnreadableError](err); ok {
		return Unreadable
	} else if err != nil {
		return Off
	}
	return On
}

// WebhookURL is where JOOR sends an account's webhooks, or the path alone if the public
// URL is not set. It leaves out the URL's password and query, which may be secrets.
func WebhookURL(publicURL, account string) string {
	route := &url.URL{Path: "/"}
	if public, err := url.Parse(publicURL); err == nil && public.Host != "" {
		route = &url.URL{Scheme: public.Scheme, Host: public.Host, Path: public.Path}
	}
	route = route.JoinPath("webhooks", "joor")
	if account != config.DefaultAccount {
		route = route.JoinPath(account)
	}
	return route.String()
}
