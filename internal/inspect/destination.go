package inspect

import (
	"cmp"
	"context"
	"slices"
	"time"

	"joorsync/internal/destination"
	"joorsync/internal/store/destinations"
	"joorsync/internal/store/mirror"
)

// Destination is how far one destination is in step with the mirror. It holds no secret.
type Destination struct {
	Name     string           `json:"name"`
	Address  string           `json:"address"`
	Accounts []string         `json:"accounts"` // nil for all
	State    DestinationState `json:"state"`

	Holds int `json:"holds"` // the products that it has acknowledged
	// ShouldHold is nil with start: now, since nobody knows what it held before.
	ShouldHold *int `json:"should_hold"`
	// Unjudged says that ShouldHold may fall, as the filter has yet to judge products that wait.
	Unjudged bool `json:"unjudged"`

	Waiting     int       `json:"waiting"`      // products, but for those set aside
	MoreWaiting bool      `json:"more_waiting"` // the count stopped early
	LagSeconds  float64   `json:"lag_seconds"`  // how long the first of them has waited
	TakenAt     time.Time `json:"taken_at,omitzero"`

	SetAside        int              `json:"set_aside"`
	SetAsideExample *SetAsideExample `json:"set_aside_example"`
	Failure         *Failure         `json:"failure"`
	Pause           *Pause           `json:"pause"`
	MissingSecrets  []string         `json:"missing_secrets"`

	// The other fields are only input for problems.List. Its times go by Now, the database's clock.
	Tally   destinations.Tally `json:"-"`
	Now     time.Time          `json:"-"`
	NextTry time.Time          `json:"-"`
}

// DestinationState is what a destination is doing, in one word for scripts and labels.
type DestinationState string

// The states of a destination.
const (
	UpToDate DestinationState = "up_to_date" // nothing waits, though products may be set aside
	Behind   DestinationState = "behind"     // products wait for their turn
	Failing  DestinationState = "failing"    // products wait, and nothing goes through
	Paused   DestinationState = "paused"
)

// DestinationStates lists them all.
var DestinationStates = []DestinationState{UpToDate, Behind, Failing, Paused}

// SetAsideExample is one of the products that are set aside.
type SetAsideExample struct {
	Account   string `json:"account"`
	ProductID string `json:"product_id"`
	Reason    string `json:"reason"`
}

// Failure says why nothing goes through.
type Failure struct {
	Since   time.Time `json:"since"`
	Reason  string    `json:"reason"`
	Answer  string    `json:"answer"` // empty if no request could be made
	NextTry time.Time `json:"next_try"`
}

// Pause says why nothing is sent until a person resumes the destination.
type Pause struct {
	By     PausedBy  `json:"by"`
	Since  time.Time `json:"since"`
	Answer string    `json:"answer,omitempty"` // the receiver's 410
}

// PausedBy is who or what paused a destination.
type PausedBy string

// The causes of a pause.
const (
	ByPerson   PausedBy = "person"
	ByReceiver PausedBy = "receiver"
	ByRestore  PausedBy = "restore"
)

// Lag is how long the first of the waiting products has waited.
func (d Destination) Lag() time.Duration { return time.Duration(d.LagSeconds * float64(time.Second)) }

// Destinations describes all destinations, by name. Given an account, it describes
// those that are for it, and counts only its products. It needs no master key.
func Destinations(ctx context.Context, mirror *mirror.Store, account string) ([]Destination, error) {
	all, err := mirror.Destinations.All(ctx)
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(d destinations.Destination) bool { return account != "" && !d.Covers(account) })
	described := []Destination{}
	if len(all) == 0 {
		return described, nil
	}
	tallies, err := mirror.Destinations.Tallies(ctx, account, all...)
	if err != nil {
		return nil, err
	}
	for _, d := range all {
		if tally, found := tallies[d.ID]; found { // or else it has just been removed
			described = append(described, describeDestination(d, tally))
		}
	}
	return described, nil
}

func describeDestination(d destinations.Destination, t destinations.Tally) Destination {
	definition := definitionOf(d)
	out := Destination{
		Name: d.Name, Address: d.Address, Accounts: d.Accounts, State: UpToDate, Holds: t.Holds,
		Waiting: t.Waiting, MoreWaiting: t.Unqueued >= destinations.UnqueuedLimit, TakenAt: d.TakenAt, SetAside: t.SetAside,
		Pause: pauseOf(d), MissingSecrets: []string{}, Tally: t, Now: d.Now, NextTry: d.NextTry,
	}
	if !d.StartNow {
		out.ShouldHold, out.Unjudged = &t.Wanted, definition.HasFilter() && t.Waiting > 0
	}
	if t.SetAside > 0 {
		out.SetAsideExample = &SetAsideExample{Account: t.Example[0], ProductID: t.Example[1], Reason: t.Example[2]}
	}
	for _, name := range definition.SecretNames() {
		if !slices.Contains(t.Secrets, name) {
			out.MissingSecrets = append(out.MissingSecrets, name)
		}
	}
	if t.Waiting > 0 {
		out.State, out.LagSeconds = Behind, max(d.Now.Sub(t.WaitingSince), 0).Round(time.Millisecond).Seconds()
		// With nothing to send, nothing would ever end a failure.
		if d.Failing() {
			out.State, out.Failure = Failing, &Failure{Since: d.FailingSince, Reason: d.Reason, Answer: d.Answer, NextTry: d.NextTry}
		}
	}
	if out.Pause != nil {
		out.State = Paused
	}
	return out
}

// definitionOf is empty for a definition that cannot be read. The worker reports that, as the destination's failure.
func definitionOf(d destinations.Destination) *destination.Definition {
	definition, _ := destination.Parse(d.Definition)
	return cmp.Or(definition, &destination.Definition{})
}

func pauseOf(d destinations.Destination) *Pause {
	switch {
	case !d.RestoredAt.IsZero():
		return &Pause{By: ByRestore, Since: d.RestoredAt}
	case d.PausedAt.IsZero():
		return nil
	case d.PauseReason != "":
		return &Pause{By: ByReceiver, Since: d.PausedAt, Answer: d.PauseReason}
	}
	return &Pause{By: ByPerson, Since: d.PausedAt}
}
