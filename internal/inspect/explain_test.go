package inspect

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/catalogtest"
	"joorsync/internal/config"
	"joorsync/internal/store/mirror"
	"joorsync/internal/subscription"
	"joorsync/internal/testenv"
)

// priced sets the price of product 42, at a second.
func priced(id string, second, price int) catalog.Delivery {
	return deliveryAt(id, second, `{"event":"product.updated","changes":["core","skus"],"data":{"product":{"id":42,"version_at":%q,"name":"Shirt","prices":[%d]}}}`,
		catalogtest.At(second).Format(time.RFC3339), price)
}

func deliveryAt(id string, second int, body string, args ...any) catalog.Delivery {
	return catalog.Delivery{Account: "default", ID: id, ReceivedAt: catalogtest.At(second), Body: fmt.Appendf(nil, body, args...)}
}

// apply takes one at a time, so that the ledger has them in this order.
func apply(t *testing.T, to *mirror.Store, all ...catalog.Delivery) {
	t.Helper()
	for _, d := range all {
		_, err := to.Deliveries.Apply(t.Context(), []catalog.Delivery{d})
		require.NoError(t, err)
	}
}

func having(accounts ...config.Account) AccountLoader {
	return func(context.Context) (config.Accounts, error) { return config.Fixed(accounts), nil }
}

func explain(t *testing.T, mirror *mirror.Store, part string, limit int) *Explanation {
	t.Helper()
	e, err := Explain(t.Context(), mirror, having(config.Account{Name: "default"}), NewUI("http://ui/", "my space"),
		Question{Account: "default", ProductID: "42", Part: part, Limit: limit})
	require.NoError(t, err)
	return e
}

func TestAPartNamesTheDeliveryThatChangedItAndTheOneThatRepeatedIt(t *testing.T) {
	t.Parallel()
	mirror := testenv.Mirror(t)
	apply(t, mirror, priced("first", 1, 60), priced("rise", 2, 62), priced("same", 3, 62))

	e := explain(t, mirror, "prices", 10)
	require.Equal(t, Live, e.State)
	require.Equal(t, []Part{{
		Part: "prices", VersionAt: catalogtest.At(3), ChangedBy: "rise", Content: []byte(`[62]`),
		SetBy: &Origin{Kind: "delivery", ID: "same", ArrivedAt: catalogtest.At(3), URL: "http://ui/namespaces/my%20space/workflows/same"},
	}}, e.Parts)
	require.Empty(t, e.Warnings)

	cut := explain(t, mirror, "prices", 2)
	require.True(t, cut.Truncated)
	require.Len(t, cut.Deliveries, 2)
	require.Empty(t, cut.Parts[0].ChangedBy, "a part of the history cannot show who changed it")
}

func TestADeletedProductNamesItsDeleteAndHidesItsParts(t *testing.T) {
	t.Parallel()
	mirror := testenv.Mirror(t)
	apply(t, mirror, priced("first", 1, 60), deliveryAt("gone", 2, `{"event":"product.deleted","data":{"product_id":42}}`))

	e := explain(t, mirror, "", 10)
	require.Equal(t, Deleted, e.State)
	require.Equal(t, "delivery gone", e.Tombstone.String())
	require.Equal(t, catalogtest.At(2), e.InDoubtSince)
	require.True(t, e.Parts[catalog.Prices].Hidden)
	require.Nil(t, e.Parts[catalog.Images].SetBy)
}

func TestExplainWarnsWhenJOORMayHaveMore(t *testing.T) {
	t.Parallel()
	mirror := testenv.Mirror(t)
	apply(t, mirror, priced("first", 1, 60))
	_, err := mirror.Subscriptions.Watch(t.Context(), "default")
	require.NoError(t, err)
	_, err = mirror.Subscriptions.Update(t.Context(), "default", func(s *subscription.Subscription, now time.Time) {
		s.NoteCheck(subscription.Check{State: subscription.Suspended, Expired24h: new(1)}, now)
	})
	require.NoError(t, err)
	require.Regexp(t, "is suspended.*were lost", fmt.Sprint(explain(t, mirror, "", 10).Warnings))

	removed, err := Explain(t.Context(), mirror, having(), "", Question{Account: "default", ProductID: "42", Limit: 1})
	require.NoError(t, err)
	require.Contains(t, removed.Warnings[0], "has been removed")
}

func TestAProductWithoutATraceIsNeverSeen(t *testing.T) {
	t.Parallel()
	mirror := testenv.Mirror(t)
	apply(t, mirror, priced("first", 1, 60))
	unreadable := func(context.Context) (config.Accounts, error) { return nil, errors.New("the master key is malformed") }
	_, err := Explain(t.Context(), mirror, unreadable, "", Question{Account: "another", ProductID: "42", Limit: 1})
	require.ErrorIs(t, err, ErrNeverSeen)
}
