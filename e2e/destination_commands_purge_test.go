package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/testenv"
)

func TestDestinationCommandsLetAPurgeSendItsDeletesFirst(t *testing.T) {
	r := newCommandsRig(t, "acme")
	require.NoError(t, r.pim.Trust(signingSecretLine.FindString(r.command(0, "", "destination add pim --url "+r.url))))
	r.awaitInStep()
	held := r.pim.Products()
	require.Contains(t, r.command(0, "", "account remove acme --purge --dry-run"), "are sent a delete for each of its products that they hold: pim.")
	require.Contains(t, r.command(0, "", "account remove acme"), "keep its products too, and are sent no deletes: pim.")

	// The receiver fails until the purge is seen to wait for it. The rest of a purge waits long for Temporal, and has its own test.
	r.echo.Store(new(""))
	command := r.Command("account", "remove", "acme", "--purge", "--yes")
	purge := testenv.NewProcess(t, command.Env, command.Args...)
	purge.Start()
	purge.AwaitLog("Deletes that destination pim has yet to take")
	r.echo.Store(nil)
	r.await("the history is erased", func() bool { return r.count(`count(*) FROM joor.revisions`) == 0 })

	require.Empty(t, r.pim.Products())
	require.Empty(t, r.pim.Faults())
	require.Len(t, r.pim.Taken(), 10)
	for _, event := range r.pim.Taken()[5:] {
		require.Equal(t, held[event.Key()], event.Data.Product)
	}
}
