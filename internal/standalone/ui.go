package standalone

import (
	"context"
	"fmt"
	"net/http"

	"github.com/temporalio/ui-server/v2/server"
	"github.com/temporalio/ui-server/v2/server/config"
	"github.com/temporalio/ui-server/v2/server/server_options"

	"joorsync/internal/ports"
)

// webUI is Temporal's Web UI, in this process.
type webUI struct {
	url    string
	server *server.Server
}

func startWebUI(ctx context.Context, temporalAddress string, port int) (*webUI, error) {
	ui := &webUI{url: "http://" + ports.Loopback(port)}
	ui.server = server.NewServer(server_options.WithConfigProvider(&config.Config{
		Host:                loopback,
		Port:                port,
		TemporalGRPCAddress: temporalAddress,
		DefaultNamespace:    namespace,
		EnableUI:            true,
		HideLogs:            true,
		DisableNewsFetch:    true,                              // It calls temporal.io.
		CORS:                config.CORS{CookieInsecure: true}, // Loopback has no TLS.
	}))
	// Start blocks while it serves, and ends the process if it cannot.
	go func() { _ = ui.server.Start() }()
	return ui, awaitOK(ctx, ui.url+"/healthz")
}

// awaitOK waits until a local URL answers 200.
func awaitOK(ctx context.Context, url string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	direct := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	return await(ctx, func() error {
		response, err := direct.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("%s answers %s", url, response.Status)
		}
		return nil
	})
}
