package starter

import (
	"context"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"

	"joorsync/internal/catalog"
	"joorsync/workflows"
)

const mirrorMark = " for mirror "

// WorkerIdentity is the name under which Temporal lists a process as a worker for a mirror.
func WorkerIdentity(process, mirror string) string { return process + mirrorMark + mirror }

// Polls tells when any worker last asked for work, and when one did for each
// mirror. Temporal remembers that for five minutes.
func (s *Starter) Polls(ctx context.Context, kind enums.TaskQueueType) (last time.Time, byMirror map[string]time.Time, err error) {
	queue, err := s.Client.DescribeTaskQueue(ctx, workflows.TaskQueue, kind)
	byMirror = map[string]time.Time{}
	for _, poller := range queue.GetPollers() {
		at := poller.GetLastAccessTime().AsTime()
		last = catalog.Latest(last, at)
		if _, mirror, _ := strings.Cut(poller.GetIdentity(), mirrorMark); mirror != "" { // a worker of 0.1.0 names none
			byMirror[mirror] = catalog.Latest(byMirror[mirror], at)
		}
	}
	return last, byMirror, err
}
