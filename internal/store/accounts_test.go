package store_test

import (
	"testing"

	"joorsync/internal/store"
	"joorsync/internal/store/products"

	"github.com/stretchr/testify/require"
)

func TestCountingAnAccountsProductsStopsAtTheLimit(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	m.exec(`INSERT INTO joor.product_state (account, product_id, live, shown, state)
		SELECT CASE WHEN n <= 3 THEN 'small' ELSE 'large' END, n, n > 1, 0, '{}' FROM generate_series(1, 1500) AS n`)
	for account, want := range map[string]int{"small": 2, "large": products.CountLimit} {
		count, err := m.Products.Count(t.Context(), account)
		require.NoError(t, err)
		require.Equal(t, want, count, account)
	}
}

func TestAProductIsReadWithEveryDigit(t *testing.T) {
	t.Parallel()
	m := newTestMirror(t)
	m.apply(renaming("a", 1, 1), picturing(1, 2, `[12345678901234567890.10]`), renaming("b", 2, 1))
	product, err := m.Products.Get(t.Context(), "default", "1")
	require.NoError(t, err)
	require.Equal(t, `{"name": "v1"} [12345678901234567890.10]`, string(product.Core)+" "+string(product.Images))
	page, more, err := m.Products.List(t.Context(), "default", "", 1, 1<<20)
	require.NoError(t, err)
	require.Equal(t, []products.Row{product}, page)
	require.True(t, more)
	_, err = m.Products.Get(t.Context(), "default", "3")
	require.Equal(t, store.ErrNotFound, err)
}
