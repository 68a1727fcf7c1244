package admin_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/admin"
	"joorsync/internal/config"
)

// unread is the accounts of a process that started while the mirror was down.
type unread struct{ config.Fixed }

func (unread) Loaded() bool { return false }

func TestAnAccountIsNotCalledUnknownBeforeTheStoredOnesAreRead(t *testing.T) {
	h := newHarness(t, func(o *admin.Options) { o.Accounts = unread{} })
	h.refused(http.StatusServiceUnavailable, "unavailable", "/products?account=outlet")
	h.refused(http.StatusServiceUnavailable, "unavailable", "/accounts")
}

func TestTheAccountsAreListed(t *testing.T) {
	h := newHarness(t, func(o *admin.Options) { o.PublicURL = "https://user:s3cret@hooks.example.com" })
	require.JSONEq(t, `{"accounts": [
		{"name": "default", "webhook": "https://hooks.example.com/webhooks/joor", "webhooks": "off", "monitoring": "off", "export": "off"},
		{"name": "outlet", "webhook": "https://hooks.example.com/webhooks/joor/outlet", "webhooks": "off", "monitoring": "off", "export": "off"}]}`,
		h.get("/accounts").raw)
}

func TestOneFeedHasEveryAccount(t *testing.T) {
	h := newHarness(t)
	h.create("1")
	h.put("outlet", "2", `"name":"Coat"`)
	h.create("3")
	first := h.get("/changes?account=*&after=0&limit=2")
	require.Equal(t, []string{"1", "2"}, ids(first.Changes))
	require.Equal(t, []string{"3"}, ids(h.get("/changes?account=*&after="+first.Cursor).Changes))
	require.Equal(t, []string{"1", "3"}, ids(h.get("/changes?after=0").Changes))
}

func TestAPurgedAccountsDeletesCanStillBeRead(t *testing.T) {
	h := newHarness(t)
	h.put("gone", "1", `"name":"Coat"`)
	h.refused(http.StatusBadRequest, "unknown_account", "/changes?account=gone&after=0")
	h.refused(http.StatusBadRequest, "unknown_account", "/changes?account=%00&after=0")

	require.NoError(t, h.mirror.Accounts.MarkPurged(t.Context(), "gone"))
	require.NoError(t, h.mirror.DeleteLive(t.Context(), "gone", func(int) error { return nil }, nil))
	require.True(t, h.get("/changes?account=gone&after=0").Changes[1].Deleted)
	h.refused(http.StatusNotFound, "product_not_found", "/products/1?account=gone")

	_, err := h.mirror.Accounts.Add(t.Context(), "gone")
	require.NoError(t, err)
	h.refused(http.StatusBadRequest, "unknown_account", "/changes?account=gone&after=0") // until the process has read it
}
