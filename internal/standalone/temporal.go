package standalone

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/temporal"
	"google.golang.org/protobuf/types/known/durationpb"

	"joorsync/internal/standalone/ports"
	"joorsync/internal/standalone/postgres"
	"joorsync/internal/starter"
)

const (
	namespace = client.DefaultNamespace

	// Temporal keeps workflows for as long as joorsync keeps a delivery's body.
	retention = 30 * 24 * time.Hour
)

// temporalServer is Temporal's four services, in this process.
type temporalServer struct {
	address string
	server  temporal.Server
	client  client.Client
	log     *temporalLog
}

func startTemporalServer(ctx context.Context, db *postgres.Server, port int, disposable bool, log *slog.Logger) (*temporalServer, error) {
	cfg, err := temporalConfig(db, port)
	if err != nil {
		return nil, err
	}
	t := &temporalServer{address: ports.Loopback(port), log: &temporalLog{log: log}}
	if err := errors.Join(upgradeSchemas(ctx, db, cfg.Persistence, t.log), ctx.Err()); err != nil {
		return nil, err
	}
	// With static hosts the services need no gossip, and a restart does not wait for dead peers.
	hosts := map[primitives.ServiceName]static.Hosts{}
	for name, service := range cfg.Services {
		hosts[primitives.ServiceName(name)] = static.SingleLocalHost(ports.Loopback(service.RPC.GRPCPort))
	}
	if t.client, err = client.NewLazyClient(client.Options{HostPort: t.address, Namespace: namespace, Logger: log}); err != nil {
		return nil, err
	}
	t.server, err = temporal.NewServer(
		temporal.WithConfig(cfg),
		temporal.ForServices(temporal.DefaultServices),
		temporal.WithStaticHosts(hosts),
		temporal.WithDynamicConfigClient(temporalTuning(disposable)),
		temporal.WithLogger(t.log),
	)
	if err == nil {
		err = t.server.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("start Temporal: %w", err)
	}
	return t, nil
}

// createNamespace returns once the namespace and joorsync's search attributes
// are usable: the server takes a moment to see them, and a workflow started in
// that moment could never be found by its product. A namespace that exists
// keeps its settings, since an operator may have changed them.
func (t *temporalServer) createNamespace(ctx context.Context) error {
	workflowStarter := starter.New(t.client, namespace, t.log.log)
	err := startWait.Until(ctx, func() error {
		_, err := t.client.WorkflowService().RegisterNamespace(ctx, &workflowservice.RegisterNamespaceRequest{
			Namespace:                        namespace,
			WorkflowExecutionRetentionPeriod: durationpb.New(retention),
		})
		if _, exists := errors.AsType[*serviceerror.NamespaceAlreadyExists](err); err != nil && !exists {
			return err
		}
		if err := workflowStarter.Ping(ctx); err != nil { // Ping also registers the search attributes.
			return err
		}
		_, err = t.client.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{Query: starter.ProductAttribute + " IS NULL"})
		return err
	})
	if err != nil {
		return fmt.Errorf("create Temporal's namespace: %w", err)
	}
	return nil
}

func (t *temporalServer) stop() error {
	t.client.Close()
	t.log.stopping.Store(true)
	return t.server.Stop()
}
