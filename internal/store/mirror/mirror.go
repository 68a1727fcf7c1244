// Package mirror opens the mirror's database, with a store for each topic.
package mirror

import (
	"context"
	"time"

	"joorsync/internal/catalog"
	"joorsync/internal/store"
	"joorsync/internal/store/accounts"
	"joorsync/internal/store/calls"
	"joorsync/internal/store/deliveries"
	"joorsync/internal/store/destinations"
	"joorsync/internal/store/discrepancies"
	"joorsync/internal/store/exports"
	"joorsync/internal/store/feed"
	"joorsync/internal/store/products"
	"joorsync/internal/store/runs"
	"joorsync/internal/store/search"
	"joorsync/internal/store/subscriptions"
)

// Store is the mirror's database. It is safe for concurrent use.
type Store struct {
	*store.DB
	Products      *products.Store
	Deliveries    *deliveries.Store
	Feed          *feed.Store
	SearchIndex   *search.Index
	Runs          *runs.Store
	Exports       *exports.Store
	Discrepancies *discrepancies.Store
	Subscriptions *subscriptions.Store
	Calls         *calls.Store
	Accounts      *accounts.Store
	Destinations  *destinations.Store
}

// Open is store.Open for the mirror.
func Open(url string, conns int32) (*Store, error) {
	db, err := store.Open(store.MirrorSchema, url, conns)
	if err != nil {
		return nil, err
	}
	writer := &products.Store{DB: db}
	return &Store{
		DB:            db,
		Products:      writer,
		Deliveries:    &deliveries.Store{DB: db, Products: writer},
		Feed:          &feed.Store{DB: db},
		SearchIndex:   &search.Index{DB: db},
		Runs:          &runs.Store{DB: db},
		Exports:       &exports.Store{DB: db, Products: writer},
		Discrepancies: &discrepancies.Store{DB: db, Products: writer},
		Subscriptions: &subscriptions.Store{DB: db},
		Calls:         &calls.Store{DB: db},
		Accounts:      &accounts.Store{DB: db},
		Destinations:  &destinations.Store{DB: db},
	}, nil
}

// Migrate brings the tables up to date. It then corrects versions that lie far in
// the future, which 0.1.0 stored as they came.
func (s *Store) Migrate(ctx context.Context) error {
	if err := s.DB.Migrate(ctx); err != nil {
		return err
	}
	return store.Wrap(s.Deliveries.CorrectFutureVersions(ctx, catalog.Arrival(time.Now())), "mend versions that lie in the future")
}
