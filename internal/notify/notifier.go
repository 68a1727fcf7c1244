package notify

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"joorsync/internal/inspect"
	"joorsync/internal/inspect/problems"
	"joorsync/internal/store/inbox"
)

const (
	databaseTime = 5 * time.Second
	holdTime     = sendTime + 3*databaseTime
	longestRetry = 10 * time.Minute
)

// Notifier tells one recipient of problems. Processes share the recipient's
// record in the inbox, and hold it one at a time. While the inbox cannot be
// written, each uses its own last copy, so notices may be sent twice.
type Notifier struct {
	recipient Recipient
	inbox     *inbox.Store
	pace      time.Duration
	log       *slog.Logger
	holder    string

	record    record
	unshared  bool // the inbox lacks some of record
	retryAt   time.Time
	retryWait time.Duration
}

// NewNotifier returns a Notifier whose waits are multiples of pace.
func NewNotifier(to Recipient, inbox *inbox.Store, pace time.Duration, log *slog.Logger) *Notifier {
	return &Notifier{recipient: to, inbox: inbox, pace: pace, log: log, holder: rand.Text(), record: record{}}
}

// Tell records the current problems, and sends one notice if there is news.
// A failed notice is logged, and retried by a later call. The error says why
// the record could not be shared. Calls must not overlap.
func (n *Notifier) Tell(ctx context.Context, found []problems.Problem, unread inspect.Errors, now time.Time) error {
	ctx = context.WithoutCancel(ctx) // a stop between sending and saving would repeat the notice
	err := n.hold(ctx)
	if errors.Is(err, inbox.ErrNoticesHeld) {
		return nil
	}
	if items := n.record.update(found, unread, now, n.pace); len(items) > 0 && !now.Before(n.retryAt) {
		n.send(items, now)
	}
	if err == nil {
		err = n.save(ctx)
	}
	n.unshared = err != nil
	return err
}

func (n *Notifier) send(items []item, now time.Time) {
	notice := compose(items)
	if err := n.recipient.Send(notice); err != nil {
		n.retryWait = min(max(2*n.retryWait, n.pace/2), longestRetry)
		n.retryAt = now.Add(n.retryWait)
		n.log.Error("a notice was not sent", "notice", notice.Title, "cause", err, "retry_in", n.retryWait.String())
		return
	}
	markTold(items, now)
	n.retryWait = 0
	n.log.Info("sent a notice", "notice", notice.Title, "to", n.recipient.String())
}

func (n *Notifier) hold(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, databaseTime)
	defer cancel()
	saved, err := n.inbox.HoldNotices(ctx, n.recipient.id, n.holder, holdTime)
	if err != nil {
		return err
	}
	shared := record{}
	if err := json.Unmarshal(saved, &shared); err != nil {
		return fmt.Errorf("read joor.notices: %w", err)
	}
	if n.unshared {
		shared.merge(n.record)
	}
	n.record = shared
	return nil
}

func (n *Notifier) save(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, databaseTime)
	defer cancel()
	saved, err := json.Marshal(n.record)
	if err != nil {
		return err
	}
	return n.inbox.SaveNotices(ctx, n.recipient.id, n.holder, saved)
}
