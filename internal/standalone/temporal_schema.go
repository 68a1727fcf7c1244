package standalone

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/tools/common/schema"
	"go.temporal.io/server/tools/sql"

	"joorsync/internal/standalone/postgres"
	"joorsync/internal/store"
)

// upgradeSchemas does what temporal-sql-tool's setup-schema and update-schema do.
//
// Some of their steps fail if repeated, so a set-up that was killed cannot be
// continued. Until Temporal has run once its tables hold no data, and each start
// drops them and begins again.
func upgradeSchemas(ctx context.Context, db *postgres.Server, stores config.Persistence, logger log.Logger) error {
	used, err := temporalHasRun(ctx, db)
	if err != nil {
		return fmt.Errorf("look at Temporal's tables: %w", err)
	}
	upgrade := func(database, name string) error {
		conn, err := sql.NewConnection(stores.DataStores[database].SQL, logger)
		if err != nil {
			return err
		}
		defer conn.Close()
		if err := schema.NewSetupSchemaTask(conn, &schema.SetupConfig{InitialVersion: "0.0", Overwrite: !used}, logger).Run(); err != nil {
			return err
		}
		return schema.NewUpdateSchemaTask(conn, &schema.UpdateConfig{SchemaName: name}, logger).Run()
	}
	if err := upgrade(temporalDatabase, "postgresql/v12/temporal"); err != nil {
		return fmt.Errorf("set up Temporal's tables: %w", err)
	}
	if err := upgrade(visibilityDatabase, "postgresql/v12/visibility"); err != nil {
		return fmt.Errorf("set up Temporal's search tables, which need btree_gin from PostgreSQL's contrib package: %w", err)
	}
	return nil
}

// temporalHasRun looks for a namespace: the server creates its own as it starts.
func temporalHasRun(ctx context.Context, db *postgres.Server) (found bool, err error) {
	conn, err := pgx.Connect(ctx, db.URL(temporalDatabase))
	if err != nil {
		return false, err
	}
	defer conn.Close(ctx)
	err = conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM namespaces)").Scan(&found)
	if store.HasCode(err, store.UndefinedTable) {
		return false, nil
	}
	return found, err
}
