package store

import "time"

// SetPatience shortens the wait for one step.
func (d *database) SetPatience(patience time.Duration) { d.patience = patience }
