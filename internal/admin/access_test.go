package admin_test

import (
	"io"
	"net"
	"net/http"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/admin"
)

// offLoopback tells the API that it listens everywhere. The test's server does not.
func offLoopback(o *admin.Options) { o.Address = &net.TCPAddr{IP: net.IPv6unspecified, Port: 9090} }

func host(name string) func(*http.Request) { return func(r *http.Request) { r.Host = name } }

func authorization(value string) func(*http.Request) {
	return func(r *http.Request) { r.Header.Set("Authorization", value) }
}

func TestOffLoopbackWithoutATokenNothingIsServed(t *testing.T) {
	h := newHarness(t, offLoopback)
	for _, path := range []string{"/products", "/products/1", "/changes?after=0"} {
		r := h.refused(http.StatusForbidden, "token_not_set", path, authorization("Bearer "))
		require.Contains(t, r.Message, "JOORSYNC_ADMIN_TOKEN")
	}
}

func TestTokenOnceSetIsNeededEverywhere(t *testing.T) {
	for name, place := range map[string]func(*admin.Options){"on loopback": func(*admin.Options) {}, "off loopback": offLoopback} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t, place, func(o *admin.Options) { o.Token = "s3cret" })
			for _, wrong := range []string{"", "Bearer", "Bearer s3cre", "Bearer s3cret2", "Basic s3cret", "s3cret"} {
				h.refused(http.StatusUnauthorized, "unauthorized", "/products", authorization(wrong))
			}
			h.get("/products", authorization("Bearer s3cret"), host("mirror.example"))
			h.get("/products", authorization("bearer s3cret"))
		})
	}
}

func TestWithoutATokenTheHostMustNameLoopback(t *testing.T) {
	h := newHarness(t)
	for _, name := range []string{"localhost", "LOCALHOST:9090", "127.0.0.1", "[::1]:9090"} {
		h.get("/products", host(name))
	}
	for _, name := range []string{"shop.example", "localhost.example:9090", "127.0.0.1.example"} {
		h.refused(http.StatusForbidden, "foreign_host", "/products", host(name))
	}
}

func TestTheDescriptionThatTestsCheckIsTheOneServed(t *testing.T) {
	h := newHarness(t)
	response, err := http.Get(h.url + "/openapi.yaml")
	require.NoError(t, err)
	defer response.Body.Close()
	served, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	file, err := os.ReadFile("openapi.yaml")
	require.NoError(t, err)
	require.Equal(t, string(file), string(served))
}
