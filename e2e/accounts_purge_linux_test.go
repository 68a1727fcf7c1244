package e2e

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"joorsync/internal/testenv"
)

// terminalWith returns a terminal at which a line has been typed.
func terminalWith(t *testing.T, line string) *os.File {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	t.Cleanup(func() { _ = keyboard.Close() })
	require.NoError(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	require.NoError(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	t.Cleanup(func() { _ = terminal.Close() })
	_, err = fmt.Fprintln(keyboard, line)
	require.NoError(t, err)
	return terminal
}

func TestAPurgeGoesOnOnlyOnceTheNameIsTyped(t *testing.T) {
	t.Parallel()
	s := newAccountsStack(t, testenv.Options{})
	s.MustRun("account", "add", "acme")
	require.Equal(t, 1, s.runWith("acme\n", nil, "account", "remove", "acme", "--purge").Code, "a pipe is no person")
	for _, c := range []struct {
		typed          string
		code, accounts int
	}{{"yes", 1, 1}, {"acme", 0, 0}} {
		cmd := s.Command("account", "remove", "acme", "--purge")
		cmd.Stdin = terminalWith(t, c.typed)
		result := testenv.Finish(t, cmd)
		require.Equal(t, c.code, result.Code, result.Stderr)
		require.Contains(t, result.Stdout, "erases for good")
		require.Equal(t, c.accounts, s.count(`count(*) FROM joor.accounts WHERE name = 'acme'`))
	}
}
