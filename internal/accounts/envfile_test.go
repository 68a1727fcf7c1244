package accounts_test

import (
	"crypto/rand"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"joorsync/internal/accounts"
	"joorsync/internal/cli/shell"
	"joorsync/internal/config"
	"joorsync/internal/testenv"
)

func readEnv(text string) (accounts.EnvFile, error) {
	return accounts.ReadEnvFile(strings.NewReader(text))
}

func TestAnEnvFileIsTheSameHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	const clean = "JOOR_USERNAME=zoë\nJOOR_PASSWORD=a#b=\n"
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	powerShell, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	require.NoError(t, err)
	for _, saved := range []string{
		clean, windows, powerShell, "\ufeff" + windows, strings.TrimSpace(clean), strings.ReplaceAll(clean, "\n", "\r"),
		"\ufeffJOOR_USERNAME=zoë\n\ufeffJOOR_PASSWORD=a#b=",
		"export JOOR_USERNAME='zoë'\nexport\tJOOR_PASSWORD=\"a#b=\"",
		"# Zo\xeb, in Windows-1252\n\n  JOOR_USERNAME = zoë #hers\njoor_password=a#b=\t# since May",
		"JOOR_USERNAME='zoë' # it's hers\nJOOR_PASSWORD=\"a#b=\" # \"new\"\nJOOR_ENV=\nJOOR_FIELDS=''\nJOOR_CLIENT_SECRET= # ask JOOR",
	} {
		file, err := readEnv(saved)
		require.NoError(t, err, "%q", saved)
		require.Equal(t, config.Values{config.Username: "zoë", config.Password: "a#b="}, file.Values, "%q", saved)
	}
}

func TestASecretInAnEnvFileKeepsEveryCharacter(t *testing.T) {
	t.Parallel()
	const awkward = `it's "$HOME" \n #1 JOOR_ENV=x`
	for written, want := range map[string]string{
		`'pa$word${HOME}'`: `pa$word${HOME}`, `"pa\$word"`: `pa$word`, `"a\"b\\c"`: `a"b\c`, `"a #b"`: `a #b`,
		`#start`: `#start`, `ends$`: `ends$`, `it's`: `it's`, `two words`: `two words`, shell.Quote(awkward): awkward,
	} {
		file, err := readEnv("JOOR_PASSWORD=" + written)
		require.NoError(t, err, written)
		require.Equal(t, want, file.Values[config.Password], written)
	}
}

func TestAFaultyLineIsNamedAndNotQuoted(t *testing.T) {
	t.Parallel()
	for line, cause := range map[string]string{
		`JOOR_PASSWORD=pa$hunter2`:                      "its $ may name a variable",
		`JOOR_PASSWORD="${hunter2}"`:                    "its $ may name a variable",
		`JOOR_PASSWORD="\\$hunter2"`:                    "its $ may name a variable",
		`JOOR_PASSWORD=hunter2$$`:                       "its $ may name a variable",
		`JOOR_PASSWORD=$(pass hunter2)`:                 "its $ may name a variable",
		`JOOR_PASSWORD=a #hunter2`:                      "may begin a comment",
		`JOOR_PASSWORD=a\hunter2`:                       "may be an escape",
		`JOOR_PASSWORD="a\nhunter2"`:                    "may be an escape",
		`JOOR_PASSWORD="hunter2`:                        "not closed",
		`JOOR_PASSWORD='a'hunter2'`:                     "not closed",
		`JOOR_PASSWORD=“hunter2”`:                       "curly quote",
		"JOOR_PASSWORD=hunter2\xe9":                     "not UTF-8",
		`JOOR_PASWORD=hunter2`:                          "JOOR_PASWORD is not a key",
		`joor_username=hunter2`:                         "JOOR_USERNAME is on line 1 too",
		`hunter2==`:                                     "not a key",
		`hunter2`:                                       "not NAME=value",
		`JOOR_PASSWORD: hunter2`:                        "not NAME=value",
		`export JOOR_ENV=sandbox JOOR_PASSWORD=hunter2`: "a line of its own",
		`JOOR_ENV=sandboxJOOR_PASSWORD=hunter2`:         "a line of its own",
		`JOOR_EXPORT_URL=http://a.invalid/?k=hunter2`:   "https://",

		"JOOR_PASSWORD=" + strings.Repeat("hunter2", 3000): "limit of 16 KiB",
	} {
		_, err := readEnv("JOOR_USERNAME=ann\r\n\r\n" + line)
		require.ErrorContains(t, err, "line 3: ", line)
		require.ErrorContains(t, err, cause, line)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestWhatIsNoEnvFileIsRefused(t *testing.T) {
	t.Parallel()
	for text, cause := range map[string]string{
		"": "no value", "JOOR_PASSWORD=\nDATABASE_URL=x": "no value", "J\x00O\x00": "save it as UTF-8", strings.Repeat("x\n", 50): "and 40 more",
	} {
		_, err := readEnv(text)
		require.ErrorContains(t, err, cause)
	}
	_, err := accounts.ReadEnvFile(rand.Reader)
	require.ErrorContains(t, err, "limit")
}

func TestACopyOfTheExampleNamesWhatBelongsToTheDeployment(t *testing.T) {
	t.Parallel()
	example, err := os.ReadFile("../../.env.example")
	require.NoError(t, err)
	text := regexp.MustCompile(`(?m)^#([A-Z_]+=)`).ReplaceAllString(string(example), "$1")
	text = strings.NewReplacer("\nJOOR_WEBHOOK_SECRET=", "\nJOOR_WEBHOOK_SECRET=s", "\nDATABASE_URL=", "\nDATABASE_URL=postgres://${HOST}/db").Replace(text)
	file, err := readEnv(text)
	require.NoError(t, err)
	require.Equal(t, config.Values{config.WebhookSecret: "s"}, file.Values)
	require.Len(t, file.Empty, len(config.Catalog)-1)
	require.Subset(t, file.LeftOut, []string{"DATABASE_URL", "WEBHOOK_PORT", "JOORSYNC_LISTEN"})
	require.NotContains(t, file.LeftOut, "TEMPORAL_ADDRESS", "it has no value")
}

func TestAnImportStoresAllOrNothingAndOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	mirror := testenv.Mirror(t)
	vault := vaultWith(t, mirror, oldKey, "")
	_, err := mirror.Exec(t.Context(), `ALTER TABLE joor.account_secrets ADD CHECK (key <> 'JOOR_WEBHOOK_SECRET')`)
	require.NoError(t, err)
	for _, refused := range []config.Key{config.ExportURL, config.WebhookSecret} { // by CheckValue, and by the database
		_, err = vault.Import(t.Context(), "acme", config.Values{config.Username: "ann", refused: "x"})
		require.Error(t, err)
		require.Len(t, load(t, vault).All(), 1)
		require.Empty(t, load(t, vault).Stored)
	}

	done, err := vault.Import(t.Context(), "acme", config.Values{config.AccountID: "7", config.Username: "ann", config.Password: "old"})
	require.NoError(t, err)
	require.Equal(t, accounts.Imported{Added: true, Changed: []config.Key{config.AccountID, config.Username, config.Password}}, done)
	done, err = vault.Import(t.Context(), "acme", config.Values{config.Username: "ann", config.Password: "new"})
	require.NoError(t, err)
	require.Equal(t, accounts.Imported{Changed: []config.Key{config.Password}}, done)
	acme := lookup(t, load(t, vault), "acme")
	require.Equal(t, []string{"7", "ann", "new"}, []string{acme.Get(config.AccountID), acme.Get(config.Username), acme.Get(config.Password)})
}
