package inspect

import (
	"context"
	"errors"
	"time"

	"joorsync/internal/catalog"
	"joorsync/internal/starter"
	"joorsync/internal/store/deliveries"
	"joorsync/internal/store/inbox"
	"joorsync/internal/store/mirror"
	"joorsync/internal/store/subscriptions"
)

// Delivery is what the back ends know of a delivery. A field is nil if its source has no record.
type Delivery struct {
	Account     string                        `json:"account"`
	DeliveryID  string                        `json:"delivery_id"`
	State       DeliveryState                 `json:"state"`
	Ledger      *deliveries.Entry             `json:"ledger"`
	Dropped     []deliveries.DroppedEvent     `json:"dropped,omitempty"`
	Inbox       *inbox.Entry                  `json:"inbox"`
	Workflow    *Workflow                     `json:"workflow"`
	JOOR        *subscriptions.FailedDelivery `json:"joor"`
	Unreachable []string                      `json:"unreachable"`
}

// Workflow is the last run of a delivery's workflow.
type Workflow struct {
	starter.LastRun
	URL string `json:"url"`
}

// DeliveryState is the ledger's outcome, or one of the states below.
type DeliveryState string

// The states of a delivery that the ledger lacks.
const (
	Pending    DeliveryState = "pending"
	Stopped    DeliveryState = "stopped"
	Unrecorded DeliveryState = "unrecorded"
	Retrying   DeliveryState = "retrying"
	Expired    DeliveryState = "expired"
	Unknown    DeliveryState = "unknown"
)

// Meaning says in words what the state means.
func (s DeliveryState) Meaning() string {
	return map[DeliveryState]string{
		DeliveryState(catalog.OutcomeApplied):   "it changed the mirror",
		DeliveryState(catalog.OutcomeUnchanged): "the mirror already said the same",
		DeliveryState(catalog.OutcomeDiscarded): "the mirror held something newer",
		DeliveryState(catalog.OutcomeIgnored):   "it is not about a product",
		DeliveryState(catalog.OutcomeFailed):    "its body is kept, but cannot be applied",

		Pending:    "it is stored, and a worker has yet to apply it",
		Stopped:    "its workflow ended without applying it",
		Unrecorded: "it was applied once, but the ledger lacks it, as after a restore from backup",
		Retrying:   "JOOR has tried, and we have not accepted it yet",
		Expired:    "we never accepted it, and JOOR has given up",
		Unknown:    "not every place could be asked",
	}[s]
}

// The places in Delivery.Unreachable.
const (
	InMirror   = "mirror"
	InInbox    = "inbox"
	InTemporal = "temporal"
)

// BackEnds connects to each back end separately, so that the others can be read while one is down.
type BackEnds interface {
	Mirror(context.Context) (*mirror.Store, error)
	Inbox(context.Context) (*inbox.Store, error)
	Temporal(context.Context) (*starter.Starter, error)
}

// FindDelivery looks for a delivery ID in some accounts, and returns an answer for each.
// It does so even with an error, which covers the back ends that it could not ask.
func FindDelivery(ctx context.Context, from BackEnds, ui UI, accounts []string, deliveryID string) ([]*Delivery, error) {
	var s deliverySearch
	for _, account := range accounts {
		s.answers = append(s.answers, &Delivery{Account: account, DeliveryID: deliveryID, Unreachable: []string{}})
	}
	// Asking in the order of a delivery's path finds it even if it moves on meanwhile.
	ask(ctx, &s, InInbox, from.Inbox, (*Delivery).readInbox)
	ask(ctx, &s, InTemporal, from.Temporal, func(d *Delivery, ctx context.Context, temporal *starter.Starter) error {
		return d.readWorkflow(ctx, temporal, ui)
	})
	ask(ctx, &s, InMirror, from.Mirror, (*Delivery).readMirror)
	for _, d := range s.answers {
		d.State = d.state()
	}
	return s.answers, s.unreachable
}

type deliverySearch struct {
	answers     []*Delivery
	unreachable error
}

// ask connects to one back end, and reads from it what each account has.
func ask[BackEnd any](ctx context.Context, s *deliverySearch, place string,
	connect func(context.Context) (BackEnd, error), read func(*Delivery, context.Context, BackEnd) error,
) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	backEnd, err := connect(ctx)
	for _, d := range s.answers {
		if err == nil {
			err = read(d, ctx, backEnd)
		}
		if err != nil {
			d.Unreachable = append(d.Unreachable, place)
		}
	}
	s.unreachable = errors.Join(s.unreachable, err)
}

func (d *Delivery) readInbox(ctx context.Context, inbox *inbox.Store) (err error) {
	d.Inbox, err = inbox.Entry(ctx, d.Account, d.DeliveryID)
	return err
}

func (d *Delivery) readWorkflow(ctx context.Context, temporal *starter.Starter, ui UI) error {
	run, err := temporal.LastRun(ctx, d.Account, d.DeliveryID)
	if run != nil {
		d.Workflow = &Workflow{LastRun: *run, URL: ui.Workflow(run.ID)}
	}
	return err
}

func (d *Delivery) readMirror(ctx context.Context, mirror *mirror.Store) (err error) {
	d.Ledger, err = mirror.Deliveries.Entry(ctx, d.Account, d.DeliveryID)
	if err == nil {
		d.Dropped, err = mirror.Deliveries.Dropped(ctx, d.Account, d.DeliveryID)
	}
	if err == nil {
		d.JOOR, err = mirror.Subscriptions.FailedDelivery(ctx, d.Account, d.DeliveryID)
	}
	return err
}

// Found reports whether any back end has a record of the delivery.
func (d *Delivery) Found() bool {
	return d.Ledger != nil || d.Inbox != nil || d.Workflow != nil || d.JOOR != nil
}

func (d *Delivery) state() DeliveryState {
	switch {
	case d.Ledger != nil:
		return DeliveryState(d.Ledger.Outcome)
	case d.Workflow != nil && d.Workflow.Status == "Running", d.Inbox != nil && d.Inbox.AppliedAt == nil:
		return Pending
	case len(d.Unreachable) > 0: // each state below needs to know that a place lacks the delivery
		return Unknown
	case d.Workflow != nil && d.Workflow.Status != "Completed":
		return Stopped
	case d.Workflow != nil, d.Inbox != nil:
		return Unrecorded
	case d.JOOR != nil && d.JOOR.Expired:
		return Expired
	case d.JOOR != nil:
		return Retrying
	}
	return Unknown
}
