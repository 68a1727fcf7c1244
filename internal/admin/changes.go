package admin

import (
	"context"
	"time"

	"joorsync/internal/store/feed"
)

// pollInterval is how often the feed is polled while a request waits.
// NOTIFY would be quicker, but it makes every apply take one more global lock.
const pollInterval = 100 * time.Millisecond

type changePage struct {
	Changes []feed.Change `json:"changes"`
	Cursor  string        `json:"cursor"`
	More    bool          `json:"more"`
}

func (a *api) changes(ctx context.Context, r request) (any, error) {
	cursor, err := parseCursor(r.query.Get("after"))
	if err != nil {
		return nil, err
	}
	limit, err := r.limit()
	if err != nil {
		return nil, err
	}
	seconds, err := r.number("wait", 0, 0, int(maxWait/time.Second))
	if err != nil {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, time.Duration(seconds)*time.Second)
	defer cancel()

	for {
		page, err := a.readChanges(ctx, r.account, cursor, limit)
		if err != nil {
			return nil, err
		}
		cursor = page.Next
		if len(page.Changes) > 0 || page.More || !a.awaitMove(waiting, cursor) {
			return changePage{page.Changes, formatCursor(cursor), page.More}, nil
		}
	}
}

func (a *api) readChanges(ctx context.Context, account string, after feed.Cursor, limit int) (feed.Page, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	return a.Mirror.Feed.Changes(ctx, account, after, limit)
}

// awaitMove waits until the feed's head moves or cannot be read, and reports false if
// ctx ends first. It holds no connection: all waiting requests share one query.
func (a *api) awaitMove(ctx context.Context, from feed.Cursor) bool {
	for ctx.Err() == nil {
		select {
		case head := <-a.heads.DoChan("", a.nextHead):
			if head.Err != nil || head.Val != from.Seq {
				return true
			}
		case <-ctx.Done():
		}
	}
	return false
}

func (a *api) nextHead() (seq any, err error) {
	time.Sleep(pollInterval)
	ctx, cancel := context.WithTimeout(context.Background(), queryTimeout) // shared, so no single request may cancel it
	defer cancel()
	head, err := a.Mirror.Feed.Head(ctx)
	return head.Seq, err
}
