package worker

import (
	"errors"

	"joorsync/activities"
	"joorsync/internal/config"
)

type offFeature struct{ account, feature, cause string }

// logOffFeatures logs each feature that is off, and what would turn it on, once for
// as long as it stays off. The ingress does the same for webhooks.
func (k *keeper) logOffFeatures(accounts []config.Account) {
	current := map[offFeature]bool{}
	note := func(f offFeature) {
		current[f] = true
		if !k.off[f] {
			k.Log.Warn("a feature is off", "account", f.account, "feature", f.feature, "cause", f.cause)
		}
	}
	for _, account := range accounts {
		for _, feature := range []config.Feature{config.Monitoring, config.Export} {
			if off, ok := errors.AsType[*config.OffError](account.Require(feature)); ok {
				note(offFeature{account.Name, string(feature), off.Error()})
			} else if feature == config.Monitoring && k.Settings.PublicURL == "" {
				note(offFeature{account.Name, "automatic resume", activities.ErrNoPublicURL.Error()})
			}
		}
	}
	k.off = current
}
