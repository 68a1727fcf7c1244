package worker

import (
	"errors"
	"log/slog"

	"joorsync/activities"
	"joorsync/internal/config"
)

// notices is what the log has said about the current settings, so that it says
// each thing once for as long as it holds.
type notices map[notice]bool

type notice struct{ account, feature, cause string }

// update logs the features that are newly off, and what would turn them on.
// The ingress speaks for webhooks.
func (said *notices) update(log *slog.Logger, settings config.Settings, accounts []config.Account) {
	current := notices{}
	say := func(n notice) {
		if current[n] = true; !(*said)[n] {
			log.Warn("a feature is off", "account", n.account, "feature", n.feature, "cause", n.cause)
		}
	}
	for _, account := range accounts {
		for _, feature := range []config.Feature{config.Monitoring, config.Export} {
			if off, ok := errors.AsType[*config.OffError](account.Require(feature)); ok {
				say(notice{account.Name, string(feature), off.Error()})
			} else if feature == config.Monitoring && settings.PublicURL == "" {
				say(notice{account.Name, "automatic resume", activities.ErrNoPublicURL.Error()})
			}
		}
	}
	*said = current
}
