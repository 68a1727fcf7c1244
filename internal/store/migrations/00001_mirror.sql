-- +goose Up

-- One row for every product ever seen, tombstones included. The state column
-- is catalog.Product; live, shown and version_at are derived from it.
CREATE TABLE joor.product_state (
    account     text COLLATE "C" NOT NULL,
    product_id  text COLLATE "C" NOT NULL,
    live        boolean NOT NULL,
    shown       smallint NOT NULL, -- catalog.Parts: one bit for each part that is not hidden by a delete
    version_at  timestamptz,
    doubt_at    timestamptz,
    state       json NOT NULL,
    core        jsonb,
    images      jsonb,
    colors      jsonb,
    prices      jsonb,
    collections jsonb,
    PRIMARY KEY (account, product_id)
) WITH (fillfactor = 80);

CREATE INDEX product_state_in_doubt ON joor.product_state (account, doubt_at) WHERE doubt_at IS NOT NULL;

CREATE VIEW joor.products AS
SELECT account, product_id, version_at,
       CASE WHEN shown &  1 > 0 THEN core        ELSE '{}' END AS core,
       CASE WHEN shown &  2 > 0 THEN images      ELSE '[]' END AS images,
       CASE WHEN shown &  4 > 0 THEN colors      ELSE '[]' END AS colors,
       CASE WHEN shown &  8 > 0 THEN prices      ELSE '[]' END AS prices,
       CASE WHEN shown & 16 > 0 THEN collections ELSE '[]' END AS collections
FROM joor.product_state
WHERE live;

-- One row for each delivery, written in the transaction that applies it.
CREATE TABLE joor.ledger (
    account     text COLLATE "C" NOT NULL,
    delivery_id text COLLATE "C" NOT NULL,
    product_id  text COLLATE "C",
    event       text,
    outcome     text NOT NULL,
    received_at timestamptz NOT NULL,
    applied_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    result      json NOT NULL, -- catalog.Result
    body        bytea,         -- the signed bytes; null once pruned
    PRIMARY KEY (account, delivery_id)
);

CREATE INDEX ledger_by_product ON joor.ledger (account, product_id, received_at);
CREATE INDEX ledger_failed ON joor.ledger (account, received_at) WHERE outcome = 'failed';
CREATE INDEX ledger_with_body ON joor.ledger (received_at) WHERE body IS NOT NULL;
CREATE INDEX ledger_without_body ON joor.ledger (received_at) WHERE body IS NULL;

CREATE VIEW joor.deliveries AS
SELECT account, delivery_id, product_id, event, outcome, received_at, applied_at, result
FROM joor.ledger;

-- Writers hold one lock from taking a seq until they commit, so rows become
-- visible in the order of seq.
CREATE TABLE joor.changes (
    seq        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    account    text COLLATE "C" NOT NULL,
    product_id text COLLATE "C" NOT NULL,
    sections   text[] NOT NULL,
    deleted    boolean NOT NULL,
    changed_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

-- One row: the greatest seq that pruning has removed. A reader whose cursor
-- is below it has missed changes.
CREATE TABLE joor.changes_pruned (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    through  bigint NOT NULL
);
INSERT INTO joor.changes_pruned (through) VALUES (0);

-- lz4 is several times faster than the default, but a server may lack it.
-- +goose StatementBegin
DO $$ BEGIN
    ALTER TABLE joor.ledger ALTER body SET COMPRESSION lz4, ALTER result SET COMPRESSION lz4;
    ALTER TABLE joor.product_state
        ALTER state SET COMPRESSION lz4, ALTER core SET COMPRESSION lz4, ALTER images SET COMPRESSION lz4,
        ALTER colors SET COMPRESSION lz4, ALTER prices SET COMPRESSION lz4, ALTER collections SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL;
END $$;
-- +goose StatementEnd
