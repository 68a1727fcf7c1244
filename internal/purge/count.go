package purge

import (
	"context"

	"joorsync/internal/store/inbox"
	"joorsync/internal/store/mirror"
)

// Content is how much an account has.
type Content struct {
	LiveProducts int
	MirrorRows   int // besides those of the live products, and any history
	InboxRows    int
	Workflows    int
	Captures     int
}

func (c Content) total() int {
	return c.LiveProducts + c.MirrorRows + c.InboxRows + c.Workflows + c.Captures
}

// Count says what Run would erase. It changes nothing.
func (p *Purge) Count(ctx context.Context) (Content, error) {
	content, err := p.countRows(ctx)
	if err != nil {
		return content, err
	}
	runs, err := p.workflows.runs.List(ctx)
	if err != nil {
		return content, err
	}
	captures, err := capturesOf(p.CaptureDir, p.Account)
	content.Workflows, content.Captures = len(runs), len(captures)
	return content, err
}

func (p *Purge) countRows(ctx context.Context) (c Content, err error) {
	if c.LiveProducts, err = p.Mirror.CountLive(ctx, p.Account); err != nil {
		return c, err
	}
	if c.MirrorRows, err = p.Mirror.CountRows(ctx, mirror.PurgedTables, p.Account); err != nil {
		return c, err
	}
	c.InboxRows, err = p.Inbox.CountRows(ctx, inbox.PurgedTables, p.Account)
	return c, err
}
