package joor

import (
	"context"
	"net/http"

	"joorsync/internal/catalog"
	"joorsync/internal/config"
	"joorsync/internal/subscription"
)

// Subscription is the health of an account's webhook subscription.
type Subscription struct {
	Status     string // as JOOR spells it
	State      subscription.State
	Expired24h int // deliveries lost in the last 24 hours
}

// Subscription reads the subscription and its stats. If only the stats fail, Status and State are
// returned with the error, so that a suspension is still noticed.
func (c *Client) Subscription(ctx context.Context) (Subscription, error) {
	hasStatsURL := c.account.Get(config.StatsURL) != ""
	s, err := fetch(ctx, c, monitorCall(config.SubscriptionURL, ""), func(body []byte) (Subscription, error) {
		s, err := c.readStatus(body)
		if err == nil && !hasStatsURL {
			s.Expired24h, err = c.fields.Expired24h(body)
		}
		return s, err
	})
	if err == nil && hasStatsURL {
		s.Expired24h, err = fetch(ctx, c, monitorCall(config.StatsURL, ""), c.fields.Expired24h)
	}
	return s, err
}

// SubscriptionBeforeResume reads only Status and State, with the credits reserved for a resume.
func (c *Client) SubscriptionBeforeResume(ctx context.Context) (Subscription, error) {
	call := apiCall{purpose: ForResume, feature: config.Monitoring, urlKey: config.SubscriptionURL}
	return fetch(ctx, c, call, c.readStatus)
}

func (c *Client) readStatus(body []byte) (Subscription, error) {
	status, state, err := c.fields.Status(body)
	return Subscription{Status: c.secrets().scrubber()(status), State: state}, err
}

// maxAttempts bounds how many failed attempts are held in memory.
const maxAttempts = 100_000

// FailedAttempts returns the attempts that JOOR lists as failed or expired, in JOOR's order. The
// list may not go back far, so an attempt that is not in it may still have failed.
func (c *Client) FailedAttempts(ctx context.Context) ([]Attempt, error) {
	var failed []Attempt
	err := c.stream(ctx, monitorCall(config.SubscriptionURL, deliveriesPath), func(reply *http.Response) error {
		clean := c.secrets().scrubber()
		_, err := c.fields.attemptList().read(reply.Body, func(row Row) error {
			attempt, err := c.fields.Attempt(row.JSON)
			if err == nil && attempt.Failed && len(failed) < maxAttempts {
				attempt.DeliveryID, attempt.Status = catalog.CleanID(attempt.DeliveryID), clean(attempt.Status)
				failed = append(failed, attempt)
			}
			return err
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	return failed, nil
}

// Resume asks JOOR to replay the deliveries that it held during a suspension. An Unexpected error
// means that JOOR accepted the request, but we cannot tell whether it advises a resync.
func (c *Client) Resume(ctx context.Context) (resyncAdvised bool, err error) {
	call := apiCall{purpose: ForResume, post: true, feature: config.Monitoring, urlKey: config.SubscriptionURL, path: resumePath}
	return fetch(ctx, c, call, c.fields.ResyncAdvised)
}

func monitorCall(urlKey config.Key, path string) apiCall {
	return apiCall{purpose: ForMonitor, feature: config.Monitoring, urlKey: urlKey, path: path}
}
