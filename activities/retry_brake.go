package activities

import (
	"sync"

	"joorsync/internal/store/deliveries"
)

// If this many products are refused in a row, the mirror is at fault, as when its disk is full.
const brakeProducts = 20

// RetryBrake is on while the mirror takes no delivery, so that retrying each
// would be a waste. The first success releases it.
type RetryBrake struct {
	mu      sync.Mutex
	down    bool
	refused map[string]bool // the products since the last success
}

func newRetryBrake() *RetryBrake { return &RetryBrake{refused: map[string]bool{}} }

// note records the outcome of a write to the mirror.
func (b *RetryBrake) note(receipts []deliveries.Receipt, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.down = err != nil
	for _, r := range receipts {
		if !r.Postponed {
			clear(b.refused)
			return
		}
		if len(b.refused) < brakeProducts {
			b.refused[r.ProductID] = true
		}
	}
}

// IsOn reports whether the mirror is taking no delivery.
func (b *RetryBrake) IsOn() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.down || len(b.refused) == brakeProducts
}
