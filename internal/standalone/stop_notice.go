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

// stopNotices sends a notice when the process stops because of PostgreSQL, and
// another when it runs again. Other notices are recorded in that PostgreSQL. These
// are recorded as an empty file and its time, which works even on a full disk.
type stopNotices struct {
	dir        string
	recipients []notify.Recipient
	log        *slog.Logger
}

// The file's name after each of the two notices.
const stoppedFile, runningFile = "stop-told", "stop-ended"

func (n stopNotices) path(name string) string { return filepath.Join(n.dir, name) }

func stopProblem(cause string) problems.Problem {
	return problems.Problem{
		Kind: problems.BackEndDown, Subject: "postgres",
		Sentence: "joorsync-standalone stopped, and took no more webhooks." + cause,
		Remedy:   "Check the disk and postgres/postgres.log in its data directory, and start it again. JOOR gives up on a delivery after about 36 minutes.",
	}
}

// sendStopped sends at most once a day, as a supervisor may restart the process every few seconds.
func (n stopNotices) sendStopped(cause error) {
	now := time.Now()
	for _, name := range []string{stoppedFile, runningFile} {
		if sent, err := os.Stat(n.path(name)); err == nil && now.Sub(sent.ModTime()) < 24*time.Hour {
			return
		}
	}
	if len(n.recipients) > 0 && errors.Join(os.WriteFile(n.path(stoppedFile), nil, 0o600), os.Chtimes(n.path(stoppedFile), now, now)) == nil {
		n.send(notify.Began(stopProblem(" "+cause.Error()), now))
	}
}

// sendRunning sends that the problem is over, if sendStopped had reported it.
func (n stopNotices) sendRunning() {
	if sent, err := os.Stat(n.path(stoppedFile)); err == nil && os.Rename(n.path(stoppedFile), n.path(runningFile)) == nil {
		n.send(notify.Ended(stopProblem(""), sent.ModTime(), time.Now()))
	}
}

func (n stopNotices) send(notice notify.Notice) {
	for _, recipient := range n.recipients {
		if err := recipient.Send(notice); err != nil {
			n.log.Error("a notice was not sent", "notice", notice.Title, "cause", err)
		}
	}
}
