package store_test

import (
	"testing"

	"joorsync/internal/store/products"

	"github.com/stretchr/testify/require"
)

func TestCountingAnAccountsProductsStopsAtTheLimit(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	m.exec(`INSERT INTO joor.product_state (account, product_id, live, shown, state, revision)
		SELECT CASE WHEN n <= 3 THEN 'small' ELSE 'large' END, n, n > 1, 0, '{}', 1 FROM generate_series(1, 1500) AS n`)
	for account, want := range map[string]int{"small": 2, "large": products.CountLimit} {
		count, err := m.Products.Count(t.Context(), account)
		require.NoError(t, err)
		require.Equal(t, want, count, account)
	}
}
