package e2e

import (
	"net/http"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/pimsim"
	"joorsync/internal/testenv"
)

// restoreRig has a destination of each start, which have taken products 1 and 2 and the delete of 3.
type restoreRig struct {
	*publishRig
	all, now *pimsim.Receiver
}

func newRestoreRig(t *testing.T) restoreRig {
	r := restoreRig{publishRig: newPublishRig(t)}
	r.all, r.now = addReceiver(t, r.Stack, "all", ""), addReceiver(t, r.Stack, "now", "start: now")
	r.create(1, "Shirt")
	r.create(2, "Scarf")
	r.create(3, "Hat")
	awaitInStep(t, r.Stack, r.all)
	awaitInStep(t, r.Stack, r.now)
	r.delete(3)
	r.awaitBothIdle()
	return r
}

func (r restoreRig) awaitBothIdle() {
	r.awaitIdle("all", r.all)
	r.awaitIdle("now", r.now)
}

// requireSentOnlyAfterResume takes the requests that each receiver had before the restore, and those that it is to get.
func (r restoreRig) requireSentOnlyAfterResume(before map[*pimsim.Receiver][]pimsim.Event, toAll, toNow []string) {
	// One that is added after the restore is not paused, and gets all that the others would have got.
	r.awaitIdle("later", addReceiver(r.t, r.Stack, "later", ""))
	var used int64
	for receiver, requests := range before {
		require.Equal(r.t, summariesOf(requests), summariesOf(receiver.Requests()), "nothing is sent until a person resumes")
		for _, e := range requests {
			used = max(used, e.Data.Seq)
		}
	}

	r.MustRun("destination", "resume", "all")
	r.MustRun("destination", "resume", "now")
	awaitEvents(r.t, r.all.Requests, len(before[r.all])+len(toAll))
	awaitEvents(r.t, r.now.Requests, len(before[r.now])+len(toNow))
	r.awaitBothIdle()
	for receiver, want := range map[*pimsim.Receiver][]string{r.all: toAll, r.now: toNow} {
		sent := receiver.Requests()[len(before[receiver]):]
		require.ElementsMatch(r.t, want, summariesOf(sent))
		for _, e := range sent {
			require.Greater(r.t, e.Data.Seq, used, e.Data.Summary)
		}
	}
}

func (r restoreRig) requests() map[*pimsim.Receiver][]pimsim.Event {
	return map[*pimsim.Receiver][]pimsim.Event{r.all: r.all.Requests(), r.now: r.now.Requests()}
}

func TestARestoredCopySendsNothingUntilAPersonResumes(t *testing.T) {
	t.Parallel()
	r := newRestoreRig(t)
	// The backup has a change that is due, and the original goes on to use more seqs.
	for receiver := range r.requests() {
		reactAlways(receiver, pimsim.Reaction{Status: http.StatusServiceUnavailable})
	}
	r.rename(1, "Blouse")
	r.awaitValue("2", `SELECT count(failing_since) FROM joor.destinations`)
	dump := "DUMP=" + filepath.Join(t.TempDir(), "mirror.dump")
	testenv.Shell(t, `pg_dump --format=custom --schema=joor --file="$DUMP" "$DATABASE_URL"`, dump, "DATABASE_URL="+r.DatabaseURL)
	r.all.React(nil)
	r.now.React(nil)
	r.rename(1, "Tunic")
	r.awaitBothIdle()
	r.serve.Stop()
	before := r.requests()

	staging := testenv.NewStack(t, testenv.Options{Env: withMasterKey()})
	testenv.Shell(t, `pg_restore --no-owner --single-transaction --dbname="$DATABASE_URL" "$DUMP"`, dump, "DATABASE_URL="+staging.DatabaseURL)
	r.route = route{staging, t, staging.Start("serve").WebhookURL}
	r.requireSentOnlyAfterResume(before, []string{"Blouse: created", "Scarf: created", "Hat: deleted"}, []string{"Blouse: name Shirt → Blouse"})
}

func TestAfterAReplaySinceNothingIsSentUntilAPersonResumes(t *testing.T) {
	t.Parallel()
	r := newRestoreRig(t)
	before := r.requests()
	r.MustRun("replay", "--since", "2020-01-01T00:00:00Z")
	r.rename(1, "Blouse")
	r.requireSentOnlyAfterResume(before, []string{"Blouse: created", "Scarf: created", "Hat: deleted"}, []string{"Blouse: name Shirt → Blouse"})
}
