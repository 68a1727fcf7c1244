package worker

import (
	"errors"
	"log/slog"

	"joorsync/activities"
	"joorsync/internal/config"
)

// offFeatures is the features that the log has reported as off. Each is logged once
// for as long as it stays off.
type offFeatures map[offFeature]bool

type offFeature struct{ account, feature, cause string }

// update logs the features that are newly off, and what would turn them on.
// The ingress does the same for webhooks.
func (logged *offFeatures) update(log *slog.Logger, settings config.Settings, accounts []config.Account) {
	current := offFeatures{}
	note := func(f offFeature) {
		current[f] = true
		if !(*logged)[f] {
			log.Warn("a feature is off", "account", f.account, "feature", f.feature, "cause", f.cause)
		}
	}
	for _, account := range accounts {
		for _, feature := range []config.Feature{config.Monitoring, config.Export} {
			if off, ok := errors.AsType[*config.OffError](account.Require(feature)); ok {
				note(offFeature{account.Name, string(feature), off.Error()})
			} else if feature == config.Monitoring && settings.PublicURL == "" {
				note(offFeature{account.Name, "automatic resume", activities.ErrNoPublicURL.Error()})
			}
		}
	}
	*logged = current
}
