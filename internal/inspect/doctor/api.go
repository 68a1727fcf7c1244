package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"joorsync/internal/config"
	"joorsync/internal/joor"
	"joorsync/internal/subscription"
)

// api logs in and tries every call that joorsync makes, except a resume. It
// spends about ten credits outside the workers' budget, or up to 30 if it
// has to find out how to read the export.
func (d doctor) api(ctx context.Context, a config.Account) []Finding {
	var c *joor.Client
	login := d.check(ctx, "login", func(ctx context.Context) (f Finding) {
		if f, stopped := unavailable(a, config.API, config.Username, config.Password, config.SubscriptionURL, config.ExportURL); stopped {
			return f
		}
		var err error
		if c, err = joor.New(a, nil); err == nil {
			err = c.Login(ctx)
		}
		if refusal, ok := errors.AsType[*joor.Error](err); ok && refusal.Kind == joor.Refused && refusal.Status/100 == 4 {
			return failed(err, "Correct JOOR_CLIENT_ID, JOOR_CLIENT_SECRET, JOOR_USERNAME and JOOR_PASSWORD, and check that they are for this JOOR_ENV or JOOR_TOKEN_URL.")
		} else if err != nil {
			return callFailed(err, "JOOR_ENV or JOOR_TOKEN_URL")
		}
		return passed("JOOR accepts the client and the user")
	})
	if login.Status != OK {
		return append([]Finding{login}, skipped("needs the login", "joor_clock", "subscription", "attempts", "export", "rewalk", "products")...)
	}
	findings := []Finding{login, d.check(ctx, "joor_clock", func(ctx context.Context) Finding { return d.compareClock(ctx, "JOOR", c.ServerTime) })}
	findings = append(findings, d.monitoring(ctx, a, c)...)
	return append(findings, d.reconciliation(ctx, a, c)...)
}

func (d doctor) monitoring(ctx context.Context, a config.Account, c *joor.Client) []Finding {
	if f, stopped := unavailable(a, config.Monitoring, config.StatsURL); stopped {
		return append([]Finding{f.as("subscription")}, skipped("needs JOOR_SUBSCRIPTION_URL", "attempts")...)
	}
	return []Finding{
		d.check(ctx, "subscription", func(ctx context.Context) Finding { return checkSubscription(ctx, c) }),
		d.check(ctx, "attempts", func(ctx context.Context) Finding {
			attempts, err := c.FailedAttempts(ctx)
			if err != nil {
				return callFailed(err, "JOOR_SUBSCRIPTION_URL")
			}
			return passed("the list of attempts can be read; failed ones in it: %d", len(attempts))
		}),
	}
}

func checkSubscription(ctx context.Context, c *joor.Client) Finding {
	s, err := c.Subscription(ctx)
	switch {
	case err != nil:
		return callFailed(err, "JOOR_SUBSCRIPTION_URL and JOOR_STATS_URL")
	case s.State == subscription.Suspended:
		return failed(errors.New("JOOR has suspended it, and sends nothing"),
			"The worker resumes it once the public_url check passes. joorsync status says what holds it back.")
	case s.State != subscription.Active:
		return warned(fmt.Sprintf("its status is %q, which joorsync takes for neither active nor suspended", s.Status),
			"Look at the subscription at JOOR. If that word means one of the two, say so in JOOR_FIELDS.")
	case s.Expired24h > 0:
		return warned(fmt.Sprintf("active, but deliveries expired in the last 24 hours: %d", s.Expired24h),
			"A reconciliation repairs what they carried: see joorsync status.")
	}
	return passed("active, and no delivery expired in the last 24 hours")
}

// callFailed picks the remedy for a failed call. settings names those that give its URL.
func callFailed(err error, settings string) Finding {
	failure, answered := errors.AsType[*joor.Error](err)
	_, unusable := errors.AsType[*joor.SettingError](err)
	switch {
	case unusable:
		return failed(err, "Correct that setting.")
	case !answered || failure.Kind == joor.Unreachable || failure.Kind == joor.CutShort:
		return failed(err, "Check "+settings+", and that this machine can reach JOOR. If JOOR is only slow, raise --timeout.")
	case failure.Kind == joor.NotReady:
		return warned(err.Error(), "JOOR takes a while to make the export: raise --timeout, such as to 10m.")
	case failure.Kind == joor.Throttled:
		return warned(err.Error(), "The account's credits are spent: try again in five minutes.")
	case failure.Kind == joor.Unexpected:
		return failed(err, "Check "+settings+". If that is right, the reply is not what joorsync assumes: name its fields in JOOR_FIELDS (docs/integrations/joor.md).")
	case failure.Status == http.StatusUnauthorized || failure.Status == http.StatusForbidden:
		return failed(err, "Check JOOR_ACCOUNT_ID, and that JOOR_USERNAME has access to that account.")
	case failure.Status >= http.StatusInternalServerError:
		return failed(err, "The fault is at JOOR: try again later.")
	}
	return failed(err, "Check "+settings+", and JOOR_ACCOUNT_ID.")
}
