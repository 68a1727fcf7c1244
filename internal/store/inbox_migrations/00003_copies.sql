-- +goose Up

-- A delivery has a row for each body that came under its ID, for the mirror to
-- tell a repeat from another event. 0.1.0 leaves the hash at 0.
ALTER TABLE joor.inbox
    ADD body_hash bigint NOT NULL DEFAULT 0,
    DROP CONSTRAINT inbox_pkey,
    ADD PRIMARY KEY (account, delivery_id, body_hash);
