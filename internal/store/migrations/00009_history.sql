-- +goose Up

-- The history is an undo log. joor.product_state has each part's current value, and
-- joor.past_values the ones that it replaced. So a part's value after a revision is the
-- first past value of a later revision or, if there is none, the current one.

-- Every write raises it. This statement also waits for the writes in progress.
ALTER TABLE joor.product_state ADD revision bigint NOT NULL DEFAULT 0;
ALTER TABLE joor.product_state ALTER revision DROP DEFAULT;
CREATE INDEX product_state_deleted ON joor.product_state (account, product_id) WHERE NOT live;

-- One row. Pruning moves it forward.
CREATE TABLE joor.history_start (
    only_row  boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    begins_at timestamptz NOT NULL
);
INSERT INTO joor.history_start (begins_at) VALUES (clock_timestamp());

-- One row for each change to a row of joor.products. A product's last revision at or
-- before begins_at is kept as its starting point, and is not shown as a change.
CREATE TABLE joor.revisions (
    revision   bigint NOT NULL,
    seq        bigint,            -- in joor.changes. Null if only version_at moved, and negative if it was here before the history
    changed_at timestamptz NOT NULL,
    version_at timestamptz,
    parts      smallint NOT NULL, -- catalog.Parts that changed, or 32 for a product that came or went
    live       boolean NOT NULL,
    account    text COLLATE "C" NOT NULL,
    product_id text COLLATE "C" NOT NULL,
    source     text,
    source_id  text
);

-- What a revision replaced. A delete replaces every part, and a product that comes replaces none.
CREATE TABLE joor.past_values (
    revision   bigint NOT NULL,
    part       smallint NOT NULL, -- catalog.Part
    account    text COLLATE "C" NOT NULL,
    product_id text COLLATE "C" NOT NULL,
    value      jsonb NOT NULL,
    PRIMARY KEY (account, product_id, part, revision)
);

-- +goose StatementBegin
DO $$ BEGIN
    ALTER TABLE joor.past_values ALTER value SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL;
END $$;
-- +goose StatementEnd

-- The history begins with what the mirror holds, and what its deleted products were.
INSERT INTO joor.revisions (revision, seq, changed_at, version_at, parts, live, account, product_id)
SELECT 0, -row_number() OVER (), least(begins_at, CASE WHEN NOT live THEN (state ->> 'deleted_at')::timestamptz END),
       version_at, 0, live, account, product_id
FROM joor.product_state, joor.history_start
WHERE live OR version_at IS NOT NULL;

INSERT INTO joor.past_values (revision, part, account, product_id, value)
SELECT 0, part, account, product_id, coalesce(value, CASE part WHEN 0 THEN '{}' ELSE '[]' END::jsonb)
FROM joor.product_state, LATERAL (VALUES (0, core), (1, images), (2, colors), (3, prices), (4, collections)) AS v (part, value)
WHERE NOT live AND version_at IS NOT NULL;

ALTER TABLE joor.revisions ADD PRIMARY KEY (account, product_id, revision);
CREATE UNIQUE INDEX revisions_by_seq ON joor.revisions (seq);
CREATE INDEX revisions_by_time ON joor.revisions (changed_at);

-- Each revision with the product as it then was. A delete has what the product was before it.
CREATE VIEW joor.product_revisions AS
SELECT r.*,
       coalesce((SELECT value FROM joor.past_values AS v WHERE (v.account, v.product_id, v.part) = (r.account, r.product_id, 0)
                 AND v.revision >= r.revision + r.live::int ORDER BY v.revision LIMIT 1), p.core) AS core,
       coalesce((SELECT value FROM joor.past_values AS v WHERE (v.account, v.product_id, v.part) = (r.account, r.product_id, 1)
                 AND v.revision >= r.revision + r.live::int ORDER BY v.revision LIMIT 1), p.images) AS images,
       coalesce((SELECT value FROM joor.past_values AS v WHERE (v.account, v.product_id, v.part) = (r.account, r.product_id, 2)
                 AND v.revision >= r.revision + r.live::int ORDER BY v.revision LIMIT 1), p.colors) AS colors,
       coalesce((SELECT value FROM joor.past_values AS v WHERE (v.account, v.product_id, v.part) = (r.account, r.product_id, 3)
                 AND v.revision >= r.revision + r.live::int ORDER BY v.revision LIMIT 1), p.prices) AS prices,
       coalesce((SELECT value FROM joor.past_values AS v WHERE (v.account, v.product_id, v.part) = (r.account, r.product_id, 4)
                 AND v.revision >= r.revision + r.live::int ORDER BY v.revision LIMIT 1), p.collections) AS collections
FROM joor.revisions AS r LEFT JOIN joor.products AS p USING (account, product_id);

CREATE VIEW joor.history AS
SELECT seq, account, product_id, part,
       CASE WHEN part <> 'product' THEN replaced WHEN NOT live THEN value END AS before,
       CASE WHEN live THEN value END AS after,
       version_at, changed_at, source, source_id
FROM (
    SELECT r.*, p.part,
           (SELECT value FROM joor.past_values AS v
            WHERE (v.account, v.product_id, v.part, v.revision) = (r.account, r.product_id, p.n, r.revision)) AS replaced,
           CASE p.part
               WHEN 'core' THEN core WHEN 'images' THEN images WHEN 'colors' THEN colors
               WHEN 'prices' THEN prices WHEN 'collections' THEN collections
               ELSE core || jsonb_build_object('id', product_id, 'version_at', version_at,
                   'images', images, 'colors', colors, 'prices', prices, 'collections', collections) END AS value
    FROM joor.product_revisions AS r
    JOIN (VALUES (0, 'core'), (1, 'images'), (2, 'colors'), (3, 'prices'), (4, 'collections'), (5, 'product')) AS p (n, part)
      ON r.parts & (1 << p.n) <> 0
    WHERE changed_at > (SELECT begins_at FROM joor.history_start)) AS changed;

