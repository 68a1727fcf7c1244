package main

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"joorsync/internal/catalog"
	"joorsync/internal/config"
)

// deliveryJob is unique by its delivery's ID. The body is text, so that its bytes are kept.
type deliveryJob struct {
	ID         string    `json:"id" river:"unique"`
	ReceivedAt time.Time `json:"received_at"`
	Body       string    `json:"body"`
}

func (deliveryJob) Kind() string { return "delivery" }

// riverPeer queues a job for each delivery, in the database that is joorsync's inbox.
func riverPeer(ctx context.Context, settings config.Settings, apply handler) (handler, error) {
	db, err := openRiverDatabase(ctx, settings.InboxDatabaseURL)
	if err != nil {
		return nil, err
	}
	queue, err := startRiver(ctx, db, fastestRiver, river.WorkFunc(func(ctx context.Context, job *river.Job[deliveryJob]) error {
		return apply(ctx, catalog.Delivery{
			Account: config.DefaultAccount, ID: job.Args.ID, ReceivedAt: job.Args.ReceivedAt, Body: []byte(job.Args.Body),
		})
	}))
	unique := &river.InsertOpts{UniqueOpts: river.UniqueOpts{ByArgs: true}}
	return func(ctx context.Context, d catalog.Delivery) error {
		_, err := queue.Insert(ctx, deliveryJob{d.ID, d.ReceivedAt, string(d.Body)}, unique)
		return err
	}, err
}

func openRiverDatabase(ctx context.Context, url string) (*pgxpool.Pool, error) {
	pool, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	pool.MaxConns = 32
	pool.ConnConfig.RuntimeParams["default_toast_compression"] = "lz4" // as the inbox has it
	db, err := pgxpool.NewWithConfig(ctx, pool)
	if err != nil {
		return nil, err
	}
	migrator, err := rivermigrate.New(riverpgxv5.New(db), nil)
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	return db, err
}

// riverPace limits River's throughput: it fetches a job for each free worker, once in each cooldown.
type riverPace struct {
	workers  int
	cooldown time.Duration
}

// fastestRiver allows 20,000 jobs a second. More frequent, smaller fetches are slower.
var fastestRiver = riverPace{2000, 100 * time.Millisecond}

func startRiver[Job river.JobArgs](ctx context.Context, db *pgxpool.Pool, pace riverPace, worker river.Worker[Job]) (*river.Client[pgx.Tx], error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, worker)
	queue, err := river.NewClient(riverpgxv5.New(db), &river.Config{
		FetchCooldown: pace.cooldown,
		Queues:        map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: pace.workers}},
		Workers:       workers,
	})
	if err != nil {
		return nil, err
	}
	return queue, queue.Start(ctx)
}
