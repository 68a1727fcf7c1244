package activities_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/activities"
)

func TestProbePassesOnlyWhereJOORWouldGetThrough(t *testing.T) {
	t.Parallel()
	mux := http.NewServeMux()
	mux.HandleFunc("/ready/readyz", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("account") != "acme" {
			http.Error(w, "no such account", http.StatusServiceUnavailable)
		}
	})
	mux.Handle("/moved/readyz", http.RedirectHandler("/ready/readyz?account=acme", http.StatusFound))
	mux.HandleFunc("/parked/readyz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "<html>Back soon</html>") })
	server := httptest.NewServer(mux)
	defer server.Close()

	require.NoError(t, activities.ProbeIngress(t.Context(), server.URL+"/ready/", "acme"))
	require.ErrorContains(t, activities.ProbeIngress(t.Context(), server.URL+"/ready", "other"), `503 "no such account"`)
	for publicURL, want := range map[string]string{
		"": "is not set", "hooks.example.com": "a whole URL", server.URL + "/moved": "302", server.URL + "/parked": "Back soon",
	} {
		require.ErrorContains(t, activities.ProbeIngress(t.Context(), publicURL, "acme"), want)
	}
}
