-- +goose Up

-- A run that is open cannot go on without these. Its workflow starts it again.
DROP TABLE joor.reconcile_marks, joor.export_files;
UPDATE joor.reconcile_runs SET ended_at = now(), ending = 'unfinished', failure = 'it was ended by an upgrade'
WHERE ended_at IS NULL;

-- Nothing writes the columns keys and checkpoint. They stay because 0.1.0 reads
-- them for its metrics during a rolling upgrade.
ALTER TABLE joor.reconcile_runs
    ADD progress json NOT NULL DEFAULT '{}', -- reconcile.Progress
    ADD findings json,                       -- reconcile.Findings; null unless a full run has compared
    ADD fields   json;                       -- reconcile.Field: what that run's rows carried

-- An export that has been read and waits to be compared. It goes when its run ends.
CREATE TABLE joor.exports (
    id        text PRIMARY KEY,           -- a file's ID, or its run's execution_id
    staged_at timestamptz NOT NULL DEFAULT now(),
    fields    json NOT NULL DEFAULT '{}', -- reconcile.Field
    newest    timestamptz,                -- the greatest version_at
    file      json                        -- exports.StagedFile, once a file is staged to its end
);

-- Its products, a few hundred to a row, which are compared and written together.
CREATE TABLE joor.export_batches (
    export_id   text NOT NULL REFERENCES joor.exports ON DELETE CASCADE,
    id          bigint GENERATED ALWAYS AS IDENTITY,
    product_ids text[] COLLATE "C" NOT NULL,
    rows        bytea,                        -- compressed; null for products that the export lacks
    due         text[] NOT NULL DEFAULT '{}', -- those that the plan has to write, until they are written
    written     json[] NOT NULL DEFAULT '{}', -- a reconcile.Tally from each transaction that wrote some
    PRIMARY KEY (export_id, id)
);
ALTER TABLE joor.export_batches ALTER rows SET STORAGE EXTERNAL;

-- The link or cursor that each request gave. A link may be signed, so it stays out of the history.
CREATE TABLE joor.export_links (
    export_id text NOT NULL REFERENCES joor.exports ON DELETE CASCADE,
    request   integer NOT NULL,
    link      bytea NOT NULL,
    PRIMARY KEY (export_id, request)
);

-- What GET /products said during the run.
CREATE TABLE joor.export_listings (
    export_id  text NOT NULL REFERENCES joor.exports ON DELETE CASCADE,
    product_id text COLLATE "C" NOT NULL,
    listed     boolean NOT NULL,
    PRIMARY KEY (export_id, product_id)
);

-- Products that a run could not write. Their own rows may be locked, so their doubt is kept here.
CREATE TABLE joor.unwritten (
    account    text COLLATE "C" NOT NULL,
    product_id text COLLATE "C" NOT NULL,
    since      timestamptz NOT NULL,
    PRIMARY KEY (account, product_id)
);

CREATE VIEW joor.doubts AS
SELECT account, product_id, doubt_at AS since FROM joor.product_state WHERE doubt_at IS NOT NULL
UNION ALL SELECT account, product_id, since FROM joor.unwritten;

-- Who decided what about each discrepancy.
CREATE TABLE joor.decisions (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    account     text COLLATE "C" NOT NULL,
    product_id  text COLLATE "C" NOT NULL,
    part        text NOT NULL,
    kind        text NOT NULL,
    decision    text NOT NULL, -- accepted, dismissed or reopened
    decided_by  text NOT NULL,
    workflow_id text NOT NULL,
    decided_at  timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ON joor.decisions (account, product_id, id);
CREATE INDEX ON joor.decisions (decided_at);

ALTER TABLE joor.disputes ADD dismissed_by text NOT NULL DEFAULT '';
ALTER TABLE joor.repairs ADD accepted boolean NOT NULL DEFAULT false;

-- 0.1.0 marked what a person accepted only by the ID of its workflow.
UPDATE joor.repairs SET accepted = true WHERE workflow_id LIKE 'joorsync:accept/%';
UPDATE joor.product_state
SET state = regexp_replace(regexp_replace(state::text,
    '("source":"joorsync:accept/[^"]*")', '\1,"accepted":true', 'g'),
    '("deleted_by":"joorsync:accept/[^"]*")', '\1,"delete_accepted":true')::json
WHERE state::text LIKE '%"joorsync:accept/%';

-- Open and dismissed discrepancies. A webhook that overtakes one closes it here
-- at once, at no cost to the webhook. The next run removes its row.
CREATE VIEW joor.all_discrepancies AS
SELECT d.account, d.product_id, d.kind, d.part, d.ours, d.theirs::jsonb AS theirs, d.opened_at, d.seen_at, d.workflow_id,
       d.dismissed_at, d.dismissed_by
FROM joor.disputes AS d
JOIN joor.product_state AS p USING (account, product_id),
LATERAL (SELECT p.state -> 'parts' -> array_position('{core,images,colors,prices,collections}', d.part) - 1) AS held (part)
WHERE CASE d.kind
    WHEN 'deleted' THEN NOT p.live AND (p.state ->> 'deleted_at')::timestamptz < d.seen_at
    WHEN 'missing' THEN p.live AND (p.state ->> 'alive_at')::timestamptz < d.seen_at
    ELSE p.live AND ((held.part ->> 'arrived_at')::timestamptz <> d.ours_at
                     AND (held.part ->> 'version_at')::timestamptz >= d.version_at) IS NOT TRUE
END;

CREATE OR REPLACE VIEW joor.discrepancies AS
SELECT account, product_id, kind, part, ours, theirs, opened_at, seen_at, workflow_id
FROM joor.all_discrepancies WHERE dismissed_at IS NULL;
