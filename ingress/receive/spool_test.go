package receive

import (
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAFullSpoolDropsTheSlowestUnverifiedBody(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := newSpool(100)
		receive := func(size int) *spoolFile {
			f, err := s.create()
			require.NoError(t, err)
			require.NoFileExists(t, f.disk.Name())
			time.Sleep(time.Second)
			_, err = f.Write(make([]byte, size))
			require.NoError(t, err)
			return f
		}
		write := func(f *spoolFile, size int) error {
			_, err := f.Write(make([]byte, size))
			return err
		}
		verified := receive(10)
		verified.markVerified()
		slow, fast, newest := receive(40), receive(40), receive(40)
		require.ErrorIs(t, write(slow, 1), os.ErrClosed)
		require.NoError(t, write(fast, 1))
		require.NoError(t, write(verified, 1))

		fast.markVerified()
		require.ErrorIs(t, write(newest, 20), os.ErrClosed, "verified bodies make way for nobody")
		for _, f := range []*spoolFile{verified, slow, fast, newest} {
			f.discard()
		}
		require.Zero(t, s.used)
		require.Empty(t, s.unverified)
	})
}
