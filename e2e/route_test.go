package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/config"
	"joorsync/internal/joorsim"
	"joorsync/internal/starter"
	"joorsync/internal/testenv"
)

// route sends hand-made webhooks to a process, and reads what became of them.
type route struct {
	*testenv.Stack
	t   *testing.T
	url string
}

// post sends a signed body and requires a 200.
func (r route) post(id, body string) {
	r.t.Helper()
	answer := joorsim.Post(r.t.Context(), r.url, joorsim.Delivery{ID: id, Body: []byte(body)})
	require.Equal(r.t, http.StatusOK, answer.Status, answer.Text)
}

// await waits for a delivery's workflow to exist and to end.
func (r route) await(id string) (result catalog.Result, err error) {
	r.t.Helper()
	workflowID := starter.DeliveryWorkflowID(config.DefaultAccount, id)
	testenv.Eventually(r.t, func() error {
		run, err := r.Temporal.DescribeWorkflowExecution(r.t.Context(), workflowID, "")
		if err == nil && run.GetWorkflowExecutionInfo().GetCloseTime() == nil {
			return fmt.Errorf("workflow %s is still open", workflowID)
		}
		return err
	})
	err = r.Temporal.GetWorkflow(r.t.Context(), workflowID, "").Get(r.t.Context(), &result)
	return result, err
}

// deliver is post and await, for a delivery that must not fail.
func (r route) deliver(id, body string) catalog.Result {
	r.t.Helper()
	r.post(id, body)
	result, err := r.await(id)
	require.NoError(r.t, err)
	return result
}

// value returns the one value of a query as text, or "none".
func (r route) value(sql string, args ...any) (text string) {
	r.t.Helper()
	require.NoError(r.t, r.DB.QueryRow(r.t.Context(), `SELECT coalesce((`+sql+`)::text, 'none')`, args...).Scan(&text))
	return text
}

// awaitValue waits for a query to give a value.
func (r route) awaitValue(want, sql string, args ...any) {
	r.t.Helper()
	testenv.Eventually(r.t, func() error {
		if got := r.value(sql, args...); got != want {
			return fmt.Errorf("%s gives %s, not %s", sql, got, want)
		}
		return nil
	})
}

// doubts reports whether a product is in doubt.
func (r route) doubts(product int) bool {
	r.t.Helper()
	return r.value(`EXISTS (SELECT FROM joor.doubts WHERE product_id = $1)`, fmt.Sprint(product)) == "true"
}

// shows returns an expression over a product's row in joor.products.
func (r route) shows(product int, expression string) string {
	r.t.Helper()
	return r.value(`SELECT `+expression+` FROM joor.products WHERE product_id = $1`, fmt.Sprint(product))
}

// eventBody is a product.created or product.updated, at a version that is so many seconds into a past day.
func eventBody(event string, product, version int, changes, fields string) string {
	return fmt.Sprintf(`{"event":"product.%s","changes":[%s],"data":{"product":{"id":"%d","version_at":%q,%s}}}`,
		event, changes, product, time.Date(2025, 3, 1, 0, 0, version, 0, time.UTC).Format(time.RFC3339), fields)
}

func deleteBody(product int) string {
	return fmt.Sprintf(`{"event":"product.deleted","data":{"product_id":"%d"}}`, product)
}
