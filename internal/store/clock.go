package store

import (
	"context"
	"time"
)

// ServerTime reads the database server's clock.
func (d *database) ServerTime(ctx context.Context) (now time.Time, err error) {
	err = d.pool.QueryRow(ctx, `SELECT clock_timestamp()`).Scan(&now)
	return now, err
}
