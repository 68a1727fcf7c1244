package accounts_test

import (
	"encoding/hex"
	"fmt"
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/accounts"
	"joorsync/internal/config"
	"joorsync/internal/joorsim"
	"joorsync/internal/store/mirror"
	"joorsync/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	oldKey = "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAE="
	newKey = "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAI="
)

// vaultWith has the simulator's webhook settings and a client ID in its environment.
func vaultWith(t *testing.T, st *mirror.Store, current, previous string) *accounts.Vault {
	t.Helper()
	env := joorsim.Env()
	maps.Copy(env, map[string]string{"JOORSYNC_MASTER_KEY": current, "JOORSYNC_MASTER_KEY_PREVIOUS": previous, "JOOR_CLIENT_ID": "from-env"})
	settings, err := config.From(env)
	require.NoError(t, err)
	vault, err := accounts.NewVault(st, settings)
	require.NoError(t, err)
	return vault
}

func put(t *testing.T, vault *accounts.Vault, account string, key config.Key, value string) {
	t.Helper()
	_, err := vault.Add(t.Context(), account)
	require.NoError(t, err)
	require.NoError(t, vault.Set(t.Context(), account, key, value))
}

func load(t *testing.T, vault *accounts.Vault) *accounts.Snapshot {
	t.Helper()
	snapshot, err := vault.Load(t.Context())
	require.NoError(t, err)
	return snapshot
}

func lookup(t *testing.T, all config.Accounts, name string) config.Account {
	t.Helper()
	account, found := all.Lookup(name)
	require.True(t, found, name)
	return account
}

func TestStoredValuesFollowThePrecedence(t *testing.T) {
	t.Parallel()
	vault := vaultWith(t, testenv.Mirror(t), oldKey, "")
	put(t, vault, "default", config.WebhookSecret, "stored-secret")
	put(t, vault, "acme", config.ClientID, "stored-id")
	put(t, vault, "acme", config.ClientSecret, "stored-client-secret")

	all := load(t, vault)
	acme := lookup(t, all, "acme")
	require.Equal(t, "stored-secret", lookup(t, all, "default").Get(config.WebhookSecret))
	require.Equal(t, config.Unset, acme.Source(config.WebhookSecret), "neither the environment's nor another account's")
	require.Equal(t, "from-env", acme.Get(config.ClientID))
	require.Equal(t, "stored-client-secret", acme.Get(config.ClientSecret))
	require.Empty(t, lookup(t, all, "default").Get(config.ClientSecret))
	require.NotContains(t, fmt.Sprintf("%v %+v", all, all), "stored-")
}

func TestValueCopiedToAnotherAccountOrKeyDoesNotOpen(t *testing.T) {
	t.Parallel()
	mirror := testenv.Mirror(t)
	vault := vaultWith(t, mirror, oldKey, "")
	put(t, vault, "acme", config.WebhookSecret, "acme's own")
	rows, err := mirror.Accounts.All(t.Context())
	require.NoError(t, err)
	sealed := rows[0].Secrets[0].Sealed
	plant(t, mirror, "default", string(config.WebhookSecret), sealed)
	plant(t, mirror, "acme", string(config.Password), sealed)
	plant(t, mirror, "acme", string(config.Username), sealed[:3])

	all := load(t, vault)
	require.Equal(t, []string{"acme/JOOR_WEBHOOK_SECRET"}, all.SealedWith(accounts.CurrentKey))
	require.Equal(t, []string{"acme/JOOR_PASSWORD", "acme/JOOR_USERNAME", "default/JOOR_WEBHOOK_SECRET"}, all.SealedWith(accounts.UnknownKey))
}

