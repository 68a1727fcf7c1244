package standalone

import (
	"fmt"

	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/tools/common/schema"
	"go.temporal.io/server/tools/sql"
)

// upgradeSchemas does what temporal-sql-tool's setup-schema and update-schema
// do. Both go on from where an interrupted run stopped.
func upgradeSchemas(stores config.Persistence, logger log.Logger) error {
	if err := upgradeSchema(stores.DataStores[temporalDatabase].SQL, "postgresql/v12/temporal", logger); err != nil {
		return fmt.Errorf("set up Temporal's tables: %w", err)
	}
	if err := upgradeSchema(stores.DataStores[visibilityDatabase].SQL, "postgresql/v12/visibility", logger); err != nil {
		return fmt.Errorf("set up Temporal's search tables, which need btree_gin from PostgreSQL's contrib package: %w", err)
	}
	return nil
}

func upgradeSchema(store *config.SQL, name string, logger log.Logger) error {
	conn, err := sql.NewConnection(store, logger)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := schema.NewSetupSchemaTask(conn, &schema.SetupConfig{InitialVersion: "0.0"}, logger).Run(); err != nil {
		return err
	}
	return schema.NewUpdateSchemaTask(conn, &schema.UpdateConfig{SchemaName: name}, logger).Run()
}
