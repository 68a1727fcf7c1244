package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/term"

	"joorsync/activities"
	"joorsync/internal/catalog"
	"joorsync/internal/config"
	"joorsync/internal/replay"
	"joorsync/internal/store"
	"joorsync/workflows"
)

type deliveryCmd struct {
	DeliveryID string `arg:"" help:"JOOR's ID of the delivery."`
	Account    string `default:"default" placeholder:"NAME" help:"The account, if not default."`
	Body       bool   `xor:"output" help:"Print only its body, exactly as it was signed."`
	JSON       bool   `xor:"output" help:"Print JSON."`
}

func (deliveryCmd) Help() string {
	return "It looks in the ledger, the inbox, Temporal and JOOR's record of failed attempts. " +
		"If one of them cannot be reached, it shows the others and exits with 1."
}

// deliveryReport is what each place knows of a delivery: nil if nothing.
type deliveryReport struct {
	Account     string                `json:"account"`
	DeliveryID  string                `json:"delivery_id"`
	State       deliveryState         `json:"state"`
	Ledger      *store.LedgerEntry    `json:"ledger"`
	Dropped     []store.DroppedEvent  `json:"dropped,omitempty"`
	Inbox       *store.InboxEntry     `json:"inbox"`
	Workflow    *deliveryWorkflow     `json:"workflow"`
	JOOR        *store.FailedDelivery `json:"joor"`
	Unreachable []string              `json:"unreachable"`
}

// deliveryState is the ledger's outcome, or one of the states below.
type deliveryState string

const (
	deliveryPending    deliveryState = "pending"    // acknowledged, and on its way to the mirror
	deliveryStopped    deliveryState = "stopped"    // its workflow ended without applying it
	deliveryUnrecorded deliveryState = "unrecorded" // it was applied, but not to the mirror as it is now
	deliveryRetrying   deliveryState = "retrying"   // JOOR has tried, and we have not accepted it
	deliveryExpired    deliveryState = "expired"    // JOOR has given up
	deliveryUnknown    deliveryState = "unknown"
)

// The places where a delivery is looked for.
const (
	placeMirror   = "mirror"
	placeInbox    = "inbox"
	placeTemporal = "temporal"
)

// deliveryWorkflow is the last run of a delivery's workflow.
type deliveryWorkflow struct {
	ID        string    `json:"id"`
	Status    string    `json:"status"`
	StartedAt time.Time `json:"started_at"`
	Attempt   int32     `json:"attempt,omitzero"`    // of the activity that is being retried
	LastError string    `json:"last_error,omitzero"` // of that activity
	URL       string    `json:"url"`
}

func (c deliveryCmd) Validate() error {
	if c.DeliveryID == "" {
		return errors.New("give a delivery ID")
	}
	return config.CheckAccountName(c.Account)
}

func (c deliveryCmd) Run(ctx context.Context, e *env) error {
	c.DeliveryID = catalog.CleanID(c.DeliveryID)
	if c.Body {
		return c.printBody(ctx, e)
	}
	report, err := c.trace(ctx, e)
	if err == nil && report.State == deliveryUnknown {
		return fmt.Errorf("account %s has no trace of delivery %q in the ledger, the inbox, Temporal or JOOR's failed attempts: check the ID and --account",
			c.Account, c.DeliveryID)
	}
	if c.JSON {
		return errors.Join(e.printJSON(report), err)
	}
	report.print(e)
	return err
}

// trace asks every place, since the question tends to come up during an outage.
// It follows a delivery's path, so one that moves on meanwhile is not missed.
func (c deliveryCmd) trace(ctx context.Context, e *env) (*deliveryReport, error) {
	r := &deliveryReport{Account: c.Account, DeliveryID: c.DeliveryID, Unreachable: []string{}}
	var failures error
	ask := func(place string, read func(context.Context, *env) error) {
		ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		if err := read(ctx, e); err != nil {
			r.Unreachable, failures = append(r.Unreachable, place), errors.Join(failures, err)
		}
	}
	ask(placeInbox, r.readInbox)
	ask(placeTemporal, r.readWorkflow)
	ask(placeMirror, r.readMirror)
	r.State = r.state()
	return r, failures
}

func (r *deliveryReport) readInbox(ctx context.Context, e *env) error {
	inbox, err := e.inbox(ctx)
	if err == nil {
		r.Inbox, err = inbox.Entry(ctx, r.Account, r.DeliveryID)
	}
	return err
}

func (r *deliveryReport) readMirror(ctx context.Context, e *env) error {
	mirror, err := e.mirror(ctx)
	if err == nil {
		r.Ledger, err = mirror.LedgerEntry(ctx, r.Account, r.DeliveryID)
	}
	if err == nil {
		r.Dropped, err = mirror.DroppedUnder(ctx, r.Account, r.DeliveryID)
	}
	if err == nil {
		r.JOOR, err = mirror.FailedDelivery(ctx, r.Account, r.DeliveryID)
	}
	return err
}

func (r *deliveryReport) readWorkflow(ctx context.Context, e *env) error {
	temporal, _, err := e.temporal(ctx)
	if err != nil {
		return err
	}
	id := workflows.DeliveryWorkflowID(r.Account, r.DeliveryID)
	described, err := temporal.DescribeWorkflowExecution(ctx, id, "")
	if workflows.IsGone(err) {
		return nil
	} else if err != nil {
		return fmt.Errorf("ask Temporal for workflow %q: %w", id, err)
	}
	info := described.GetWorkflowExecutionInfo()
	if info.GetType().GetName() != "ApplyDelivery" { // a person has used the ID
		return nil
	}
	r.Workflow = &deliveryWorkflow{ID: id, Status: info.GetStatus().String(), StartedAt: info.GetStartTime().AsTime(), URL: e.workflowURL(id)}
	for _, activity := range described.GetPendingActivities() {
		r.Workflow.Attempt, r.Workflow.LastError = activity.GetAttempt(), activity.GetLastFailure().GetMessage()
	}
	return nil
}

func (r *deliveryReport) state() deliveryState {
	switch {
	case r.Ledger != nil:
		return deliveryState(r.Ledger.Outcome)
	case r.Workflow != nil && r.Workflow.Status == "Running", r.Inbox != nil && r.Inbox.AppliedAt == nil:
		return deliveryPending
	case len(r.Unreachable) > 0: // the states below rest on what is absent
		return deliveryUnknown
	case r.Workflow != nil && r.Workflow.Status != "Completed":
		return deliveryStopped
	case r.Workflow != nil, r.Inbox != nil:
		return deliveryUnrecorded
	case r.JOOR != nil && r.JOOR.Expired:
		return deliveryExpired
	case r.JOOR != nil:
		return deliveryRetrying
	}
	return deliveryUnknown
}

func (c deliveryCmd) printBody(ctx context.Context, e *env) error {
	var (
		places replay.Replayer
		err    error
	)
	if places.Mirror, err = e.mirror(ctx); err != nil {
		return err
	}
	if places.Inbox, err = e.inbox(ctx); err != nil {
		return err
	}
	delivery, err := activities.FindBody(ctx, places.Mirror, places.Inbox, c.Account, c.DeliveryID)
	if errors.Is(err, store.ErrNotFound) { // only then is Temporal needed
		if places.Client, _, err = e.temporal(ctx); err == nil {
			delivery, err = places.FromHistory(ctx, c.Account, c.DeliveryID)
		}
	}
	if err != nil {
		return err
	}
	if file, ok := e.stdout.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		e.printf("%s\n", delivery.Body)
		return nil
	}
	_, err = e.stdout.Write(delivery.Body)
	return err
}
