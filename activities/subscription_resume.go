package activities

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"

	"joorsync/internal/config"
	"joorsync/internal/joor"
	"joorsync/internal/store"
)

// ErrNoPublicURL is why nothing is resumed when the ingress cannot be probed.
var ErrNoPublicURL = errors.New("JOORSYNC_PUBLIC_URL is not set, so joorsync cannot tell that JOOR would reach the ingress, " +
	"and does not resume a suspended subscription: set it to the ingress's address, such as https://hooks.example.com")

// AwaitIngress fails, retryably, until the ingress can verify and store the
// account's deliveries. It may run any number of times.
func (a *Subscriptions) AwaitIngress(ctx context.Context, name string) error {
	account, err := a.JOOR.knownAccount(ctx, name)
	if err == nil {
		err = account.Require(config.Monitoring) // or the wait would be for nothing
	}
	if err != nil {
		return Classify(err)
	}
	if err = ProbeIngress(ctx, a.PublicURL, name); err == nil {
		return nil
	}
	a.Log.Warn("not resuming the subscription yet", "account", name, "cause", err)
	return errors.Join(err, a.Store.RecordResumeBlocked(ctx, name, err.Error()))
}

// probeClient fails where JOOR would: on a redirect, or a slow answer.
var probeClient = &http.Client{
	Timeout:       5 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// ProbeIngress asks the ingress, by the way that JOOR takes, whether it could
// verify and store an account's deliveries.
func ProbeIngress(ctx context.Context, publicURL, account string) error {
	if publicURL == "" {
		return ErrNoPublicURL
	}
	base, err := url.Parse(publicURL)
	if err != nil || base.Host == "" {
		return errors.New("JOORSYNC_PUBLIC_URL: must be a whole URL, such as https://hooks.example.com")
	}
	target := base.JoinPath("readyz")
	target.RawQuery = url.Values{"account": {account}}.Encode()
	notReady := func(cause error) error {
		if withURL, ok := errors.AsType[*url.Error](cause); ok {
			cause = withURL.Err
		}
		return fmt.Errorf("the ingress is not ready: GET JOORSYNC_PUBLIC_URL/readyz?%s: %w", target.RawQuery, cause)
	}

	req, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return notReady(err)
	}
	reply, err := probeClient.Do(req)
	if err != nil {
		return notReady(err)
	}
	defer reply.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(reply.Body, 300)) // it is only quoted
	// A proxy's maintenance page can be a 200 too. The ingress never answers in HTML.
	if reply.StatusCode != http.StatusOK || strings.Contains(reply.Header.Get("Content-Type"), "html") {
		return notReady(fmt.Errorf("answered %d %q", reply.StatusCode, strings.TrimSpace(string(body))))
	}
	return nil
}

// ResumeRequest names the subscription to resume.
type ResumeRequest struct {
	Account string `json:"account"`
	Hold    string `json:"hold,omitempty"` // ID of a schedule that forbids the resume while it is paused
}

// Resumption is the outcome of a resume.
type Resumption struct {
	Resumed       bool   `json:"resumed"`
	ResyncAdvised bool   `json:"resync_advised"` // by JOOR, or because its advice is unknown
	Note          string `json:"note,omitempty"`
}

// ResumeSubscription resumes the subscription if it is still suspended, not on
// hold, and the ingress is still ready. A second run that finds it active takes
// the first one's reply for lost, and so asks for a resync.
func (a *Subscriptions) ResumeSubscription(ctx context.Context, req ResumeRequest) (Resumption, error) {
	result, err := a.resume(ctx, req)
	if err != nil {
		_ = a.Store.RecordResumeBlocked(ctx, req.Account, err.Error()) // the failure itself says more
		return result, Classify(err)
	}
	if result.Resumed {
		a.Log.Info("resumed the subscription", "account", req.Account, "resync_advised", result.ResyncAdvised)
		err = a.Store.RecordResume(ctx, req.Account, result.ResyncAdvised)
	}
	return result, Classify(err)
}

func (a *Subscriptions) resume(ctx context.Context, req ResumeRequest) (Resumption, error) {
	client, err := a.JOOR.Client(req.Account)
	if err != nil {
		return Resumption{}, err
	}
	before, err := a.Store.WatchSubscription(ctx, req.Account)
	if err != nil {
		return Resumption{}, err
	}
	seen, err := client.SubscriptionBeforeResume(ctx)
	switch {
	case err != nil:
		return Resumption{}, err
	case seen.State == joor.Active && activity.GetInfo(ctx).Attempt > 1:
		return Resumption{Resumed: true, ResyncAdvised: true, Note: "an earlier attempt may have resumed it, and JOOR's advice is unknown"}, nil
	case seen.State != joor.Suspended:
		return Resumption{Note: fmt.Sprintf("the status is %q, and only a suspended subscription is resumed", seen.Status)}, nil
	}
	// A run started by hand may be the first to see the suspension.
	if _, err := a.Store.RecordSubscriptionCheck(ctx, before, store.SubscriptionCheck{Status: seen.Status, State: string(seen.State)}); err != nil {
		return Resumption{}, err
	}
	if held, err := isPaused(ctx, req.Hold); err != nil {
		return Resumption{}, err
	} else if held {
		note := "on hold: schedule " + req.Hold + " is paused"
		return Resumption{Note: note}, a.Store.RecordResumeBlocked(ctx, req.Account, note)
	}
	if err := ProbeIngress(ctx, a.PublicURL, req.Account); err != nil {
		return Resumption{}, err
	}

	advised, err := client.Resume(ctx)
	if failure, ok := errors.AsType[*joor.Error](err); ok && failure.Kind == joor.Unexpected {
		return Resumption{Resumed: true, ResyncAdvised: true, Note: "JOOR's advice is unknown: " + err.Error()}, nil
	}
	return Resumption{Resumed: err == nil, ResyncAdvised: advised}, err
}

func isPaused(ctx context.Context, scheduleID string) (bool, error) {
	if scheduleID == "" {
		return false, nil
	}
	described, err := activity.GetClient(ctx).ScheduleClient().GetHandle(ctx, scheduleID).Describe(ctx)
	if _, gone := errors.AsType[*serviceerror.NotFound](err); gone {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("see whether schedule %s is paused: %w", scheduleID, err)
	}
	return described.Schedule.State.Paused, nil
}
