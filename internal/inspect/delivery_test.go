package inspect

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/starter"
	"joorsync/internal/store/deliveries"
	"joorsync/internal/store/inbox"
	"joorsync/internal/store/mirror"
	"joorsync/internal/store/subscriptions"
	"joorsync/internal/testenv"
)

func TestADeliverysStateFollowsFromWhatEachPlaceKnows(t *testing.T) {
	t.Parallel()
	run := func(status string) *Workflow { return &Workflow{LastRun: starter.LastRun{Status: status}} }
	var (
		discarded = &deliveries.Entry{Result: catalog.Result{Outcome: catalog.OutcomeDiscarded}}
		waiting   = &inbox.Entry{}
		drained   = &inbox.Entry{AppliedAt: new(time.Now())}
		lost      = &subscriptions.FailedDelivery{Expired: true}
		noMirror  = []string{InMirror}
	)
	for name, c := range map[string]struct {
		Delivery
		want DeliveryState
	}{
		"no trace":                        {Delivery{}, Unknown},
		"the ledger outranks the rest":    {Delivery{Ledger: discarded, Workflow: run("Terminated"), JOOR: lost}, "discarded"},
		"an open workflow":                {Delivery{Workflow: run("Running"), JOOR: lost}, Pending},
		"in the inbox":                    {Delivery{Inbox: waiting, Workflow: run("Terminated")}, Pending},
		"open while the mirror is down":   {Delivery{Workflow: run("Running"), Unreachable: noMirror}, Pending},
		"closed while the mirror is down": {Delivery{Workflow: run("Completed"), Unreachable: noMirror}, Unknown},
		"terminated":                      {Delivery{Workflow: run("Terminated")}, Stopped},
		"completed, and not in a ledger":  {Delivery{Workflow: run("Completed")}, Unrecorded},
		"drained, and not in a ledger":    {Delivery{Inbox: drained}, Unrecorded},
		"JOOR gave up":                    {Delivery{JOOR: lost}, Expired},
		"JOOR still tries":                {Delivery{JOOR: &subscriptions.FailedDelivery{}}, Retrying},
	} {
		require.Equal(t, c.want, c.state(), name)
		require.NotEmpty(t, c.want.Meaning(), name)
	}
}

// withoutTemporal has both databases.
type withoutTemporal struct {
	mirror *mirror.Store
	inbox  *inbox.Store
}

var errDown = errors.New("down")

func (b withoutTemporal) Mirror(context.Context) (*mirror.Store, error)    { return b.mirror, nil }
func (b withoutTemporal) Inbox(context.Context) (*inbox.Store, error)      { return b.inbox, nil }
func (withoutTemporal) Temporal(context.Context) (*starter.Starter, error) { return nil, errDown }

func TestAPlaceThatIsDownHidesNoOther(t *testing.T) {
	t.Parallel()
	from := withoutTemporal{testenv.Mirror(t), testenv.Inbox(t)}
	d := priced("a", 1, 60)
	require.NoError(t, from.inbox.Put(t.Context(), d))
	apply(t, from.mirror, d)

	answers, err := FindDelivery(t.Context(), from, "", []string{"other", d.Account}, d.ID)
	require.ErrorIs(t, err, errDown)
	require.False(t, answers[0].Found())
	found := answers[1]
	require.Equal(t, []string{InTemporal}, found.Unreachable)
	require.Equal(t, DeliveryState("applied"), found.State)
	require.Equal(t, d.ReceivedAt, found.Inbox.ReceivedAt)
}
