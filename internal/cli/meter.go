package cli

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"

	"joorsync/internal/reconcile"
)

// meter shows progress on standard error: as a bar on a terminal, and otherwise as a line every few seconds.
type meter struct {
	terminal bool
	interval time.Duration

	bar        *progressbar.ProgressBar
	last       reconcile.Progress
	shownAt    time.Time
	lastReason string // for waiting
}

func newMeter() *meter {
	if isTerminal(os.Stderr) {
		return &meter{terminal: true, interval: 200 * time.Millisecond, shownAt: time.Now()}
	}
	return &meter{interval: 3 * time.Second, shownAt: time.Now()}
}

// showIfDue is show for a loop, which calls it more often than anyone can read.
func (m *meter) showIfDue(p reconcile.Progress) {
	if time.Since(m.shownAt) >= m.interval {
		m.show(p)
	}
}

func (m *meter) show(p reconcile.Progress) {
	if p.Waiting != "" && p.Waiting != m.lastReason {
		m.clear()
		notef("Waiting: %s\n", p.Waiting)
		m.lastReason = p.Waiting
	}
	p.Waiting = "" // a new reason alone must not repeat the progress line
	switch {
	case p.Step == "":
	case m.terminal:
		m.draw(p)
	case p != m.last:
		notef("%s\n", progressText(p))
	}
	m.last, m.shownAt = p, time.Now()
}

func (m *meter) draw(p reconcile.Progress) {
	if m.bar == nil || p.Step != m.last.Step || p.Total != m.last.Total {
		m.clear()
		const spinner = -1
		m.bar = progressbar.NewOptions(cmp.Or(p.Total, spinner), progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetWidth(30),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false), progressbar.OptionSetSpinnerChangeInterval(0))
	}
	if p.Total > 0 {
		_ = m.bar.Set(min(p.Done, p.Total-1)) // a full bar stops drawing, and the export's total may be too low
	}
	m.bar.Describe(printable(progressText(p)))
}

func progressText(p reconcile.Progress) string {
	switch {
	case p.Total > 0:
		return fmt.Sprintf("%s: %d of %d", p.Step, p.Done, p.Total)
	case p.Done > 0:
		return fmt.Sprintf("%s: %d", p.Step, p.Done)
	}
	return p.Step
}

func (m *meter) clear() {
	if m.bar != nil {
		_ = m.bar.Clear()
		m.bar = nil
	}
}
