package doctor

import (
	"context"
	"fmt"
	"time"
)

// maxSkew is far more than a synchronised clock drifts. It is well below the
// signature's tolerance, because arrival times decide ties and deletes.
const maxSkew = 30 * time.Second

// compareClock compares our clock with another. The time that the answer takes
// is never counted as skew.
func (d doctor) compareClock(ctx context.Context, whose string, read func(context.Context) (time.Time, error)) Finding {
	asked := d.Now().Truncate(time.Second) // an HTTP date has whole seconds
	theirs, err := read(ctx)
	answered := d.Now()
	if err != nil {
		return Finding{Status: Skipped, Detail: fmt.Sprintf("cannot read %s's clock: %s", whose, err)}
	}
	skew, direction := asked.Sub(theirs), "ahead of"
	if behind := theirs.Sub(answered); behind > skew {
		skew, direction = behind, "behind"
	}
	limit := min(maxSkew, d.Settings.TimestampTolerance/2)
	if skew > limit {
		return failed(fmt.Errorf("this machine's clock is %s %s %s's", skew.Round(time.Second), direction, whose),
			"Turn on time synchronisation (NTP) on every machine that runs joorsync or PostgreSQL.")
	}
	return passed("within %s of %s's", limit, whose)
}
