package main

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	vegeta "github.com/tsenart/vegeta/v12/lib"

	"joorsync/internal/joorsim"
)

// load says how deliveries are sent: at a fixed rate, however slow the answers are,
// or else over a fixed number of connections, each as fast as it is answered.
type load struct {
	perSecond   int
	connections int
}

// loadResult is when a load began, and how long each answer took.
type loadResult struct {
	began     time.Time
	latencies []time.Duration
}

// send posts every delivery once, signed beforehand. Any answer but 200 is an error.
func (l load) send(ctx context.Context, url string, deliveries []joorsim.Delivery) (loadResult, error) {
	requests := make([]vegeta.Target, len(deliveries))
	for i, d := range deliveries {
		signed, err := joorsim.Request(ctx, url, d.ID, d.Body)
		if err != nil {
			return loadResult{}, err
		}
		requests[i] = vegeta.Target{Method: http.MethodPost, URL: url, Header: signed.Header, Body: d.Body}
	}
	var taken atomic.Int64
	next := func(target *vegeta.Target) error {
		*target = requests[taken.Add(1)-1]
		return nil
	}
	options := []func(*vegeta.Attacker){vegeta.Timeout(5 * time.Second), vegeta.Proxy(nil)}
	if l.perSecond == 0 {
		options = append(options, vegeta.Workers(uint64(l.connections)), vegeta.MaxWorkers(uint64(l.connections)))
	}
	sender := vegeta.NewAttacker(options...)
	defer context.AfterFunc(ctx, func() { sender.Stop() })()

	s := loadResult{began: time.Now()}
	var refused error
	for result := range sender.Attack(next, limitedPacer{vegeta.Rate{Freq: l.perSecond, Per: time.Second}, len(requests)}, 0, "") {
		s.latencies = append(s.latencies, result.Latency)
		if result.Code != http.StatusOK {
			refused = fmt.Errorf("a delivery got %d: %s %s", result.Code, result.Error, result.Body)
		}
	}
	if ctx.Err() != nil {
		return s, ctx.Err()
	}
	return s, refused
}

// limitedPacer is a constant rate that stops after total requests.
type limitedPacer struct {
	vegeta.ConstantPacer
	total int
}

func (c limitedPacer) Pace(elapsed time.Duration, hits uint64) (wait time.Duration, stop bool) {
	if hits >= uint64(c.total) {
		return 0, true
	}
	return c.ConstantPacer.Pace(elapsed, hits)
}
