package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/testenv"
)

func TestDestinationCommandsWorkWithStandalonesOwnMasterKey(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	keyFile, ownKey := filepath.Join(dir, "master-key"), "JOORSYNC_MASTER_KEY="+accountsNewKey
	start := func(env ...string) standalone {
		s := newStandalone(t, dir, "--disposable")
		s.Env = append(s.Env, env...)
		s.Start()
		s.AwaitLog("joorsync is running")
		return s
	}
	run := func(s standalone, line string, env ...string) testenv.Result {
		command := exec.Command(testenv.Binary(t, "joorsync"), strings.Fields(line)...)
		command.Env = slices.Concat(env, s.shell())
		return testenv.Finish(t, command)
	}

	s := start()
	testenv.Eventually(t, func() error { // the tables are made after the banner
		if result := run(s, "destination add pim --url http://"+testenv.FreeAddress(t)); result.Code != 0 {
			return errors.New(result.Stderr)
		}
		return nil
	})
	generated := s.variable("JOORSYNC_MASTER_KEY")
	info, err := os.Stat(keyFile)
	require.NoError(t, err)
	require.EqualValues(t, 0o600, info.Mode().Perm())
	require.NotContains(t, s.Logs(), generated)
	s.Stop()

	s = start()
	require.Equal(t, generated, s.variable("JOORSYNC_MASTER_KEY"))
	s.Stop()

	s = start(ownKey)
	require.NotContains(t, s.shell(), ownKey)
	require.Contains(t, run(s, "secret reencrypt", ownKey).Stdout, "Re-encrypted 2 of 2")
	s.Stop()
	require.NoError(t, os.Remove(keyFile))

	s = start() // without the user's key, by mistake
	require.Contains(t, s.Logs(), "a master key that this process lacks")
	require.NoFileExists(t, keyFile)
	require.Zero(t, run(s, "destination rotate pim", ownKey).Code, "the env file leaves the shell's key alone")
	s.Stop()
}
