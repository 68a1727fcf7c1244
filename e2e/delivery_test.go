package e2e

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"
	"golang.org/x/sync/errgroup"

	"joorsync/internal/catalog"
	"joorsync/internal/joorsim"
	"joorsync/internal/testenv"
)

// Each rule gets a product of its own, and a prefix for its delivery IDs.
var deliveryRules = map[string]func(t *testing.T, r route, product int, id string){
	"EachSectionKeepsItsOwnVersion": func(t *testing.T, r route, product int, id string) {
		r.deliver(id+"a", eventBody("updated", product, 2, `"core"`, `"name":"new"`))
		r.deliver(id+"b", eventBody("updated", product, 1, `"images"`, `"images":["front"]`))
		late := r.deliver(id+"c", eventBody("updated", product, 1, `"core"`, `"name":"old"`))
		require.Equal(t, `{"name": "new"}["front"]`, r.shows(product, "core::text || images::text"))
		require.Equal(t, catalog.OutcomeDiscarded, late.Outcome)
		require.Contains(t, late.Discarded[0].Reason, "set by "+id+"a")
	},
	"ASectionThatIsNotNamedStays": func(t *testing.T, r route, product int, id string) {
		r.deliver(id+"a", eventBody("created", product, 1, `"core","images"`, `"images":["front"]`))
		r.deliver(id+"b", eventBody("updated", product, 2, `"core"`, `"name":"B","images":[]`))
		require.Equal(t, `["front"]`, r.shows(product, "images"))
	},
	"AMissingKeyOfANamedSectionIsEmpty": func(t *testing.T, r route, product int, id string) {
		r.deliver(id+"a", eventBody("created", product, 1, `"skus"`, `"colors":["red"],"prices":[10]`))
		r.deliver(id+"b", eventBody("updated", product, 2, `"skus"`, `"colors":["blue"]`))
		require.Equal(t, `["blue"][]`, r.shows(product, "colors::text || prices::text"))
	},
	"ALateUpdateDoesNotUndoADelete": func(t *testing.T, r route, product int, id string) {
		r.deliver(id+"a", eventBody("created", product, 1, `"core"`, `"name":"A"`))
		r.deliver(id+"b", deleteBody(product))
		r.deliver(id+"c", eventBody("updated", product, 2, `"core"`, `"name":"B"`))
		require.Equal(t, "none", r.shows(product, "core"))
	},
	"AProductReturnsAtItsOldVersion": func(t *testing.T, r route, product int, id string) {
		r.deliver(id+"a", eventBody("created", product, 1, `"core","images"`, `"name":"A","images":["front"]`))
		r.deliver(id+"b", deleteBody(product))
		r.deliver(id+"c", eventBody("created", product, 1, `"core"`, `"name":"A"`))
		require.Equal(t, `{"name": "A"}[]`, r.shows(product, "core::text || images::text"))
	},
	"OneInstantTiesHoweverItIsSpelt": func(t *testing.T, r route, product int, id string) {
		for i, spelt := range []string{"01:00:01+01:00", "00:00:01Z", "00:00:01.000Z"} {
			body := eventBody("updated", product, 1, `"core"`, fmt.Sprint(`"n":`, i))
			r.deliver(fmt.Sprint(id, i), strings.Replace(body, "00:00:01Z", spelt, 1))
			require.Equal(t, fmt.Sprint(i), r.shows(product, "core->'n'"))
		}
	},
	"ANumericIDIsTheSameProductAndDigitsAreKept": func(t *testing.T, r route, product int, id string) {
		r.deliver(id+"a", eventBody("created", product, 1, `"core"`, `"name":"A"`))
		body := eventBody("updated", product, 2, `"skus"`, `"prices":[19.990000000000000001]`)
		r.deliver(id+"b", strings.Replace(body, fmt.Sprintf(`"%d"`, product), fmt.Sprint(product), 1))
		require.Equal(t, "A [19.990000000000000001]", r.shows(product, "concat_ws(' ', core->>'name', prices)"))
	},
	"OddTextIsAppliedAndItsBytesKept": func(t *testing.T, r route, product int, id string) {
		for i, c := range [][2]string{{`a\u0000b\ud83d`, "a\ufffdb\ufffd"}, {"<é> & 服", "<é> & 服"}, {"caf\xe9", "caf\ufffd"}} {
			body := " \r\n" + eventBody("updated", product, i, ` "core"`, "\t\"name\" :  \""+c[0]+`"`)
			r.deliver(fmt.Sprint(id, i), body)
			require.Equal(t, c[1], r.shows(product, "core->>'name'"))
			require.Equal(t, "true", r.value(`SELECT body = $2 FROM joor.ledger WHERE delivery_id = $1`, fmt.Sprint(id, i), []byte(body)))
		}
	},
	"ABodyThatCannotBeAppliedIsKeptAndFailsItsWorkflow": func(t *testing.T, r route, product int, id string) {
		for i, c := range [][2]string{
			{"not JSON", "not valid JSON"}, {"", "not valid JSON"},
			{eventBody("updated", product, 1, `"images"`, `"images":"front"`), "data.product.images: must be a list"},
		} {
			r.post(fmt.Sprint(id, i), c[0])
			_, err := r.await(fmt.Sprint(id, i))
			require.ErrorContains(t, err, c[1])
			require.Equal(t, "failed "+c[0], r.value(`SELECT outcome || ' ' || convert_from(body, 'UTF8') FROM joor.ledger WHERE delivery_id = $1`, fmt.Sprint(id, i)))
		}
	},
	"AnUnknownEventOrSectionIsNoError": func(t *testing.T, r route, product int, id string) {
		require.Equal(t, catalog.OutcomeIgnored, r.deliver(id+"a", `{"event":"ping"}`).Outcome)
		result := r.deliver(id+"b", eventBody("updated", product, 1, `"videos","core"`, `"name":"A"`))
		require.Equal(t, []string{"videos"}, result.UnknownSections)
		require.Equal(t, "A", r.shows(product, "core->>'name'"))
	},
	"AVersionFarAheadCountsAsItsArrival": func(t *testing.T, r route, product int, id string) {
		at := func(version time.Time, name string) string {
			return strings.Replace(eventBody("updated", product, 0, `"core"`, `"name":"`+name+`"`), "2025-03-01T00:00:00Z", version.Format(time.RFC3339Nano), 1)
		}
		r.deliver(id+"a", at(time.Date(2099, 1, 1, 0, 0, 0, 0, time.UTC), "A"))
		r.deliver(id+"b", at(time.Now(), "B"))
		require.Equal(t, "B true", r.shows(product, "concat_ws(' ', core->>'name', (version_at < now())::text)"))
		r.requireWarned(id+"a", product, "2099")
	},
	"ASectionThatIsSentButNotNamedIsMissed": func(t *testing.T, r route, product int, id string) {
		r.deliver(id, eventBody("created", product, 1, `"core"`, `"name":"A","prices":[10],"images":[]`))
		require.Equal(t, "[]", r.shows(product, "prices"))
		r.requireWarned(id, product, "does not name: prices")
	},
	"ACompressedBodyIsUnpackedWithinTheLimit": func(t *testing.T, r route, product int, id string) {
		packed := gzipped(eventBody("created", product, 1, `"core"`, `"name":"A"`))
		r.deliver(id+"a", packed)
		require.Equal(t, "A", r.shows(product, "core->>'name'"))
		require.Equal(t, "true", r.value(`SELECT body = $2 FROM joor.ledger WHERE delivery_id = $1`, id+"a", []byte(packed)))
		r.post(id+"b", gzipped(strings.Repeat(" ", catalog.MaxBody)+"{}"))
		_, err := r.await(id + "b")
		require.ErrorContains(t, err, "over the limit of 32 MiB")
	},
	"TextThatIsNotUTF8IsReported": func(_ *testing.T, r route, product int, id string) {
		r.deliver(id, eventBody("created", product, 1, `"core"`, `"name":"Cr`+"\xea"+`pe"`))
		r.requireWarned(id, product, "not UTF-8")
	},
	"TheLastOfTwoEqualKeysCounts": func(t *testing.T, r route, product int, id string) {
		r.deliver(id, eventBody("created", product, 1, `"core"`, `"size":{"eu":40,"uk":12},"size":{"eu":9,"eu":38.0}`))
		require.Equal(t, `{"eu": 38.0}`, r.shows(product, "core->'size'"))
		r.requireWarned(id, product, "twice")
	},
	"AFailedDeliveryPutsItsProductInDoubt": func(t *testing.T, r route, product int, id string) {
		r.post(id, eventBody("updated", product, 1, `"images"`, `"images":"front"`))
		_, err := r.await(id)
		require.Error(t, err)
		require.True(t, r.doubts(product))
	},
	"AnUnknownEventPutsItsProductInDoubt": func(t *testing.T, r route, product int, id string) {
		result := r.deliver(id, strings.Replace(deleteBody(product), "deleted", "archived", 1))
		require.Equal(t, catalog.OutcomeIgnored, result.Outcome)
		require.True(t, r.doubts(product))
	},
	"ALargeProductTravelsByReference": func(t *testing.T, r route, product int, id string) {
		sku := `{"sku":"` + strings.Repeat("x", 290) + `"}`
		result := r.deliver(id, eventBody("created", product, 1, `"skus"`, `"colors":[`+strings.Repeat(sku+",", 19999)+sku+`]`))
		require.Equal(t, catalog.OutcomeApplied, result.Outcome)
		require.Equal(t, "20000", r.shows(product, "jsonb_array_length(colors)"))
		run, err := r.Temporal.DescribeWorkflowExecution(t.Context(), id, "")
		require.NoError(t, err)
		require.InDelta(t, 2500, run.GetWorkflowExecutionInfo().GetHistorySizeBytes(), 2400)
	},
	"ARepeatIsAppliedOnceEvenAfterItsWorkflowIsGone": func(t *testing.T, r route, product int, id string) {
		body := eventBody("updated", product, 1, `"core"`, `"name":"A"`)
		var senders errgroup.Group
		for range 50 {
			senders.Go(func() error {
				if answer := joorsim.Post(t.Context(), r.url, joorsim.Delivery{ID: id, Body: []byte(body)}); answer.Status != http.StatusOK {
					return errors.New(answer.Text)
				}
				return nil
			})
		}
		require.NoError(t, senders.Wait())
		r.deliver(id+"tie", eventBody("updated", product, 1, `"core"`, `"name":"B"`))
		_, err := r.await(id)
		require.NoError(t, err)
		changes := r.value(`SELECT count(*) FROM joor.changes WHERE product_id = $1`, fmt.Sprint(product))

		first := r.Temporal.GetWorkflow(t.Context(), id, "").GetRunID()
		_, err = r.Temporal.WorkflowService().DeleteWorkflowExecution(t.Context(), &workflowservice.DeleteWorkflowExecutionRequest{
			Namespace: r.Namespace.Name, WorkflowExecution: &common.WorkflowExecution{WorkflowId: id},
		})
		require.NoError(t, err)
		testenv.Eventually(t, func() error {
			r.post(id, body)
			if run := r.Temporal.GetWorkflow(t.Context(), id, "").GetRunID(); run == "" || run == first {
				return errors.New("the repeat has not started a new workflow")
			}
			return nil
		})
		_, err = r.await(id)
		require.NoError(t, err)
		require.Equal(t, "B", r.shows(product, "core->>'name'"), "applied again, A would win the tie")
		require.Equal(t, changes, r.value(`SELECT count(*) FROM joor.changes WHERE product_id = $1`, fmt.Sprint(product)))
	},
	"AWorkflowHasASummaryAndIsFoundByItsProduct": func(t *testing.T, r route, product int, id string) {
		r.deliver(id, eventBody("updated", product, 1, `"core","skus"`, `"name":"A"`))
		run, err := r.Temporal.DescribeWorkflowExecution(t.Context(), id, "")
		require.NoError(t, err)
		var summary string
		require.NoError(t, converter.GetDefaultDataConverter().FromPayload(run.GetExecutionConfig().GetUserMetadata().GetSummary(), &summary))
		require.Equal(t, fmt.Sprintf("product.updated %d (core, skus)", product), summary)
		testenv.Eventually(t, func() error {
			found, err := r.Temporal.ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{
				Query: fmt.Sprintf(`JoorAccount = 'default' AND JoorProduct = '%d'`, product),
			})
			if err == nil && len(found.GetExecutions()) != 1 {
				return fmt.Errorf("the query found %v", found.GetExecutions())
			}
			return err
		})
	},
}

