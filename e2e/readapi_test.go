package e2e

import (
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/testenv"
)

func TestAdminPortServesReadsBehindTheTokenAndMetricsWithout(t *testing.T) {
	t.Parallel()
	stack := testenv.NewStack(t, testenv.Options{})
	s := inspection{stack, stack.Serve("JOORSYNC_ADMIN_TOKEN=s3cret")}
	s.send(t, "created", inspectEvent("created", "SS26/42", 1, `"skus"`, `"prices":[{"wholesale":19.90}]`))

	get := func(url, token string, status int) string {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
		require.NoError(t, err)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		require.Equal(t, status, response.StatusCode, string(body))
		return string(body)
	}
	require.Contains(t, get(s.serve.AdminURL+"/products/SS26%2F42", "s3cret", http.StatusOK), `"wholesale":19.90`)
	require.Contains(t, get(s.serve.AdminURL+"/changes?after=0", "s3cret", http.StatusOK), `"product_id":"SS26/42"`)
	get(s.serve.AdminURL+"/products", "", http.StatusUnauthorized)
	get(s.serve.AdminURL+"/metrics", "", http.StatusOK)
}
