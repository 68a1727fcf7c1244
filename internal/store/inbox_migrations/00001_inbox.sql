-- +goose Up

-- Deliveries that were acknowledged without a workflow. A row is pending until
-- it has been applied and its workflow has been started, in that order.
CREATE TABLE joor.inbox (
    account     text COLLATE "C" NOT NULL,
    delivery_id text COLLATE "C" NOT NULL,
    seq         bigint GENERATED ALWAYS AS IDENTITY,
    received_at timestamptz NOT NULL,
    applied_at  timestamptz,
    started     boolean NOT NULL DEFAULT false,
    size        integer NOT NULL,
    tries       integer NOT NULL DEFAULT 0, -- failed ones, at the step that the row waits for
    retry_at    timestamptz,                -- the drain passes the row by until then
    product_id  text, -- with headline, set on apply, to label the workflow
    headline    text,
    body        bytea NOT NULL,
    PRIMARY KEY (account, delivery_id)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 50000);

CREATE INDEX inbox_unapplied ON joor.inbox (seq) WHERE applied_at IS NULL;
CREATE INDEX inbox_unstarted ON joor.inbox (seq) WHERE applied_at IS NOT NULL AND NOT started;
CREATE INDEX inbox_done ON joor.inbox (applied_at) WHERE started;

-- lz4 is several times faster than the default, but a server may lack it.
-- +goose StatementBegin
DO $$ BEGIN
    ALTER TABLE joor.inbox ALTER body SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL;
END $$;
-- +goose StatementEnd
