package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"joorsync/internal/config"
	"joorsync/internal/store"
)

// env is what a command's Run method is given. Whatever it opens is closed
// when the command ends.
type env struct {
	settings       config.Settings
	stdin          io.Reader
	stdout, stderr io.Writer
	closers        []func()
}

func (e *env) close() {
	for _, closeOne := range e.closers {
		closeOne()
	}
}

// openMirror prepares a pool, which connects on first use.
func (e *env) openMirror() (*store.Store, error) {
	mirror, err := store.Open(e.settings.DatabaseURL, 4)
	if err == nil {
		e.closers = append(e.closers, mirror.Close)
	}
	return mirror, err
}

// openInbox is like openMirror, for the inbox.
func (e *env) openInbox() (*store.Inbox, error) {
	inbox, err := store.OpenInbox(e.settings.InboxDatabaseURL, 4)
	if err == nil {
		e.closers = append(e.closers, inbox.Close)
	}
	return inbox, err
}

// mirror connects to the mirror, and checks that its tables are this build's.
func (e *env) mirror(ctx context.Context) (*store.Store, error) {
	mirror, err := e.openMirror()
	if err != nil {
		return nil, err
	}
	return mirror, mirror.CheckSchema(ctx)
}

// inbox is like mirror, for the inbox.
func (e *env) inbox(ctx context.Context) (*store.Inbox, error) {
	inbox, err := e.openInbox()
	if err != nil {
		return nil, err
	}
	return inbox, inbox.CheckSchema(ctx)
}

// temporalOptions reads the TEMPORAL_ settings. The address and namespace are never empty.
func (e *env) temporalOptions() (client.Options, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return options, fmt.Errorf("the TEMPORAL_ settings: %w", err)
	}
	options.HostPort = cmp.Or(options.HostPort, client.DefaultHostPort)
	options.Namespace = cmp.Or(options.Namespace, client.DefaultNamespace)
	options.Logger = log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	return options, nil
}

// temporal connects to Temporal, and returns the namespace too.
func (e *env) temporal(ctx context.Context) (c client.Client, namespace string, err error) {
	options, err := e.temporalOptions()
	if err != nil {
		return nil, "", err
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if c, err = client.DialContext(ctx, options); err != nil {
		return nil, "", fmt.Errorf("reach Temporal at %s (TEMPORAL_ADDRESS): %w", options.HostPort, err)
	}
	e.closers = append(e.closers, c.Close)
	return c, options.Namespace, nil
}

// workflowsURL is the namespace's list of workflows in the Temporal UI.
func (e *env) workflowsURL() string {
	options, _ := e.temporalOptions() // a link is no reason to fail
	return strings.TrimSuffix(e.settings.TemporalUIURL, "/") +
		"/namespaces/" + url.PathEscape(cmp.Or(options.Namespace, client.DefaultNamespace)) + "/workflows"
}

// workflowURL is a workflow's page in the Temporal UI.
func (e *env) workflowURL(workflowID string) string {
	return e.workflowsURL() + "/" + url.PathEscape(workflowID)
}
