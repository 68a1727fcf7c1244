package catalog_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/catalogtest"
)

// step is an event at a version, which arrives 10 s after the step before it.
type step struct {
	kind    catalog.Kind
	version int
	changes string
	name    string
}

func TestTheLastDeliveryIsExplainedAndDoubted(t *testing.T) {
	created := step{catalog.Created, 1, `"core"`, "a"}
	deleted := step{kind: catalog.Deleted}
	for name, c := range map[string]struct {
		steps   []step
		outcome catalog.Outcome
		why     string
		live    bool
		doubt   bool
	}{
		"a creation":                  {[]step{created}, catalog.OutcomeApplied, "[core]", true, false},
		"a second creation":           {[]step{created, created}, catalog.OutcomeUnchanged, "already holds", true, false},
		"an older version":            {[]step{created, {catalog.Updated, 0, `"core"`, "b"}}, catalog.OutcomeDiscarded, "is older than", true, false},
		"one that lost to the future": {[]step{{catalog.Created, 3600, `"core"`, "a"}, {catalog.Updated, 20, `"core"`, "b"}}, catalog.OutcomeDiscarded, "is older than", true, true},
		"a tie":                       {[]step{created, {catalog.Updated, 1, `"core"`, "b"}}, catalog.OutcomeApplied, "[core]", true, true},
		"an unknown section":          {[]step{created, {catalog.Updated, 2, `"videos"`, "a"}}, catalog.OutcomeUnchanged, "videos", true, true},
		"no core yet":                 {[]step{{catalog.Updated, 1, `"images"`, "a"}}, catalog.OutcomeApplied, "[images]", true, true},
		"a delete":                    {[]step{created, deleted}, catalog.OutcomeApplied, "is deleted", false, true},
		"a delete of the unknown":     {[]step{deleted}, catalog.OutcomeUnchanged, "is remembered", false, true},
		"a retry after a delete":      {[]step{created, deleted, {catalog.Updated, 15, `"core"`, "b"}}, catalog.OutcomeDiscarded, "older than the delete", false, true},
		"an edit after a delete":      {[]step{created, deleted, {catalog.Updated, 25, `"core"`, "b"}}, catalog.OutcomeApplied, "[core]", true, true},
		"a return":                    {[]step{created, deleted, created}, catalog.OutcomeApplied, "[core]", true, true},
	} {
		t.Run(name, func(t *testing.T) {
			var (
				product catalog.Product
				result  catalog.Result
			)
			for i, s := range c.steps {
				event := parse(t, update(s.changes, `,"name":"`+s.name+`"`))
				event.Kind, event.Version = s.kind, catalogtest.At(s.version)
				result, _ = product.Apply(catalog.Change{Event: event, ArrivedAt: catalogtest.At(10 * (i + 1)), Source: fmt.Sprint("d", i)})
			}
			require.Equal(t, c.outcome, result.Outcome)
			require.Contains(t, fmt.Sprint(result), c.why)
			require.Equal(t, c.live, product.Live())
			require.Equal(t, c.doubt, !product.DoubtAt.IsZero())
		})
	}
}
