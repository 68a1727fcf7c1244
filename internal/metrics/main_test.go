package metrics_test

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/stretchr/testify/require"

	"joorsync/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// gather scrapes a registry, and returns each series by the text that Prometheus reads.
func gather(t *testing.T, reg *prometheus.Registry) map[string]float64 {
	t.Helper()
	reply := httptest.NewRecorder()
	promhttp.HandlerFor(reg, promhttp.HandlerOpts{}).ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	require.Equal(t, http.StatusOK, reply.Code, reply.Body.String())

	values := map[string]float64{}
	for line := range strings.Lines(reply.Body.String()) {
		if fields := strings.Fields(line); fields[0] != "#" {
			value, err := strconv.ParseFloat(fields[1], 64)
			require.NoError(t, err, line)
			values[fields[0]] = value
		}
	}
	return values
}
