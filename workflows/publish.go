package workflows

import (
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"joorsync/activities"
	"joorsync/internal/destination"
)

// PublishInput names a destination.
type PublishInput struct {
	Destination string `json:"destination"`
}

// UnmarshalJSON refuses an unknown field.
func (in *PublishInput) UnmarshalJSON(data []byte) error {
	type plain PublishInput
	return activities.DecodeStrictly(data, (*plain)(in), "destination")
}

// Published counts what one run sent. Each activity's result has the products and the receiver's answers.
type Published struct {
	destination.Counts
	Stopped string `json:"stopped,omitempty"`
}

// WakeSignal tells Publish that a product is due. It ends a wait.
const WakeSignal = "wake"

// Publish sends a destination what it is due, and waits while the destination cannot take it.
// A worker starts it when there is work, and it ends when there is none.
func Publish(ctx workflow.Context, in PublishInput) (total Published, _ error) {
	const maxEvents = 1000
	wake := workflow.GetSignalChannel(ctx, WakeSignal)
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:             "Send what is due",
		StartToCloseTimeout: 24 * time.Hour, // the requests of one batch may have to wait for a low rate
		HeartbeatTimeout:    10 * time.Second,
		RetryPolicy:         &temporal.RetryPolicy{InitialInterval: time.Second, MaximumInterval: 10 * time.Second},
	})
	for {
		for wake.ReceiveAsync(nil) { // the activity answers them all
		}
		var report destination.Report
		if err := workflow.ExecuteActivity(ctx, destinations.SendToDestination, in.Destination).Get(ctx, &report); err != nil {
			return total, err
		}
		total.Add(report.Counts)
		total.Stopped = report.Stopped
		if !report.More && wake.Len() == 0 {
			return total, nil
		}

		details := fmt.Sprintf("%d taken, %d failed, %d set aside.", total.Taken, total.Failed, total.SetAside)
		if report.WaitSeconds > 0 {
			workflow.SetCurrentDetails(ctx, details+" Waiting: "+Markdown(report.WaitReason))
			timer := workflow.AwaitOptions{
				Timeout:      time.Duration(report.WaitSeconds * float64(time.Second)),
				TimerOptions: workflow.TimerOptions{Summary: Markdown(fmt.Sprintf("Waiting: %.80s", report.WaitReason))},
			}
			if _, err := workflow.AwaitWithOptions(ctx, timer, func() bool { return wake.Len() > 0 }); err != nil {
				return total, err
			}
		}
		workflow.SetCurrentDetails(ctx, details)
		if run := workflow.GetInfo(ctx); run.GetCurrentHistoryLength() > maxEvents || run.GetContinueAsNewSuggested() {
			return total, workflow.NewContinueAsNewError(ctx, Publish, in)
		}
	}
}
