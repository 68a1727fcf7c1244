package accounts_test

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/accounts"
	"joorsync/internal/config"
	"joorsync/internal/joorsim"
	"joorsync/internal/testenv"
)

func TestLiveServesWhatItHasWhileTheDatabaseIsDown(t *testing.T) {
	t.Parallel()
	proxy, url := testenv.ProxyDatabase(t, testenv.Database(t))
	vault := vaultWith(t, testenv.MirrorAt(t, url), oldKey, "")
	put(t, vault, "acme", config.WebhookSecret, "acme-secret")
	live := accounts.NewLive(vault, testenv.Inbox(t), slog.New(slog.DiscardHandler))

	proxy.Cut()
	require.Error(t, live.Refresh(t.Context()))
	require.False(t, live.Loaded())
	require.Len(t, live.All(), 1)
	require.Equal(t, joorsim.Secret, lookup(t, live, "default").Get(config.WebhookSecret))

	proxy.Restore()
	testenv.Eventually(t, func() error { return live.Refresh(t.Context()) })
	proxy.Cut()
	require.Error(t, live.Refresh(t.Context()))
	require.True(t, live.Loaded())
	require.Equal(t, "acme-secret", lookup(t, live, "acme").Get(config.WebhookSecret))
}

func TestLiveKeepsAReencryptedValueButNotAReplacedOne(t *testing.T) {
	t.Parallel()
	mirror := testenv.Mirror(t)
	behind, ahead := vaultWith(t, mirror, oldKey, ""), vaultWith(t, mirror, newKey, oldKey)
	put(t, behind, "acme", config.WebhookSecret, "kept")
	put(t, behind, "acme", config.Password, "revoked")
	var log strings.Builder
	live := accounts.NewLive(behind, testenv.Inbox(t), slog.New(slog.NewTextHandler(&log, nil)))
	refresh := func() { testenv.Eventually(t, func() error { return live.Refresh(t.Context()) }) }
	refresh()

	_, err := ahead.Reencrypt(t.Context())
	require.NoError(t, err)
	put(t, ahead, "acme", config.Password, "replaced")
	refresh()
	refresh()

	acme := lookup(t, live, "acme")
	require.Equal(t, "kept", acme.Get(config.WebhookSecret))
	require.Equal(t, config.Unreadable, acme.Source(config.Password))
	require.Empty(t, acme.Get(config.Password))
	require.Equal(t, 1, strings.Count(log.String(), "cannot be decrypted"), log.String())
}
