package publish

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/pimsim"
)

func TestOneFailureAfterARefusalSkipsNoChange(t *testing.T) {
	r := loaded(t, "every_change: true")
	r.refuse(http.StatusUnprocessableEntity)
	r.rename("42", "Bad")
	r.rounds()
	r.rename("42", "Good")
	r.rename("42", "Better")
	r.round() // the refused change is merged into the next
	r.create("other")
	r.later()
	failed := false
	r.React(func(e pimsim.Event) pimsim.Reaction {
		if e.Data.ProductID == "42" && !failed {
			failed = true
			return pimsim.Reaction{Status: http.StatusInternalServerError}
		}
		return pimsim.Reaction{}
	})
	r.rounds()
	r.later()
	r.rounds()
	var names []string
	for _, e := range r.Taken() {
		if e.Data.ProductID == "42" {
			names = append(names, string(e.Data.Product["core"]))
		}
	}
	require.Equal(t, []string{`{"name": "Shirt"}`, `{"name": "Good"}`, `{"name": "Better"}`}, names)
}
