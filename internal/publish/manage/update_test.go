package manage_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/publish/manage"
)

func TestAnUpdateSendsAgainOnlyWhatItMust(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct {
		before, after, url string
		effect             manage.Effect
		queue              [2]int
	}{
		{"rate: 1/s", "rate: 1/s", plainURL, manage.Unchanged, [2]int{}},
		{"", "rate: 1/s\ntimeout: 1s\nconcurrency: 1\nauth: {bearer: key}", "", manage.SettingsOnly, [2]int{}},
		{"filter: .core.n > 0", "filter: .core.n>0", "", manage.SettingsOnly, [2]int{}},
		{"", "filter: .core.n > 2", "", manage.JudgedAgain, [2]int{20, 0}},
		{"", "accounts: all", "", manage.JudgedAgain, [2]int{20, 0}},
		{"", "batch: 5", "", manage.SentAgain, [2]int{20, 20}},
		{"", "parts: [prices]", "", manage.SentAgain, [2]int{20, 20}},
		{"", "", secretURL, manage.SentAgain, [2]int{20, 20}},
		{"start: now", "", "", manage.SentAgain, [2]int{20, 0}},
		{"start: now", "start: now", secretURL, manage.SettingsOnly, [2]int{}},
	} {
		r.add(plainURL, c.before)
		editedAt := r.stored().EditedAt
		updated, err := r.update(manage.Edit{URL: c.url, Definition: &c.after})
		require.NoError(t, err, c)
		require.Equal(t, c.effect, updated.Effect, c)
		require.Equal(t, c.queue, r.queue(), c)
		require.Equal(t, c.effect == manage.Unchanged, r.stored().EditedAt.Equal(editedAt), c)
		require.Empty(t, updated.NewHost)
		require.NoError(t, r.mirror.Destinations.Remove(t.Context(), "pim"))
	}
}

func TestStartNowDropsTheCatalogThatStillWaits(t *testing.T) {
	r := newRig(t)
	_, err := r.tryAdd(plainURL, "")
	require.NoError(t, err)
	require.Equal(t, [2]int{20, 0}, r.queue())
	_, err = r.update(manage.Edit{Definition: new("start: now")})
	require.NoError(t, err)
	require.Equal(t, [2]int{}, r.queue())

	_, err = manage.Resend(t.Context(), r.mirror, "pim", nil, false)
	require.ErrorIs(t, err, manage.ErrStartsNow)
}

func TestDeletingOverATenthHasToBeForced(t *testing.T) {
	r := newRig(t)
	r.add(plainURL, "")
	three := new("filter: if .core.n == 20 then null else .core.n > 3 end")
	_, err := r.update(manage.Edit{Definition: three})
	require.EqualError(t, err, "this would delete 3 of the 20 products that the destination holds (default/1, default/2, default/3)")
	dry, err := r.update(manage.Edit{Definition: three, DryRun: true, Force: true})
	require.NoError(t, err)
	require.Equal(t, "default/20", dry.Losses.FilterFails.String())

	_, err = r.vault.Add(t.Context(), "acme")
	require.NoError(t, err)
	_, err = r.update(manage.Edit{Definition: new("accounts: [acme]")})
	require.ErrorContains(t, err, "would delete 20 of the 20")
	require.Empty(t, r.stored().Definition)
	require.Equal(t, [2]int{}, r.queue())

	_, err = r.update(manage.Edit{Definition: three, Force: true})
	require.NoError(t, err)
	require.Equal(t, *three, r.stored().Definition)
}

func TestAnotherURLAsASecretIsAnUpdate(t *testing.T) {
	r := newRig(t)
	r.add(plainURL, "")
	updated, err := manage.SetSecret(t.Context(), r.mirror, r.vault, manage.Secret{Name: "pim", Key: "url"}, "http://127.0.0.1:2/"+urlKey)
	require.NoError(t, err)
	require.Equal(t, "http://127.0.0.1:2", updated.NewHost)
	require.Equal(t, "http://127.0.0.1:2/***", r.stored().Address)
	require.Equal(t, [2]int{20, 20}, r.queue())

	_, err = r.update(manage.Edit{Definition: new("url: " + plainURL)})
	require.NoError(t, err)
	require.Equal(t, plainURL, r.secret("url"))
	_, err = r.update(manage.Edit{URL: secretURL})
	require.ErrorContains(t, err, "has another url")
}

func TestASecondRotationDoesNotEndTheOldestSecretUnasked(t *testing.T) {
	r := newRig(t)
	rotate := func(rotation manage.Rotation) (string, error) {
		rotation.Name = "pim"
		rotated, err := manage.Rotate(t.Context(), r.mirror, r.vault, rotation)
		return rotated.SigningSecret, err
	}
	signing := func() []string { return []string{r.secret("signing_secret"), r.secret("previous_signing_secret")} }
	first := r.add(plainURL, "").SigningSecret
	second, _ := rotate(manage.Rotation{})
	_, err := rotate(manage.Rotation{})
	require.ErrorIs(t, err, manage.ErrRotating)
	require.Equal(t, []string{second, first}, signing())

	third, _ := rotate(manage.Rotation{Force: true})
	require.Equal(t, []string{third, second}, signing())
	r.exec(`UPDATE joor.destination_secrets SET set_at = now() - interval '25 hours'`)
	fourth, _ := rotate(manage.Rotation{})
	require.Equal(t, []string{fourth, third}, signing())
	fifth, _ := rotate(manage.Rotation{DropOld: true})
	require.Equal(t, []string{fifth, ""}, signing())
}

func TestAnIDThatMatchesNothingIsNamed(t *testing.T) {
	r := newRig(t)
	r.add(plainURL, "")
	_, err := manage.Resend(t.Context(), r.mirror, "pim", []string{"3", "99", "3"}, false)
	require.EqualError(t, err, `no product of this destination's accounts has the ID "99"; the others are queued (products: 1)`)
	_, err = manage.Retry(t.Context(), r.mirror, "pim", []string{"4"})
	require.EqualError(t, err, `no product that has failed at this destination has the ID "4"`)
	require.Equal(t, [2]int{1, 1}, r.queue())
}
