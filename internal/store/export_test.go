package store

import "time"

// SetStepTime shortens the wait for one step.
func (db *DB) SetStepTime(limit time.Duration) { db.stepTime = limit }
