package manage_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/accounts"
	"joorsync/internal/publish/manage"
)

func TestAddRefusesWhatCouldNeverWork(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct{ url, definition, want string }{
		{"", "", "needs a URL"},
		{"ftp://" + urlKey, "", "must begin with http"},
		{secretURL + "\nmore", "", "several lines"},
		{secretURL, "url: " + plainURL, "has another url"},
		{plainURL, "start: now\nrate: fast", "line 2"},
		{plainURL, "accounts: [nobody]", `there is no account "nobody"`},
		{plainURL, "accounts: []", "line 1"},
		{"", "{url: '" + secretURL + "', start: now}", "on a line of its own"},
	} {
		_, err := r.tryAdd(c.url, c.definition)
		require.ErrorContains(t, err, c.want)
		require.NotContains(t, err.Error(), urlKey)
	}
	_, err := manage.Add(t.Context(), r.mirror, r.vault, manage.Input{Name: "My PIM", URL: plainURL})
	require.ErrorContains(t, err, `destination name "My PIM"`)

	r.add(plainURL, "")
	r.useKey("")
	_, err = r.tryAdd(plainURL, "")
	require.ErrorContains(t, err, "openssl rand -base64 32")
	r.useKey(accounts.NewMasterKey())
	_, err = r.tryAdd(plainURL, "")
	require.ErrorIs(t, err, accounts.ErrForeignKey)
}

func TestASecretURLLeavesTheStoredDefinition(t *testing.T) {
	r := newRig(t)
	file := "start: now\r\nurl: \"" + secretURL + "\" # chat\r\nrate: 1/s\r\n"
	require.Equal(t, plainURL+"/***", r.add("", file).Address)
	require.Equal(t, "start: now\r\n# url is stored encrypted\r\nrate: 1/s\r\n", r.stored().Definition)
	require.Equal(t, secretURL, r.secret("url"))

	updated, err := r.update(manage.Edit{Definition: &file})
	require.NoError(t, err)
	require.Equal(t, manage.Unchanged, updated.Effect)
}

func TestOnlyAllCoversAnAccountThatIsAddedLater(t *testing.T) {
	r := newRig(t)
	require.Equal(t, []string{"default"}, r.add(plainURL, "").Accounts)
	_, err := r.vault.Add(t.Context(), "acme")
	require.NoError(t, err)
	for _, c := range []struct {
		definition string
		want       []string
	}{{"rate: 1/s", []string{"default"}}, {"accounts: [default, acme]", []string{"acme", "default"}}, {"accounts: all", nil}} {
		_, err := r.update(manage.Edit{Definition: &c.definition})
		require.NoError(t, err)
		require.Equal(t, c.want, r.stored().Accounts)
	}
}

func TestADefinitionThatWorksForNoProductGetsAWarning(t *testing.T) {
	r := newRig(t)
	for definition, want := range map[string]string{
		"filter: .core.n == 7":                        "^$",
		"request: empty":                              "^$",
		"filter: .core.n == 99":                       `^its filter matches none of the products that were tried \(20\)$`,
		"filter: .core.typo":                          `none of .* \(20\), and fails on default/\d+: filter: it gave null`,
		"request: '{body: (.data.product.core + 1)}'": `fails on default/\d+: request: `,
	} {
		require.Regexp(t, want, r.add(plainURL, definition).Warning, definition)
		require.NoError(t, r.mirror.Destinations.Remove(t.Context(), "pim"))
	}
}