-- +goose StatementBegin
CREATE FUNCTION joor.history_reaches(moment timestamptz) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
DECLARE
    begins timestamptz := (SELECT begins_at FROM joor.history_start);
BEGIN
    IF moment >= begins THEN
        RETURN true;
    END IF;
    RAISE 'the history begins at %, so it cannot tell what the catalog was at %', begins, moment USING ERRCODE = 'invalid_parameter_value';
END $$;
-- +goose StatementEnd

-- PostgreSQL inlines these two, so a query for one product reads only that product.
CREATE FUNCTION joor.revisions_at(moment timestamptz) RETURNS SETOF joor.product_revisions LANGUAGE sql STABLE AS $$
    SELECT r.revision, r.seq, r.changed_at, r.version_at, r.parts, r.live, known.account, known.product_id, r.source, r.source_id,
           r.core, r.images, r.colors, r.prices, r.collections
    FROM (SELECT DISTINCT account, product_id FROM joor.product_revisions) AS known,
    LATERAL (SELECT * FROM joor.product_revisions
             WHERE account = known.account AND product_id = known.product_id AND changed_at <= moment
             ORDER BY revision DESC LIMIT 1) AS r
$$;

CREATE FUNCTION joor.products_at(moment timestamptz) RETURNS SETOF joor.products LANGUAGE sql STABLE AS $$
    SELECT account, product_id, version_at, core, images, colors, prices, collections
    FROM joor.revisions_at(moment) WHERE live AND joor.history_reaches(moment)
$$;

-- A process from before the history would change a product without recording it. It
-- takes this error code for an outage of the mirror, so its deliveries wait for a new worker.
-- +goose StatementBegin
CREATE FUNCTION joor.refuse_without_history() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    RAISE 'the mirror keeps a history, which this write would leave out: upgrade this joorsync'
        USING ERRCODE = 'object_not_in_prerequisite_state';
END $$;
-- +goose StatementEnd
CREATE TRIGGER insert_needs_history BEFORE INSERT ON joor.product_state
    FOR EACH ROW WHEN (new.revision IS NULL) EXECUTE FUNCTION joor.refuse_without_history();
CREATE TRIGGER update_needs_history AFTER UPDATE ON joor.product_state
    FOR EACH ROW WHEN (new.revision = old.revision) EXECUTE FUNCTION joor.refuse_without_history();

-- The search index has a row for each product, with what it last was if it is deleted.
-- A worker keeps it. A search looks at the products that changed after search_progress one by one.
CREATE TABLE joor.search (
    account     text COLLATE "C" NOT NULL,
    product_id  text COLLATE "C" NOT NULL,
    collections integer[] NOT NULL, -- match.Text
    words       bytea NOT NULL,
    PRIMARY KEY (account, product_id)
);

CREATE TABLE joor.search_progress (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    through  bigint NOT NULL -- a seq of joor.revisions
);
INSERT INTO joor.search_progress (through) SELECT coalesce(min(seq), 0) - 1 FROM joor.revisions;

-- Every three bytes in a row within a word. It does the job of pg_trgm, which not every role
-- may install. The subquery unpacks a long value once, and not for each byte.
CREATE FUNCTION joor.trigrams(words bytea) RETURNS integer[] LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 100000 AS $$
    SELECT ARRAY(
        SELECT DISTINCT trigram FROM (
            SELECT get_byte(w, i) << 16 | (get_byte(w, i + 1) << 8) | get_byte(w, i + 2) AS trigram
            FROM (SELECT w, generate_series(0, length(w) - 3) AS i FROM (SELECT words || '' AS w OFFSET 0) AS unpacked) AS places
            OFFSET 0) AS every
        WHERE trigram & 255 <> 32 AND trigram >> 8 & 255 <> 32 AND trigram >> 16 <> 32)
$$;

-- Each search reads the whole of an index's list of pending entries, so that is kept short.
CREATE INDEX search_by_trigram ON joor.search USING gin (joor.trigrams(words)) WITH (gin_pending_list_limit = 1024);
CREATE INDEX search_by_collection ON joor.search USING gin (collections) WITH (gin_pending_list_limit = 64);

-- The read API still answers for these, so that a reader of the feed gets their deletes.
CREATE TABLE joor.purged_accounts (name text COLLATE "C" PRIMARY KEY);

-- A product's history means nothing without its row, so it goes with it.
-- +goose StatementBegin
CREATE FUNCTION joor.erase_history() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    PERFORM FROM joor.search_progress FOR UPDATE; -- or a worker could be about to index what it read before
    IF TG_OP = 'TRUNCATE' THEN
        DELETE FROM joor.revisions; -- TRUNCATE would fail if the same statement names these
        DELETE FROM joor.past_values;
        DELETE FROM joor.search;
    ELSE
        DELETE FROM joor.revisions WHERE (account, product_id) = (old.account, old.product_id);
        DELETE FROM joor.past_values WHERE (account, product_id) = (old.account, old.product_id);
        DELETE FROM joor.search WHERE (account, product_id) = (old.account, old.product_id);
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER delete_erases_history AFTER DELETE ON joor.product_state FOR EACH ROW EXECUTE FUNCTION joor.erase_history();
CREATE TRIGGER truncate_erases_history AFTER TRUNCATE ON joor.product_state EXECUTE FUNCTION joor.erase_history();
