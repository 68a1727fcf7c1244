package deploy_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/admin/hosts"
	"joorsync/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestComposeLeavesABrowserNoWayRoundTheUIsGuard(t *testing.T) {
	t.Parallel()
	all := services(t)
	require.Empty(t, all["temporal-ui"].Ports)
	require.Equal(t, "6000", all["temporal-ui"].Environment["TEMPORAL_UI_PORT"], "a port that browsers refuse to open")
	require.Equal(t, "0", all["temporal"].Environment["FRONTEND_HTTP_PORT"])
}

// Caddy runs the real file, with its two addresses moved to loopback.
func TestComposesGuardAdmitsTheSameHostsAsStandalones(t *testing.T) {
	t.Parallel()
	caddy := testenv.Tool(t, "caddy")
	ui := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) }))
	t.Cleanup(ui.Close)
	all := services(t)
	guard := all["temporal-ui-guard"]
	require.Contains(t, guard.Environment, "JOORSYNC_TEMPORAL_UI_URL")
	published := guard.Ports[0]

	const named = "temporal.example.com"
	for uiURL, admitsNamed := range map[string]bool{
		"http://127.0.0.1:8233": false, "": false, "https://" + named: true, "HTTPS://me:pw@Temporal.Example.com:8443/ui?a=b": true,
	} {
		address := testenv.FreeAddress(t)
		_, port, _ := net.SplitHostPort(address)
		moved := read(t, "deploy/compose/Caddyfile")
		for from, to := range map[string]string{
			published[strings.LastIndex(published, ":"):] + " {":                ":" + port + " {\n\tbind 127.0.0.1",
			"temporal-ui:" + all["temporal-ui"].Environment["TEMPORAL_UI_PORT"]: ui.URL,
		} {
			require.Equal(t, 1, strings.Count(moved, from), from)
			moved = strings.Replace(moved, from, to, 1)
		}
		dir := t.TempDir()
		file := filepath.Join(dir, "Caddyfile")
		require.NoError(t, os.WriteFile(file, []byte(moved), 0o600))
		p := testenv.NewProcess(t, []string{"HOME=" + dir, "JOORSYNC_TEMPORAL_UI_URL=" + uiURL}, caddy, "run", "--config", file)
		p.Start()
		p.AwaitLog("serving initial configuration")

		for host, admitted := range map[string]bool{
			"localhost": true, "LOCALHOST:8233": true, "127.0.0.1:9999": true, "127.0.0.2": true, "[::1]:8233": true, "[::1]": true,
			named: admitsNamed, "TEMPORAL.example.com:443": admitsNamed,
			"shop.example": false, "localhost.example:8233": false, "127.0.0.1.example": false, "notlocalhost": false, "0.0.0.0:8233": false,
			named + ".example": false, "a." + named: false, "temporal-example.com": false, ":8233": false,
		} {
			request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+address+"/api/v1/namespaces", nil)
			require.NoError(t, err)
			request.Host = host
			request.Header.Set("X-Forwarded-Host", "localhost")
			response, err := http.DefaultClient.Do(request)
			require.NoError(t, err)
			require.NoError(t, response.Body.Close())
			which := fmt.Sprintf("Host %s with %q", host, uiURL)
			require.Equal(t, map[bool]int{true: http.StatusTeapot, false: http.StatusForbidden}[admitted], response.StatusCode, which)
			require.Equal(t, admitted, hosts.IsLoopback(host) || hosts.Matches(host, uiURL), which)
		}
		p.Kill()
	}
}
