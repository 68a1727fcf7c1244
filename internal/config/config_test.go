package config_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/config"
)

func TestPrecedenceIsPerKey(t *testing.T) {
	env := config.Values{config.ClientSecret: "env", config.Password: "env", config.Username: "env"}
	stored := config.Values{config.ClientSecret: "stored", config.Password: "stored", config.ClientID: "stored"}

	first := config.Resolve(config.DefaultAccount, env, stored)
	require.Equal(t, "env", first.Get(config.ClientSecret), "the environment wins a shared key")
	require.Equal(t, "stored", first.Get(config.ClientID), "and the stored value is its fallback")
	require.Equal(t, "stored", first.Get(config.Password), "the stored value wins an account-owned key")
	require.Equal(t, "env", first.Get(config.Username))

	other := config.Resolve("other", env, nil)
	require.Equal(t, "env", other.Get(config.ClientSecret))
	require.Empty(t, other.Get(config.Username), "no other account inherits an account-owned key")
	require.Equal(t, config.Unset, other.Source(config.Password))
}

func TestAFeatureThatIsOffListsItsMissingKeys(t *testing.T) {
	values := config.Values{config.WebhookSecret: "s", config.SignedContent: "{timestamp}.{body}"}
	require.EqualError(t, config.Resolve("default", values, nil).Require(config.Webhooks),
		"account default has webhooks turned off: set JOOR_SIGNATURE_HEADER, JOOR_TIMESTAMP_HEADER")

	values[config.SignatureHeader], values[config.TimestampHeader] = "A", "B"
	require.NoError(t, config.Resolve("default", values, nil).Require(config.Webhooks))
}

func TestSettingsAreTrimmedAndChecked(t *testing.T) {
	s, err := config.From(map[string]string{"DATABASE_URL": "postgres://a\r", "JOOR_PASSWORD": " hunter2\r", "JOORSYNC_MONITOR_INTERVAL": ""})
	require.NoError(t, err)
	require.Equal(t, "postgres://a", s.InboxDatabaseURL)
	require.Equal(t, "hunter2", s.Env[config.Password])
	require.Equal(t, time.Minute, s.MonitorInterval)

	account := config.Resolve("default", s.Env, nil)
	require.NotContains(t, fmt.Sprintf("%v %+v %v %#v", s, s, account, account), "hunter2")

	for name, value := range map[string]string{
		"JOORSYNC_MONITOR_INTERVAL": "60", "JOORSYNC_CREDIT_BUDGET": "301", "JOORSYNC_LOG_LEVEL": "loud", "JOORSYNC_TIMESTAMP_TOLERANCE": "0s",
	} {
		_, err := config.From(map[string]string{name: value})
		require.ErrorContains(t, err, name)
	}
}

func TestQuotesAroundANumberAreNamed(t *testing.T) {
	t.Parallel()
	_, err := config.From(map[string]string{"JOORSYNC_EXPORT_LAG": `"24h"`})
	require.ErrorContains(t, err, "JOORSYNC_EXPORT_LAG has quotes around its value")
}
