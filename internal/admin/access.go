package admin

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"

	"joorsync/internal/admin/hosts"
)

const closedMessage = "the read API is off, because JOORSYNC_ADMIN_LISTEN is not a loopback address and JOORSYNC_ADMIN_TOKEN is not set"

// guard lets through only authorised GET and HEAD requests.
func (a *api) guard(next http.Handler) http.Handler {
	closed := a.Token == "" && !hosts.IsLoopback(a.Address.String())
	if closed {
		a.Log.Warn(closedMessage)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case closed:
			a.fail(w, r, &apiError{http.StatusForbidden, "token_not_set", closedMessage})
		case a.Token != "" && !hasToken(r, a.Token):
			w.Header().Set("WWW-Authenticate", "Bearer")
			a.fail(w, r, &apiError{http.StatusUnauthorized, "unauthorized", "send the value of JOORSYNC_ADMIN_TOKEN as Authorization: Bearer TOKEN"})
		case a.Token == "" && !hosts.IsLoopback(r.Host):
			a.fail(w, r, &apiError{http.StatusForbidden, "foreign_host", "address the API as localhost or 127.0.0.1, or set JOORSYNC_ADMIN_TOKEN"})
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			w.Header().Set("Allow", "GET, HEAD")
			a.fail(w, r, &apiError{http.StatusMethodNotAllowed, "read_only", "the API only reads: use GET"})
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// hasToken compares hashes, so that not even the token's length shows in the timing.
func hasToken(r *http.Request, token string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	got, want := sha256.Sum256([]byte(strings.TrimSpace(given))), sha256.Sum256([]byte(token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1 && strings.EqualFold(scheme, "Bearer")
}
