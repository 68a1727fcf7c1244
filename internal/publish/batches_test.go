package publish

import (
	"encoding/json"
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/pimsim"
	"joorsync/internal/store/destinations"
)

func TestAFailingFilterOrMappingSetsOnlyItsProductAside(t *testing.T) {
	r := newRig(t)
	r.create(numbered(9)...)
	receiver := &batchReceiver{}
	r.addWith(`
batch: 100
filter: if .product_id == "001" then error("no filter") else true end
request: '{body: map(.data.product_id | if . == "002" then error("no mapping") else . end)}'`, receiver)
	r.rounds()
	require.Equal(t, []string{"001"}, r.products(`set_aside_at IS NOT NULL AND reason LIKE '%no filter%'`))
	require.Equal(t, []string{"002"}, r.products(`set_aside_at IS NOT NULL AND reason LIKE '%no mapping%'`))
	require.Equal(t, []int{7}, receiver.sizes)
}

// batchReceiver takes lists of product IDs, and refuses a whole list for one of them.
type batchReceiver struct {
	refused []string
	mu      sync.Mutex
	sizes   []int
}

func (b *batchReceiver) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var ids []string
	_ = json.NewDecoder(r.Body).Decode(&ids)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.sizes = append(b.sizes, len(ids))
	if slices.ContainsFunc(ids, func(id string) bool { return slices.Contains(b.refused, id) }) {
		w.WriteHeader(http.StatusInternalServerError)
	}
}

const batchesOfIDs = "batch: 32\nrequest: '{body: map(.data.product_id)}'\n"

func TestABatchIsHalvedUntilItsBadProductsStandAlone(t *testing.T) {
	r := newRig(t)
	r.create(numbered(100)...)
	receiver := &batchReceiver{refused: []string{"007", "070"}}
	r.addWith(batchesOfIDs+"concurrency: 1", receiver)
	r.rounds()
	r.rounds()
	require.Equal(t, receiver.refused, r.setAside())
	require.Len(t, r.products(`held`), 98)
	require.Less(t, len(receiver.sizes), 50)

	receiver.sizes = nil
	r.update(batchesOfIDs+"concurrency: 1", destinations.SendAgain)
	r.rounds()
	require.Len(t, receiver.sizes, 6, "those that are set aside fail no batch again")
}

func TestTheRateHoldsFromRoundToRound(t *testing.T) {
	r := newRig(t)
	r.create(numbered(40)...)
	receiver := &batchReceiver{}
	r.addWith(batchesOfIDs+"rate: 1/min", receiver)
	for range 2 {
		report, err := r.publisher.Publish(t.Context(), name, func() bool { return false })
		require.NoError(t, err)
		require.Equal(t, "its rate allows no request yet", report.WaitReason)
	}
	require.Equal(t, []int{32}, receiver.sizes)
}

func TestTheReportHasEachStatusWithItsOwnAnswer(t *testing.T) {
	r := newRig(t)
	r.create("a", "b")
	r.add("concurrency: 1")
	r.React(func(e pimsim.Event) pimsim.Reaction {
		return map[string]pimsim.Reaction{"a": {Status: http.StatusCreated, Body: "new"}, "b": {Status: http.StatusAccepted, Body: "later"}}[e.Data.ProductID]
	})
	report, err := r.publisher.Publish(t.Context(), name, func() bool { return len(r.Taken()) == 2 })
	require.NoError(t, err)
	answers := report.Rounds[0].Answers
	require.Equal(t, []string{"201 Created\nnew", "202 Accepted\nlater"}, []string{answers[0].Answer, answers[1].Answer})
}
