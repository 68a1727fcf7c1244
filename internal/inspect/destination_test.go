package inspect

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/catalogtest"
	"joorsync/internal/store/destinations"
	"joorsync/internal/store/mirror"
	"joorsync/internal/testenv"
)

// queue is a mirror with destinations and no worker. A test writes what a worker would have recorded.
type queue struct {
	t       *testing.T
	mirror  *mirror.Store
	changes int
}

func newQueue(t *testing.T) *queue { return &queue{t: t, mirror: testenv.Mirror(t)} }

// change creates or renames some products.
func (q *queue) change(account string, ids ...int) {
	var all []catalog.Delivery
	for _, id := range ids {
		q.changes++
		d := deliveryAt(fmt.Sprint("d", q.changes), q.changes, `{"event":"product.updated","changes":["core"],"data":{"product":{"id":%d,"version_at":%q,"name":"%d"}}}`,
			id, catalogtest.At(q.changes).Format(time.RFC3339), q.changes)
		d.Account = account
		all = append(all, d)
	}
	apply(q.t, q.mirror, all...)
}

func (q *queue) add(name string, settings destinations.Settings) {
	_, err := q.mirror.Destinations.Add(q.t.Context(), name, settings, destinations.Sealed{"url": {0}})
	require.NoError(q.t, err)
}

func (q *queue) queueChanges(name string) {
	d, err := q.mirror.Destinations.Get(q.t.Context(), name)
	require.NoError(q.t, err)
	_, err = q.mirror.Destinations.QueueChanges(q.t.Context(), d)
	require.NoError(q.t, err)
}

const (
	taken    = `held = true, seq = 1, taken_at = now(), due_at = NULL, waiting_since = NULL`
	setAside = `set_aside_at = now(), waiting_since = now() - interval '9 days', due_at = now() + interval '1 hour', reason = '422', answer = `
)

func (q *queue) record(set string, productIDs ...string) {
	_, err := q.mirror.Exec(q.t.Context(), `UPDATE joor.destination_products SET `+set+` WHERE product_id = ANY ($1)`, productIDs)
	require.NoError(q.t, err)
}

func (q *queue) list(account string) []Destination {
	all, err := Destinations(q.t.Context(), q.mirror, account)
	require.NoError(q.t, err)
	return all
}

// figures is the first destination in a line.
func (q *queue) figures(account string) string {
	d, should := q.list(account)[0], "?"
	if d.ShouldHold != nil {
		should = fmt.Sprint(*d.ShouldHold)
	}
	return fmt.Sprintf("%s: holds %d of %s, %d waiting, %d set aside", d.State, d.Holds, should, d.Waiting, d.SetAside)
}

func TestChangesThatAreNotQueuedYetCountAsWaiting(t *testing.T) {
	t.Parallel()
	q := newQueue(t)
	q.change("default", 1, 2, 3)
	q.add("pim", destinations.Settings{Accounts: []string{"default"}})
	require.Equal(t, "behind: holds 0 of 3, 3 waiting, 0 set aside", q.figures(""))
	q.record(taken, "1", "2")

	q.change("default", 2, 2, 3, 4)
	q.change("other", 5)
	_, err := q.mirror.Exec(t.Context(), `UPDATE joor.revisions SET changed_at = now() - interval '3 hours' WHERE product_id = '4'`)
	require.NoError(t, err)
	for _, when := range []string{"before they are queued", "afterwards"} {
		require.Equal(t, "behind: holds 2 of 4, 3 waiting, 0 set aside", q.figures(""), when)
		require.Equal(t, 3*time.Hour, q.list("")[0].Lag().Truncate(time.Hour), when)
		q.queueChanges("pim")
	}
	tally := q.list("")[0].Tally
	require.Equal(t, []int{2, 2}, []int{tally.RecentlyTaken, tally.RecentlyChanged})
}

func TestAnAccountHasItsOwnDestinationsAndFigures(t *testing.T) {
	t.Parallel()
	q := newQueue(t)
	q.change("default", 1, 2)
	q.change("other", 3)
	q.add("all", destinations.Settings{})
	q.add("one", destinations.Settings{Accounts: []string{"default"}})
	q.record(taken, "3")
	require.Len(t, q.list("default"), 2)
	require.Len(t, q.list("other"), 1)
	require.Equal(t, "behind: holds 1 of 3, 2 waiting, 0 set aside", q.figures(""))
	require.Equal(t, "up_to_date: holds 1 of 1, 0 waiting, 0 set aside", q.figures("other"))
}

