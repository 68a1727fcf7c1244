package accounts_test

import (
	"crypto/rand"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/accounts"
	"joorsync/internal/config"
)

func TestValueIsTheSameHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	for _, saved := range []string{
		"é b", "é b\n", "é b\r\n", " é b \n\n", "\ufeffé b\r\n",
		"\xff\xfe\xe9\x00 \x00b\x00\r\x00\n\x00", "\xfe\xff\x00\xe9\x00 \x00b",
	} {
		value, err := accounts.ReadValue(strings.NewReader(saved))
		require.NoError(t, err)
		require.Equal(t, "é b", value, "%q", saved)
	}
}

func TestEndlessInputIsRefused(t *testing.T) {
	t.Parallel()
	_, err := accounts.ReadValue(rand.Reader)
	require.ErrorContains(t, err, "limit of 16 KiB")
}

func TestValueThatCannotBeMeantIsRefusedAndNotQuoted(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		key          config.Key
		saved, cause string
	}{
		{config.Password, "\r\n", "empty"},
		{config.Password, "hunter2\nsecond line", "several lines"},
		{config.Password, "hunter2\xe9", "not UTF-8"},
		{config.Password, "h\x00u\x00", "not UTF-8"},
		{config.Password, "JOOR_PASSWORD=hunter2", "only what follows"},
		{config.ExportURL, "http://export.invalid/?key=hunter2", "https://"},
		{config.SignatureHeader, "X-Signature: hunter2", "name alone"},
	} {
		value, err := accounts.ReadValue(strings.NewReader(c.saved))
		require.NoError(t, err)
		err = accounts.CheckValue(c.key, value)
		require.ErrorContains(t, err, c.cause)
		require.NotContains(t, err.Error(), "hunter2")
	}
}
