package doctor

import (
	"context"
	"errors"
	"slices"

	"joorsync/activities"
	"joorsync/internal/config"
	"joorsync/internal/joor/signature"
)

func (d doctor) account(ctx context.Context, a config.Account) []Finding {
	findings := []Finding{webhooks(a).as("webhooks")}
	if _, err := signature.ForAccount(a); err != nil {
		findings = append(findings, skipped("needs webhooks", "public_url")...)
	} else {
		findings = append(findings, d.check(ctx, "public_url", func(ctx context.Context) Finding { return d.publicURL(ctx, a) }))
	}
	findings = append(findings, d.api(ctx, a)...)
	for i := range findings {
		findings[i].Account = a.Name
	}
	return findings
}

func webhooks(a config.Account) Finding {
	if f, stopped := unavailable(a, config.Webhooks, config.WebhookSecret); stopped {
		return f
	}
	scheme, err := signature.ForAccount(a)
	if err != nil {
		return failed(err, "Correct it, or let joorsync signature detect work the settings out from a real request.")
	}
	if !scheme.SignsTimestamp() {
		return warned("the scheme signs no timestamp, so an old request cannot be refused",
			"If JOOR does sign one, put {timestamp} in JOOR_SIGNED_CONTENT.")
	}
	return passed("the settings are complete; only a delivery from JOOR can prove the secret")
}

func (d doctor) publicURL(ctx context.Context, a config.Account) Finding {
	if d.Settings.PublicURL == "" {
		f := warned("JOORSYNC_PUBLIC_URL is not set, so a suspended subscription is not resumed",
			"Set it to the address at which JOOR reaches the ingress, such as https://hooks.example.com.")
		if a.Require(config.Monitoring) != nil {
			f.Status, f.Detail = Off, "JOORSYNC_PUBLIC_URL is not set"
		}
		return f
	}
	if err := activities.ProbeIngress(ctx, d.Settings.PublicURL, a.Name); err != nil {
		return failed(err, "Start the ingress, and have any proxy pass /readyz and /webhooks/joor to it with no redirect or login. "+
			"JOORSYNC_PUBLIC_URL is what comes before those paths.")
	}
	return passed("the ingress answers there, and can verify and store this account's deliveries")
}

// unavailable gives the finding for a feature that cannot run. If one of ownKeys
// is set, someone meant to turn the feature on, so the finding is a warning.
func unavailable(a config.Account, feature config.Feature, ownKeys ...config.Key) (f Finding, stopped bool) {
	err := a.Require(feature)
	off, isOff := errors.AsType[*config.OffError](err)
	switch {
	case err == nil:
		return f, false
	case !isOff:
		return failed(err, "See the master_key check."), true
	}
	remedy := "Set " + config.KeyList(off.Missing)
	if a.Name != config.DefaultAccount {
		remedy += ", with joorsync secret set --account " + a.Name + " KEY"
	}
	f = Finding{Status: Off, Detail: string(feature) + ": not set up", Remedy: remedy + "."}
	if slices.ContainsFunc(ownKeys, func(key config.Key) bool { return a.Get(key) != "" }) {
		f.Status, f.Detail = Warn, string(feature)+": only partly set up"
	}
	return f, true
}
