// Package inspect answers questions about a deployment: its status, how a product
// came to be as it is, and what became of a delivery. The answers are values, so
// that commands, metrics and notices all show the same thing. It changes nothing.
package inspect

import (
	"context"
	"net/url"
	"strconv"
	"strings"

	"joorsync/internal/config"
)

// AccountLoader reads the accounts, which can fail if the mirror is down or a master key is malformed.
type AccountLoader func(context.Context) (config.Accounts, error)

// UI is the URL of a namespace's workflows in the Temporal UI.
type UI string

// NewUI takes the URL at which people reach the Temporal UI.
func NewUI(base, namespace string) UI {
	return UI(strings.TrimSuffix(base, "/") + "/namespaces/" + url.PathEscape(namespace) + "/workflows")
}

// Workflow is the page of a workflow's last run.
func (ui UI) Workflow(id string) string { return string(ui) + "/" + url.PathEscape(id) }

// CountText formats a count from a query that stops counting at limit.
func CountText(n, limit int) string {
	if n >= limit {
		return strconv.Itoa(limit) + " or more"
	}
	return strconv.Itoa(n)
}
