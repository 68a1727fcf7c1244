package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"time"

	"joorsync/internal/catalog"
	"joorsync/internal/config"
	"joorsync/internal/joor/signature"
	"joorsync/internal/store/mirror"
)

// handler is what a peer does with a delivery.
type handler func(context.Context, catalog.Delivery) error

// peers holds each peer's constructor. It takes the handler that applies a delivery,
// and returns the handler that must finish before the webhook is answered.
var peers = map[string]func(ctx context.Context, settings config.Settings, apply handler) (handler, error){
	"river":  riverPeer,
	"plain":  plainPeer,
	"empty":  emptyPeer,
	"direct": func(_ context.Context, _ config.Settings, apply handler) (handler, error) { return apply, nil },
}

func servePeer(ctx context.Context, name string) error {
	settings, err := config.Load()
	if err != nil {
		return err
	}
	var served http.Handler
	if name == riverPublisher || name == plainRiverPublisher {
		served, err = riverPublishPeer(ctx, settings, name)
	} else {
		served, err = webhookPeer(ctx, settings, name)
	}
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", settings.Listen)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	fmt.Fprintln(os.Stderr, "ready")
	return http.Serve(listener, served)
}

// webhookPeer takes webhooks with a peer, between joorsync's signature check and its Deliveries.Apply.
func webhookPeer(ctx context.Context, settings config.Settings, name string) (http.Handler, error) {
	scheme, err := signature.ForAccount(config.Resolve(config.DefaultAccount, settings.Env, nil))
	if err != nil {
		return nil, err
	}
	mirror, err := mirror.Open(settings.DatabaseURL, 16)
	if err != nil {
		return nil, err
	}
	accept, err := peers[name](ctx, settings, func(ctx context.Context, d catalog.Delivery) error {
		receipts, err := mirror.Deliveries.Apply(ctx, []catalog.Delivery{d})
		if err == nil && receipts[0].Postponed {
			return fmt.Errorf("product %s is locked", receipts[0].ProductID)
		}
		return err
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		d, err := verify(r, scheme, settings.TimestampTolerance)
		if err == nil {
			err = accept(r.Context(), d)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		}
	}), err
}

func verify(r *http.Request, scheme *signature.Scheme, tolerance time.Duration) (catalog.Delivery, error) {
	d := catalog.Delivery{Account: config.DefaultAccount, ReceivedAt: catalog.Arrival(time.Now()), Body: make([]byte, r.ContentLength)}
	claim, err := scheme.Read(r.Header)
	if err != nil {
		return d, err
	}
	if _, err := io.ReadFull(r.Body, d.Body); err != nil {
		return d, err
	}
	if _, err := claim.Verify(signature.Bytes(d.Body)); err != nil {
		return d, err
	}
	d.ID = claim.ID
	return d, claim.CheckClock(d.ReceivedAt, tolerance)
}
