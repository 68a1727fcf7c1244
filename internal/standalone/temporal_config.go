package standalone

import (
	"time"

	"go.temporal.io/server/common/cluster"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/dynamicconfig"
	"go.temporal.io/server/common/persistence/sql/sqlplugin/postgresql"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/temporal"

	"joorsync/internal/standalone/ports"
	"joorsync/internal/standalone/postgres"
)

// Temporal stores these with its data, so they can never change.
const (
	historyShards = 4
	clusterName   = "active"
)

func temporalConfig(db *postgres.Server, frontendPort int) (*config.Config, error) {
	services := map[string]config.Service{}
	for _, name := range temporal.DefaultServices {
		port := frontendPort
		if name != string(primitives.FrontendService) {
			var err error
			if port, err = ports.Free(); err != nil {
				return nil, err
			}
		}
		services[name] = config.Service{RPC: config.RPC{GRPCPort: port, BindOnIP: loopback}}
	}
	store := func(database string, conns int) config.DataStore {
		return config.DataStore{SQL: &config.SQL{
			PluginName:      postgresql.PluginNamePGX,
			ConnectAddr:     ports.Loopback(db.Port),
			ConnectProtocol: "tcp",
			User:            postgres.User,
			Password:        db.Password,
			DatabaseName:    database,
			MaxConns:        conns,
			MaxIdleConns:    conns,
		}}
	}
	frontend := ports.Loopback(frontendPort)
	return &config.Config{
		Global:       config.Global{Membership: config.Membership{BroadcastAddress: loopback}},
		Services:     services,
		PublicClient: config.PublicClient{HostPort: frontend},
		Persistence: config.Persistence{
			NumHistoryShards: historyShards,
			DefaultStore:     temporalDatabase,
			VisibilityStore:  visibilityDatabase,
			DataStores: map[string]config.DataStore{
				temporalDatabase:   store(temporalDatabase, 20),
				visibilityDatabase: store(visibilityDatabase, 5),
			},
		},
		ClusterMetadata: &cluster.Config{
			FailoverVersionIncrement: 10,
			MasterClusterName:        clusterName,
			CurrentClusterName:       clusterName,
			ClusterInformation: map[string]cluster.ClusterInformation{
				clusterName: {Enabled: true, InitialFailoverVersion: 1, RPCAddress: frontend},
			},
		},
	}, nil
}

// temporalTuning adapts the defaults, which are meant for a cluster, to one small machine.
func temporalTuning(disposable bool) dynamicconfig.StaticClient {
	tuning := dynamicconfig.StaticClient{
		dynamicconfig.EnableServerVersionCheck.Key(): false, // It calls temporal.io.
		dynamicconfig.EnableEagerWorkflowStart.Key(): true,

		// With one host, more partitions only forward tasks to each other.
		dynamicconfig.MatchingNumTaskqueueReadPartitions.Key():  1,
		dynamicconfig.MatchingNumTaskqueueWritePartitions.Key(): 1,

		// There are few shards, to keep polling low. Parallel writes within a shard share PostgreSQL's flushes.
		dynamicconfig.ShardIOConcurrency.Key(): 4,

		// Workflows here are over in milliseconds, so large caches would hold only closed ones.
		dynamicconfig.HistoryCacheSizeBasedLimit.Key():              true,
		dynamicconfig.HistoryCacheHostLevelMaxSizeBytes.Key():       16 << 20,
		dynamicconfig.TransferProcessorSchedulerWorkerCount.Key():   32,
		dynamicconfig.TimerProcessorSchedulerWorkerCount.Key():      32,
		dynamicconfig.VisibilityProcessorSchedulerWorkerCount.Key(): 32,

		// Update the list of workflows less often, so that a short workflow costs one write instead of two.
		dynamicconfig.VisibilityProcessorMaxPollRPS.Key(): 4,

		// The UI and joorsync's commands share this limit, which is 10 a second by default.
		dynamicconfig.FrontendMaxNamespaceVisibilityRPSPerInstance.Key(): 200,
	}
	if disposable {
		// Tests use a namespace and its search attributes as soon as they have made them.
		tuning[dynamicconfig.NamespaceCacheRefreshInterval.Key()] = 200 * time.Millisecond
		tuning[dynamicconfig.FrontendNamespaceReplicationInducingAPIsRPS.Key()] = 1000
		tuning[dynamicconfig.FrontendMaxNamespaceNamespaceReplicationInducingAPIsRPSPerInstance.Key()] = 1000
	}
	return tuning
}