func TestStartNowCountsNothingThatIsOnlyAssumed(t *testing.T) {
	t.Parallel()
	q := newQueue(t)
	q.change("default", 1, 2, 3)
	q.add("chat", destinations.Settings{StartNow: true, Definition: "start: now\nauth: {bearer: token}"})
	q.change("default", 1, 2)
	q.queueChanges("chat")
	q.record(taken, "1")
	require.Equal(t, "behind: holds 1 of ?, 1 waiting, 0 set aside", q.figures(""))
	require.Equal(t, []string{"token"}, q.list("")[0].MissingSecrets)
}

func TestProductsThatAreSetAsideAreNoLagAndAreListedByAnswer(t *testing.T) {
	t.Parallel()
	q := newQueue(t)
	q.change("default", 1, 2, 3, 4, 5)
	q.add("pim", destinations.Settings{})
	q.record(taken, "5")
	q.record(setAside+`'no name'`, "1")
	q.record(setAside+`'no price'`, "2", "3", "4")
	require.Equal(t, "up_to_date: holds 1 of 5, 0 waiting, 4 set aside", q.figures(""))
	require.Zero(t, q.list("")[0].LagSeconds)
	require.Equal(t, &SetAsideExample{"default", "1", "422"}, q.list("")[0].SetAsideExample)

	for limit, want := range map[int]string{0: "3 no price: 2 3 4; 1 no name: 1; ", 2: "3 no price: 2 3; 1 no name: 1; ", 1: "3 no price: 2; "} {
		d, err := DescribeDestination(t.Context(), q.mirror, "", "pim", limit)
		require.NoError(t, err)
		got := ""
		for _, r := range d.Refusals {
			got += fmt.Sprintf("%d %s:", r.Count, r.Answer)
			for _, p := range r.Products {
				got += " " + p.ProductID
			}
			got += "; "
		}
		require.Equal(t, want, got)
	}
}

func TestADefinitionIsShownWithoutSecretURLs(t *testing.T) {
	t.Parallel()
	const withheld = "# not shown, since a URL in it could not be masked\n"
	for text, want := range map[string]string{
		"url: https://pim.test/hook\nrate: 1/s":               "url: https://pim.test/hook\nrate: 1/s",
		"url: 'https://pim.test/hook?key=s3cret'":             "url: 'https://pim.test/hook?key=***'",
		"rate: 1/s # was https://chat.test/0123456789abcdefg": "rate: 1/s # was https://chat.test/***",
		`url: "https://pim.test/hook?key=\x733cret"`:          withheld,
		"url: https://pim.test/hook?key=s3cret\nnew_key: 1":   withheld,
	} {
		require.Equal(t, want, maskedDefinition(text))
	}
}

func TestExplainSaysHowAProductStandsWithEachDestination(t *testing.T) {
	t.Parallel()
	q := newQueue(t)
	q.change("default", 42)
	states := func() map[string]CopyState {
		states := map[string]CopyState{}
		for _, c := range explain(t, q.mirror, "", 1).Destinations {
			states[c.Destination] = c.State
		}
		return states
	}
	recordAt := func(name, set string) {
		_, err := q.mirror.Exec(t.Context(), `UPDATE joor.destination_products SET `+set+` WHERE destination = (SELECT id FROM joor.destinations WHERE name = $1)`, name)
		require.NoError(t, err)
	}
	for name, settings := range map[string]destinations.Settings{
		"took": {}, "waits": {}, "refused": {}, "filter": {Definition: "filter: .core.name == 0"}, "elsewhere": {Accounts: []string{"other"}}, "chat": {StartNow: true},
	} {
		q.add(name, settings)
	}
	recordAt("took", taken)
	recordAt("refused", setAside+`'no price'`)
	recordAt("filter", `wanted = false, due_at = NULL, waiting_since = NULL`)
	require.Equal(t, map[string]CopyState{
		"took": CopyHeld, "waits": CopyWaiting, "refused": CopySetAside, "filter": CopyFiltered, "elsewhere": CopyOtherAccounts, "chat": CopyUnchanged,
	}, states())

	apply(t, q.mirror, deliveryAt("gone", 9, `{"event":"product.deleted","data":{"product_id":42}}`))
	q.add("late", destinations.Settings{})
	require.Equal(t, map[string]CopyState{
		"took": CopyWaiting, "waits": CopyWaiting, "refused": CopySetAside, "filter": CopyWaiting, "elsewhere": CopyOtherAccounts, "chat": CopyWaiting, "late": CopyDeleted,
	}, states())
}
