-- +goose Up

-- Events that came under a delivery ID which another event had used. JOOR says
-- to drop a repeated ID, so none of them is applied.
CREATE TABLE joor.dropped_events (
    account     text COLLATE "C" NOT NULL,
    delivery_id text COLLATE "C" NOT NULL,
    body_hash   bigint NOT NULL,
    product_id  text COLLATE "C",
    event       text,
    received_at timestamptz NOT NULL,
    body        bytea NOT NULL,
    PRIMARY KEY (account, delivery_id, body_hash)
);
CREATE INDEX ON joor.dropped_events (received_at);
