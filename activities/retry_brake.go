package activities

import (
	"context"
	"sync"
	"time"

	"joorsync/internal/store"
)

const (
	brakePace = 5 * time.Second // between retries while the brake is on
	// So many products refused in a row mean that the mirror takes none, as when its disk is full.
	brakeProducts = 20
)

// RetryBrake slows a process's retries while the mirror takes no delivery at all.
// The others stay in their task queue, where waiting costs Temporal no action.
// The first delivery that goes through releases it.
type RetryBrake struct {
	mu       sync.Mutex
	down     bool
	refused  map[string]bool // the products since the last success
	lastTurn time.Time
}

func newRetryBrake() *RetryBrake { return &RetryBrake{refused: map[string]bool{}} }

// note takes what store.Apply returned.
func (b *RetryBrake) note(receipts []store.Receipt, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.down = err != nil
	for _, r := range receipts {
		if !r.Busy {
			clear(b.refused)
			return
		}
		if len(b.refused) < brakeProducts {
			b.refused[r.ProductID] = true
		}
	}
}

// Wait returns when one more retry may be taken from the queue.
func (b *RetryBrake) Wait(ctx context.Context) error {
	for !b.takeTurn() {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(100 * time.Millisecond):
		}
	}
	return nil
}

func (b *RetryBrake) takeTurn() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if on := b.down || len(b.refused) == brakeProducts; on && time.Since(b.lastTurn) < brakePace {
		return false
	}
	b.lastTurn = time.Now()
	return true
}
