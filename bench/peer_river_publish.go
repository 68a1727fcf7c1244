package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"

	"joorsync/internal/catalog"
	"joorsync/internal/config"
	"joorsync/internal/destination"
	"joorsync/internal/destination/sender"
)

// The two ways to keep River to the definition's concurrency.
const (
	riverPublisher      = "river-publish"       // many workers share that many slots, so it fetches many jobs at once
	plainRiverPublisher = "river-publish-plain" // it has that many workers
)

// productJob sends one product. It reads the product when it runs, so that what it sends is never stale.
type productJob struct {
	Account   string `json:"account"`
	ProductID string `json:"product_id"`
}

func (productJob) Kind() string { return "product" }

// askRiverToPublish returns once the jobs are queued.
func askRiverToPublish(ctx context.Context, p *process, url string) (secret string, _ error) {
	secret = sender.NewSigningSecret()
	asked, _ := json.Marshal(sender.Secrets{URL: url, Signing: []string{secret}})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.webhookURL, strings.NewReader(string(asked)))
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if failure, _ := io.ReadAll(response.Body); len(failure) > 0 {
		return "", errors.New(string(failure))
	}
	return secret, nil
}

// riverPublishPeer queues a job for each product when it is asked to. The jobs use
// joorsync's own body, signing and connections, so that only the queue differs.
func riverPublishPeer(ctx context.Context, settings config.Settings, name string) (http.Handler, error) {
	definition, err := destination.Parse(publishDefinition)
	if err != nil {
		return nil, err
	}
	db, err := openRiverDatabase(ctx, settings.DatabaseURL)
	if err != nil {
		return nil, err
	}
	worker := &productWorker{db: db, definition: definition, slots: make(chan struct{}, definition.Concurrency)}
	pace := fastestRiver
	if name == plainRiverPublisher {
		pace = riverPace{definition.Concurrency, river.FetchCooldownMin}
	}
	queue, err := startRiver(ctx, db, pace, river.WorkFunc(worker.send))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var secrets sender.Secrets
		err := json.NewDecoder(r.Body).Decode(&secrets)
		if err == nil {
			worker.sender, err = sender.New(definition, secrets)
		}
		if err == nil {
			err = queueProducts(ctx, db, queue)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	}), err
}

func queueProducts(ctx context.Context, db *pgxpool.Pool, queue *river.Client[pgx.Tx]) error {
	rows, _ := db.Query(ctx, `SELECT account, product_id FROM joor.products`)
	jobs, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (river.InsertManyParams, error) {
		job, err := pgx.RowToStructByPos[productJob](row)
		return river.InsertManyParams{Args: job}, err
	})
	if err == nil {
		_, err = queue.InsertManyFast(ctx, jobs)
	}
	return err
}

type productWorker struct {
	db         *pgxpool.Pool
	definition *destination.Definition
	sender     *sender.Sender
	slots      chan struct{}
}

func (w *productWorker) send(ctx context.Context, job *river.Job[productJob]) error {
	c := destination.Change{Type: destination.Created, At: time.Now(), Seq: job.ID, Parts: catalog.AllParts}
	c.Account, c.ID = job.Args.Account, job.Args.ProductID
	err := w.db.QueryRow(ctx, `
		SELECT core::text, images::text, colors::text, prices::text, collections::text FROM joor.products WHERE account = $1 AND product_id = $2`,
		c.Account, c.ID).Scan(&c.Content[0], &c.Content[1], &c.Content[2], &c.Content[3], &c.Content[4])
	if err != nil {
		return err
	}
	changes := []destination.Change{c}
	requests, err := w.definition.Requests(ctx, changes)
	if err != nil {
		return err
	}
	w.slots <- struct{}{}
	defer func() { <-w.slots }()
	if reply := w.sender.Send(ctx, requests[0].ID("", changes, 0), requests[0]); reply.Status != http.StatusOK {
		return fmt.Errorf("the receiver answered %s", reply)
	}
	return nil
}
