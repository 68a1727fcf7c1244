package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"time"

	"joorsync/internal/pimsim"
)

// receiver is a destination that only notes each request, so that the time is the sender's. It is checked afterwards.
type receiver struct {
	*httptest.Server
	mu       sync.Mutex
	requests []received
}

type received struct {
	at     time.Time
	header http.Header
	body   []byte
}

func newReceiver() *receiver {
	r := &receiver{}
	r.Server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body := make([]byte, request.ContentLength)
		_, _ = io.ReadFull(request.Body, body) // a short one fails the check
		r.mu.Lock()
		defer r.mu.Unlock()
		r.requests = append(r.requests, received{time.Now(), request.Header, body})
	}))
	return r
}

// await waits for n requests, and returns them.
func (r *receiver) await(ctx context.Context, n int) (requests []received, _ error) {
	err := pollUntil(ctx, func() (bool, error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		requests = r.requests
		return len(requests) >= n, nil
	})
	return requests, err
}

// checkReceived gives requests to the simulated receiver. It fails unless that verifies each, and then holds the mirror's catalog.
func (r *rig) checkReceived(ctx context.Context, requests []received, secret string) ([]pimsim.Event, error) {
	strict := pimsim.New()
	if err := strict.Trust(secret); err != nil {
		return nil, err
	}
	for _, request := range requests {
		strict.ServeHTTP(httptest.NewRecorder(), &http.Request{Header: request.header, Body: io.NopCloser(bytes.NewReader(request.body))})
	}
	if faults := strict.Faults(); len(faults) > 0 {
		return nil, errors.New(faults[0])
	}
	wrong, err := strict.Differences(ctx, r.db)
	if len(wrong) > 0 {
		return nil, fmt.Errorf("the receiver has %d products wrong, such as %v", len(wrong), wrong[0])
	}
	return strict.Requests(), err
}

// addDestination adds the receiver as a user would, and returns its signing secret.
func (r *rig) addDestination(ctx context.Context, url, definition string) (secret string, _ error) {
	file := filepath.Join(r.dir, "definition.yaml")
	if err := os.WriteFile(file, []byte(definition), 0o600); err != nil {
		return "", err
	}
	out, err := r.command(ctx, nil, r.binary, "destination", "add", "receiver", "--url", url, "--file", file).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("joorsync destination add: %w\n%s", err, out)
	}
	return string(regexp.MustCompile(`whsec_\S{20,}`).Find(out)), nil
}
