package standalone

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"joorsync/internal/inspect/problems"
	"joorsync/internal/notify"
)

// stopNotices tells people that the process has ended with its PostgreSQL, and
// that it runs again. The usual record of notices is in that PostgreSQL, so this
// one is the name and time of an empty file, which a full disk still allows.
type stopNotices struct {
	dir        string
	recipients []notify.Recipient
	log        *slog.Logger
}

const stopTold, stopEnded = "stop-told", "stop-ended"

func (n stopNotices) path(name string) string { return filepath.Join(n.dir, name) }

func stopProblem(cause string) problems.Problem {
	return problems.Problem{
		Kind: problems.BackEndDown, Subject: "postgres",
		Sentence: "joorsync-standalone stopped, and took no more webhooks." + cause,
		Remedy:   "Check the disk and postgres/postgres.log in its data directory, and start it again. JOOR gives up on a delivery after about 36 minutes.",
	}
}

// stopped tells once a day at most, as a supervisor may restart the process every few seconds.
func (n stopNotices) stopped(cause error) {
	now := time.Now()
	for _, name := range []string{stopTold, stopEnded} {
		if told, err := os.Stat(n.path(name)); err == nil && now.Sub(told.ModTime()) < 24*time.Hour {
			return
		}
	}
	if len(n.recipients) > 0 && errors.Join(os.WriteFile(n.path(stopTold), nil, 0o600), os.Chtimes(n.path(stopTold), now, now)) == nil {
		n.send(notify.Began(stopProblem(" "+cause.Error()), now))
	}
}

// running ends the problem, if one was told.
func (n stopNotices) running() {
	if told, err := os.Stat(n.path(stopTold)); err == nil && os.Rename(n.path(stopTold), n.path(stopEnded)) == nil {
		n.send(notify.Ended(stopProblem(""), told.ModTime(), time.Now()))
	}
}

func (n stopNotices) send(notice notify.Notice) {
	for _, recipient := range n.recipients {
		if err := recipient.Send(notice); err != nil {
			n.log.Error("a notice was not sent", "notice", notice.Title, "cause", err)
		}
	}
}
