package manage_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/publish/manage"
)

// preview returns the samples of new products, updates and deletes.
func (r *rig) preview(definition string, productIDs ...string) []manage.Sample {
	samples, err := manage.Preview(r.t.Context(), r.mirror, manage.Question{Definition: &definition, ProductIDs: productIDs, Limit: 2})
	require.NoError(r.t, err)
	return samples
}

func bodies(s manage.Sample) (all []string) {
	for _, request := range s.Requests {
		all = append(all, request.Body)
	}
	return all
}

func TestAPreviewTakesUpdatesAndDeletesFromTheHistory(t *testing.T) {
	r := newRig(t)
	const mapping = "request: '{body: [.type, .data.product_id, .data.before.core.name, .data.product.core.name]}'\n"
	madeUp := r.preview(mapping, "5")[2]
	require.True(t, madeUp.MadeUp)
	require.Equal(t, []string{`["product.deleted","5",null,"Shirt"]`}, bodies(madeUp))

	r.set(5, "Blouse")
	r.set(5, "Coat")
	r.deliver(`{"event":"product.deleted","data":{"product_id":6}}`)
	samples := r.preview(mapping)
	require.Len(t, samples[0].Requests, 2)
	require.Equal(t, []string{`["product.updated","5","Blouse","Coat"]`, `["product.updated","5","Shirt","Blouse"]`}, bodies(samples[1]))
	require.Equal(t, []string{`["product.deleted","6",null,"Shirt"]`}, bodies(samples[2]))
	require.False(t, samples[2].MadeUp)

	blouses := r.preview(mapping + `filter: .core.name == "Blouse"`)
	require.Equal(t, 19, blouses[0].LeftOut.Count)
	require.Equal(t, []string{`["product.deleted","5",null,"Blouse"]`, `["product.created","5",null,"Blouse"]`}, bodies(blouses[1]))
	require.Equal(t, 2, r.preview("parts: [prices]")[1].Unsent.Count)
}

func TestAPreviewBatchesWhatTheMappingDoesNotFailOn(t *testing.T) {
	r := newRig(t)
	created := r.preview(`{batch: 2, request: '{body: map(.data.product.core.n | if . == 2 then error("two") end)}'}`, "1", "2", "3", "4")[0]
	require.Equal(t, []string{"[1,3]", "[4]"}, bodies(created))
	require.Len(t, created.Failed, 1)
	require.Equal(t, "2", created.Failed[0].ID)
	require.Contains(t, created.Failed[0].Reason, "two")

	_, err := manage.Preview(t.Context(), r.mirror, manage.Question{ProductIDs: []string{"99"}, Limit: 1})
	require.ErrorContains(t, err, `has the ID "99"`)
}

func TestAPreviewOfADestinationNeedsNoMasterKey(t *testing.T) {
	r := newRig(t)
	r.add(secretURL, "auth: {bearer: key}")
	r.useKey("")
	samples, err := manage.Preview(t.Context(), r.mirror, manage.Question{Name: "pim", Limit: 1})
	require.NoError(t, err)
	require.Contains(t, samples[0].Requests[0].Text, "POST "+plainURL+"/***\nAuthorization: Bearer ")
}
