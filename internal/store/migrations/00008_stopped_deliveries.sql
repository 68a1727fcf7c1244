-- +goose Up

-- Runs of ApplyDelivery that ended without success. Unless the ledger has its
-- delivery, nothing will apply it. The row outlives Temporal's record of the run.
CREATE TABLE joor.stopped_deliveries (
    run_id      text COLLATE "C" PRIMARY KEY, -- Temporal's
    account     text COLLATE "C" NOT NULL,    -- empty if the run's input was no delivery
    delivery_id text COLLATE "C" NOT NULL,
    stopped_at  timestamptz NOT NULL
);
CREATE INDEX ON joor.stopped_deliveries (account, stopped_at);
