-- +goose Up

-- One row for each run of Reconcile that got its turn.
CREATE TABLE joor.reconcile_runs (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    account      text COLLATE "C" NOT NULL,
    workflow_id  text NOT NULL,
    execution_id text NOT NULL UNIQUE, -- Temporal's run ID
    product_ids  text[],               -- null: the whole catalog
    file_id      text NOT NULL,        -- empty: JOOR's API
    dry_run      boolean NOT NULL,
    began_at     timestamptz NOT NULL, -- the arrival stamp of its rows
    alive_at     timestamptz NOT NULL DEFAULT now(),
    ended_at     timestamptz,
    ending       text NOT NULL DEFAULT '',
    failure      text NOT NULL DEFAULT '',
    pages        integer NOT NULL DEFAULT 0,
    rows_read    integer NOT NULL DEFAULT 0,
    keys         smallint NOT NULL DEFAULT 0, -- catalog.Parts: those that some row named
    checkpoint   json,
    tally        json NOT NULL DEFAULT '{}'   -- catalog.Tally
);
CREATE UNIQUE INDEX reconcile_runs_one_at_a_time ON joor.reconcile_runs (account) WHERE ended_at IS NULL;
CREATE INDEX reconcile_runs_by_account ON joor.reconcile_runs (account, id);
CREATE INDEX reconcile_runs_full ON joor.reconcile_runs (account, id) WHERE product_ids IS NULL;

-- What an open run has noted of each product (catalog.Marks): a row for each batch.
CREATE TABLE joor.reconcile_marks (
    run_id      bigint NOT NULL REFERENCES joor.reconcile_runs ON DELETE CASCADE,
    product_ids text[] COLLATE "C" NOT NULL,
    marks       integer[] NOT NULL
);
CREATE INDEX ON joor.reconcile_marks (run_id);

-- Saved exports on their way from the command to a worker, in compressed pieces.
CREATE TABLE joor.export_files (
    file_id   text NOT NULL,
    piece     integer NOT NULL,
    data      bytea NOT NULL,
    staged_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (file_id, piece)
);
ALTER TABLE joor.export_files ALTER data SET STORAGE EXTERNAL;

-- Every value that an export, or an accepted discrepancy, has replaced.
CREATE TABLE joor.repairs (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    account     text COLLATE "C" NOT NULL,
    product_id  text COLLATE "C" NOT NULL,
    part        text NOT NULL,
    ours        jsonb,
    theirs      jsonb,
    workflow_id text NOT NULL,
    repaired_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ON joor.repairs (account, product_id, id);
CREATE INDEX ON joor.repairs (repaired_at);

-- Discrepancies, dismissed ones included: at most one for each part of a
-- product, and one for the whole. See catalog.Dispute.
CREATE TABLE joor.disputes (
    account      text COLLATE "C" NOT NULL,
    product_id   text COLLATE "C" NOT NULL,
    part         text NOT NULL,
    kind         text NOT NULL,
    ours         jsonb,
    -- Kept as written, since jsonb would respell numbers. The cast refuses what jsonb cannot hold.
    theirs       json CHECK (theirs IS NULL OR theirs::jsonb IS NOT NULL),
    version_at   timestamptz NOT NULL,
    ours_at      timestamptz NOT NULL,
    values_hash  bigint NOT NULL,
    from_file    boolean NOT NULL,
    workflow_id  text NOT NULL,
    seen_at      timestamptz NOT NULL, -- when the last run that found it began
    opened_at    timestamptz NOT NULL DEFAULT clock_timestamp(),
    dismissed_at timestamptz,
    PRIMARY KEY (account, product_id, part)
);

-- A webhook that overtakes a discrepancy closes it here at once, at no cost to
-- the webhook. The next run removes its row.
CREATE VIEW joor.discrepancies AS
SELECT d.account, d.product_id, d.kind, d.part, d.ours, d.theirs::jsonb AS theirs, d.opened_at, d.seen_at, d.workflow_id
FROM joor.disputes AS d
JOIN joor.product_state AS p USING (account, product_id),
LATERAL (SELECT p.state -> 'parts' -> array_position('{core,images,colors,prices,collections}', d.part) - 1) AS held (part)
WHERE d.dismissed_at IS NULL AND CASE d.kind
    WHEN 'deleted' THEN NOT p.live AND (p.state ->> 'deleted_at')::timestamptz < d.seen_at
    WHEN 'missing' THEN p.live AND (p.state ->> 'alive_at')::timestamptz < d.seen_at
    ELSE p.live AND ((held.part ->> 'arrived_at')::timestamptz <> d.ours_at
                     AND (held.part ->> 'version_at')::timestamptz >= d.version_at) IS NOT TRUE
END;
