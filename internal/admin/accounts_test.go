package admin_test

import (
	"net/http"
	"testing"

	"joorsync/internal/admin"
	"joorsync/internal/config"
)

// unread is the accounts of a process that started while the mirror was down.
type unread struct{ config.Fixed }

func (unread) Loaded() bool { return false }

func TestAnAccountIsNotCalledUnknownBeforeTheStoredOnesAreRead(t *testing.T) {
	h := newHarness(t, func(o *admin.Options) { o.Accounts = unread{} })
	h.refused(http.StatusServiceUnavailable, "unavailable", "/products?account=outlet")
}