func (r route) requireWarned(id string, product int, warning string) {
	r.t.Helper()
	require.Contains(r.t, r.value(`SELECT result->'warnings' FROM joor.deliveries WHERE delivery_id = $1`, id), warning)
	require.True(r.t, r.doubts(product))
}

func gzipped(text string) string {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text) // a Builder does not fail
	_ = w.Close()
	return packed.String()
}

func TestDelivery(t *testing.T) {
	t.Parallel()
	stack := testenv.NewStack(t, testenv.Options{})
	server := stack.Serve()
	product := 0
	for name, rule := range deliveryRules {
		product++
		own := product
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rule(t, route{stack, t, server.WebhookURL}, own, name)
		})
	}
}

func TestADeliveryOutlivesAKillRightAfterItsAnswer(t *testing.T) {
	t.Parallel()
	stack := testenv.NewStack(t, testenv.Options{})
	stack.MustRun("migrate")
	ingress := stack.Start("ingress") // with no worker, nothing is applied before the kill
	r := route{stack, t, ingress.WebhookURL}
	r.post("a", eventBody("created", 1, 1, `"core"`, `"name":"A"`))
	ingress.Kill()
	require.Equal(t, "none", r.shows(1, "core"))

	stack.Start("serve")
	_, err := r.await("a")
	require.NoError(t, err)
	require.Equal(t, "A", r.shows(1, "core->>'name'"))
}
