package standalone

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
	"github.com/temporalio/ui-server/v2/server/config"
	"github.com/temporalio/ui-server/v2/server/csrf"
	"github.com/temporalio/ui-server/v2/server/route"
	"github.com/temporalio/ui-server/v2/ui"

	"joorsync/internal/admin/hosts"
	"joorsync/internal/standalone/ports"
)

// webUI is Temporal's Web UI, in this process.
type webUI struct {
	url      string
	listener net.Listener
	pages    http.Handler
}

// startWebUI opens the port. Requests wait there until serve is called.
func startWebUI(ctx context.Context, temporalAddress string, port int) (*webUI, error) {
	pages, err := uiPages(temporalAddress)
	if err != nil {
		return nil, fmt.Errorf("prepare Temporal's UI: %w", err)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", ports.Loopback(port))
	if err != nil {
		return nil, fmt.Errorf("open the port of Temporal's UI: %w", err)
	}
	return &webUI{url: "http://" + ports.Loopback(port), listener: listener, pages: pages}, nil
}

// serve runs until ctx ends. It refuses a Host that is neither loopback nor that of publicURL.
func (u *webUI) serve(ctx context.Context, publicURL string) error {
	guarded := func(w http.ResponseWriter, r *http.Request) {
		if !hosts.IsLoopback(r.Host) && !hosts.Matches(r.Host, publicURL) {
			http.Error(w, "Address Temporal's UI as localhost or 127.0.0.1, or set "+uiVariable+" to its URL under this name.", http.StatusForbidden)
			return
		}
		u.pages.ServeHTTP(w, r)
	}
	server := &http.Server{Handler: http.HandlerFunc(guarded), ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(u.listener); !errors.Is(err, http.ErrServerClosed) {
		return fmt.Errorf("serve Temporal's UI: %w", err)
	}
	return nil
}

// uiPages builds the UI from its library's routes. The library's own server
// answers to any Host, and has no way to add a check.
func uiPages(temporalAddress string) (http.Handler, error) {
	settings, err := config.NewConfigProviderWithRefresh(&config.Config{
		TemporalGRPCAddress: temporalAddress,
		DefaultNamespace:    namespace,
		DisableNewsFetch:    true, // It calls temporal.io.
	})
	if err != nil {
		return nil, err
	}
	builds, err := ui.Assets()
	if err != nil {
		return nil, err
	}
	files, err := fs.Sub(builds, "local")
	if err != nil {
		return nil, err
	}

	const secureCookie = false // Loopback has no TLS.
	pages := echo.New()
	pages.Use(middleware.Recover(), middleware.Gzip(), middleware.Secure(),
		csrf.EnsureTokenCookie(secureCookie), middleware.CSRFWithConfig(csrf.MiddlewareConfig(settings, secureCookie)))
	route.SetHealthRoute(pages)
	route.SetRenderRoute(pages, "")
	return pages, errors.Join(route.SetAPIRoutes(pages, settings, nil), route.SetUIRoutes(pages, "", files))
}
