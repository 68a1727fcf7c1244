package e2e

import (
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/pimsim"
	"joorsync/internal/testenv"
)

func TestAnotherWorkerUndoesWhatALostOneSentWithoutAnAnswer(t *testing.T) {
	t.Parallel()
	for how, lose := range map[string]func(*testenv.Process) (end func()){
		"killed": func(worker *testenv.Process) func() { worker.Kill(); return func() {} },
		"frozen": func(worker *testenv.Process) func() {
			worker.Freeze()
			return func() { worker.Signal(syscall.SIGCONT); worker.Stop() } // it reads its answer now, and must not record it
		},
	} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			stack := testenv.NewStack(t, testenv.Options{Env: withMasterKey()})
			stack.MustRun("migrate")
			r := &publishRig{route: route{stack, t, stack.Start("ingress").WebhookURL}}
			first, pim := stack.Start("worker"), addReceiver(t, stack, "pim", "timeout: 10m")
			r.create(42, "Shirt")
			awaitInStep(t, stack, pim)

			awaitArrival, take := holdNextRequest(t, pim)
			r.rename(42, "Blouse")
			awaitArrival()
			r.rename(42, "Shirt")
			stack.Start("worker")
			end := lose(first)
			take()
			awaitEvents(t, pim.Taken, 3)
			end()

			r.rename(42, "Tunic")
			r.awaitIdle("pim", pim)
			require.Equal(t, []string{"Shirt: created", "Blouse: name Shirt → Blouse", "Shirt: core back as before", "Tunic: name Shirt → Tunic"},
				summariesOf(pim.Taken()))
		})
	}
}

// holdNextRequest keeps the receiver from going on with its next request, until take is called.
func holdNextRequest(t *testing.T, receiver *pimsim.Receiver) (awaitArrival, take func()) {
	reached, released := make(chan struct{}), make(chan struct{})
	take = sync.OnceFunc(func() { close(released) })
	t.Cleanup(take)
	hold := sync.OnceFunc(func() { close(reached); <-released })
	receiver.React(func(pimsim.Event) pimsim.Reaction { hold(); return pimsim.Reaction{} })
	return func() {
		select {
		case <-reached:
		case <-time.After(testenv.Patience):
			require.FailNow(t, "no request came")
		}
	}, take
}