func TestUnreadableValueStopsOnlyWhatReadsItAndNothingStandsIn(t *testing.T) {
	t.Parallel()
	mirror := testenv.Mirror(t)
	vault, foreign := vaultWith(t, mirror, oldKey, ""), vaultWith(t, mirror, newKey, "")
	put(t, foreign, "default", config.WebhookSecret, "lost")
	put(t, vault, "acme", config.WebhookSecret, "readable")
	put(t, foreign, "acme", config.TokenURL, "https://auth.invalid/") // optional: without it, JOOR_ENV picks a host
	put(t, foreign, "acme", config.SignatureHeader, "X-Shadowed")

	all := load(t, vault)
	fallback, acme := lookup(t, all, "default"), lookup(t, all, "acme")
	require.Empty(t, fallback.Get(config.WebhookSecret), "the environment has one, which must not apply")
	require.Equal(t, &config.UnreadableError{Account: "default", Key: config.WebhookSecret}, fallback.Require(config.Webhooks))
	require.NoError(t, acme.Require(config.Webhooks))
	require.Equal(t, &config.UnreadableError{Account: "acme", Key: config.TokenURL}, acme.Require(config.Export))
}

func TestReencryptMovesEveryValueThatOpens(t *testing.T) {
	t.Parallel()
	mirror := testenv.Mirror(t)
	put(t, vaultWith(t, mirror, oldKey, ""), "acme", config.Password, "pässword")
	plant(t, mirror, "acme", string(config.ClientSecret), []byte("damaged"))
	both := vaultWith(t, mirror, newKey, oldKey)
	put(t, both, "acme", config.Username, "user")

	for _, want := range []int{1, 0} {
		moved, err := both.Reencrypt(t.Context())
		require.NoError(t, err)
		require.Equal(t, want, moved)
	}
	after := load(t, vaultWith(t, mirror, newKey, ""))
	require.Equal(t, "pässword", lookup(t, after, "acme").Get(config.Password))
	require.Equal(t, []string{"acme/JOOR_CLIENT_SECRET"}, after.SealedWith(accounts.UnknownKey))
	require.ErrorIs(t, vaultWith(t, mirror, oldKey, "").CheckWritable(t.Context(), "acme"), accounts.ErrForeignKey)
}

func TestReencryptionNeverUndoesASet(t *testing.T) {
	t.Parallel()
	mirror := testenv.Mirror(t)
	vault := vaultWith(t, mirror, oldKey, "")
	put(t, vault, "default", config.Password, "first")
	rows, err := mirror.Accounts.All(t.Context())
	require.NoError(t, err)
	put(t, vault, "default", config.Password, "second")

	stale := rows[0].Secrets[0]
	swapped, err := mirror.Accounts.ReencryptSecret(t.Context(), stale, stale.Sealed)
	require.NoError(t, err)
	require.False(t, swapped)
	require.Equal(t, "second", lookup(t, load(t, vault), "default").Get(config.Password))
}

// The bytes are from another implementation of AES-GCM, Python's cryptography.
func TestStoredFormatStaysReadable(t *testing.T) {
	t.Parallel()
	mirror := testenv.Mirror(t)
	sealed, err := hex.DecodeString("7477656c766520627974657300353e0680c6c044ed4a23bd671d4924d4c4815f97c92ded284ae0")
	require.NoError(t, err)
	plant(t, mirror, "default", "JOOR_PASSWORD", sealed)
	require.Equal(t, "open sesame", lookup(t, load(t, vaultWith(t, mirror, oldKey, "")), "default").Get(config.Password))
}

func TestMalformedMasterKeyIsRefusedAndNotQuoted(t *testing.T) {
	t.Parallel()
	for _, settings := range []config.Settings{{MasterKey: "not base64!"}, {MasterKey: "c2hvcnQ="}, {MasterKey: oldKey, MasterKeyPrevious: "c2hvcnQ="}} {
		_, err := accounts.NewVault(nil, settings)
		require.ErrorContains(t, err, "must be 32 bytes in base64")
		require.NotContains(t, err.Error(), settings.MasterKey)
	}
}

// plant stores bytes as if they were an encrypted value.
func plant(t *testing.T, mirror *mirror.Store, account, key string, sealed []byte) {
	t.Helper()
	stored, err := mirror.Accounts.SetSecret(t.Context(), account, key, sealed)
	require.NoError(t, err)
	require.True(t, stored)
}
