SET check_function_bodies = false;
SELECT pg_catalog.set_config('search_path', '', false);
CREATE SCHEMA joor;
CREATE FUNCTION joor.change_due_at(changed_at timestamp with time zone) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$
    SELECT changed_at - interval '5000000 hours'
$$;
CREATE FUNCTION joor.check_feed(seen bigint DEFAULT 0, replay boolean DEFAULT false) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    epoch record;
    locked boolean;
    new_marks jsonb;
    new_sign text;
    leap bigint;
BEGIN
    FOREACH locked IN ARRAY ARRAY[false, true] LOOP -- the second look finds out if another has done it meanwhile
        SELECT e.*, p.through, s.last_value, s.last_value < e.after_seq AS rewound,
               seen > p.through AND NOT EXISTS (SELECT FROM joor.changes WHERE seq = seen) AS lost
        INTO epoch FROM joor.feed_epochs AS e, joor.changes_pruned AS p, joor.changes_seq_seq AS s
        WHERE e.after_seq = (SELECT max(after_seq) FROM joor.feed_epochs);
        IF NOT FOUND THEN
            RETURN; -- a restore is still loading the tables
        ELSIF NOT replay AND (epoch.run = joor.current_run() AND NOT epoch.rewound AND NOT epoch.lost
                              OR current_setting('transaction_read_only')::boolean) THEN
            RETURN;
        ELSIF NOT locked THEN
            PERFORM pg_advisory_xact_lock(hashtext('joor.changes'));
        END IF;
    END LOOP;
    new_marks := joor.current_marks();
    new_sign := CASE WHEN replay THEN 'replay' ELSE coalesce(
        (SELECT sign FROM unnest('{other_cluster,other_tables,other_timeline,other_files}'::text[]) WITH ORDINALITY AS s (sign, n)
         WHERE new_marks -> sign <> epoch.marks -> sign ORDER BY n LIMIT 1),
        CASE WHEN epoch.rewound OR epoch.lost THEN 'lost_changes' END) END;
    -- Microseconds since 1970 rise faster than any feed, and stay exact in JavaScript until 2255.
    leap := greatest(extract(epoch FROM clock_timestamp()) * 1e6, epoch.last_value, epoch.after_seq, seen) + 1;
    PERFORM setval('joor.changes_seq_seq', leap);
    INSERT INTO joor.feed_epochs (after_seq, kept_seq, kept_until, sign, run, marks)
    SELECT leap, greatest(c.seq, epoch.through), coalesce(c.changed_at, epoch.kept_until), new_sign, joor.current_run(), epoch.marks || new_marks
    FROM (SELECT) AS one LEFT JOIN (SELECT seq, changed_at FROM joor.changes ORDER BY seq DESC LIMIT 1) AS c ON true;
    IF new_sign IS NOT NULL THEN
        UPDATE joor.changes_pruned SET through = leap;
    END IF;
END $$;
CREATE FUNCTION joor.check_feed_first() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    table_and_second text := concat(pg_relation_filenode(TG_RELID), ' ', floor(date_part('epoch', now())));
BEGIN
    IF table_and_second IS DISTINCT FROM current_setting('joorsync.feed_checked', true) THEN
        PERFORM joor.check_feed(), set_config('joorsync.feed_checked', table_and_second, false);
    END IF;
    RETURN NULL;
END $$;
CREATE FUNCTION joor.current_marks() RETURNS jsonb
    LANGUAGE plpgsql
    AS $_$
DECLARE
    marks jsonb := '{}';
    sign text; query text; mark text;
BEGIN
    FOR sign, query IN VALUES
        ('other_tables',   $q$ SELECT concat_ws(' ', oid, 'joor.changes'::regclass::oid, (SELECT xmin FROM joor.feed_origin))
                               FROM pg_database WHERE datname = current_database() $q$),
        ('other_cluster',  $q$ SELECT system_identifier FROM pg_control_system() $q$),
        ('other_timeline', $q$ SELECT left(pg_walfile_name(pg_current_wal_lsn()), 8) $q$),
        -- Only the time of change shows a copy that kept its files' times. It also shows
        -- chown, which some hosts run at every start, so it counts for standalone's server alone.
        ('other_files',    $q$ SELECT extract(epoch FROM CASE WHEN current_setting('cluster_name') ~ '^joorsync-\d+-\d+$'
                                                              THEN change ELSE modification END) FROM pg_stat_file('PG_VERSION') $q$)
    LOOP
        BEGIN
            EXECUTE query INTO mark;
            marks := marks || jsonb_build_object(sign, mark);
        EXCEPTION WHEN OTHERS THEN NULL; -- this role, or this kind of server, may not ask
        END;
    END LOOP;
    RETURN marks;
END $_$;
CREATE FUNCTION joor.current_run() RETURNS text
    LANGUAGE sql STABLE
    AS $$
    SELECT concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()), pg_relation_filepath(to_regclass('joor.changes')))
$$;
CREATE FUNCTION joor.erase_history() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN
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
CREATE FUNCTION joor.forget_sent_revisions() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN
    IF TG_OP = 'TRUNCATE' THEN
        UPDATE joor.destination_products SET latest = 0, revision = 0, next = 0, owed = owed | CASE WHEN held THEN 32 ELSE 0 END;
    ELSE
        UPDATE joor.destination_products SET latest = 0, revision = 0, next = 0, owed = owed | CASE WHEN held THEN 32 ELSE 0 END
        WHERE destination = ANY (ARRAY(SELECT id FROM joor.destinations)) AND (account, product_id) = (old.account, old.product_id);
    END IF;
    RETURN NULL;
END $$;
CREATE FUNCTION joor.history_reaches(moment timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    begins timestamptz := (SELECT begins_at FROM joor.history_start);
BEGIN
    IF moment >= begins THEN
        RETURN true;
    END IF;
    RAISE 'the history begins at %, so it cannot tell what the catalog was at %', begins, moment USING ERRCODE = 'invalid_parameter_value';
END $$;
CREATE TABLE joor.product_state (
    account text NOT NULL COLLATE pg_catalog."C",
    product_id text NOT NULL COLLATE pg_catalog."C",
    live boolean NOT NULL,
    shown smallint NOT NULL,
    version_at timestamp with time zone,
    doubt_at timestamp with time zone,
    state json NOT NULL,
    core jsonb,
    images jsonb,
    colors jsonb,
    prices jsonb,
    collections jsonb,
    revision bigint NOT NULL
)
WITH (fillfactor='80');
CREATE VIEW joor.products AS
 SELECT product_state.account,
    product_state.product_id,
    product_state.version_at,
        CASE
            WHEN (((product_state.shown)::integer & 1) > 0) THEN product_state.core
            ELSE '{}'::jsonb
        END AS core,
        CASE
            WHEN (((product_state.shown)::integer & 2) > 0) THEN product_state.images
            ELSE '[]'::jsonb
        END AS images,
        CASE
            WHEN (((product_state.shown)::integer & 4) > 0) THEN product_state.colors
            ELSE '[]'::jsonb
        END AS colors,
        CASE
            WHEN (((product_state.shown)::integer & 8) > 0) THEN product_state.prices
            ELSE '[]'::jsonb
        END AS prices,
        CASE
            WHEN (((product_state.shown)::integer & 16) > 0) THEN product_state.collections
            ELSE '[]'::jsonb
        END AS collections
   FROM joor.product_state
  WHERE product_state.live;
CREATE FUNCTION joor.products_at(moment timestamp with time zone) RETURNS SETOF joor.products
    LANGUAGE sql STABLE
    AS $$
    SELECT account, product_id, version_at, core, images, colors, prices, collections
    FROM joor.revisions_at(moment) WHERE live AND joor.history_reaches(moment)
$$;
CREATE FUNCTION joor.refuse_without_history() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN
    RAISE 'the mirror keeps a history, which this write would leave out: upgrade this joorsync'
        USING ERRCODE = 'object_not_in_prerequisite_state';
END $$;
CREATE TABLE joor.past_values (
    revision bigint NOT NULL,
    part smallint NOT NULL,
    account text NOT NULL COLLATE pg_catalog."C",
    product_id text NOT NULL COLLATE pg_catalog."C",
    value jsonb NOT NULL
);
CREATE TABLE joor.revisions (
    revision bigint NOT NULL,
    seq bigint,
    changed_at timestamp with time zone NOT NULL,
    version_at timestamp with time zone,
    parts smallint NOT NULL,
    live boolean NOT NULL,
    account text NOT NULL COLLATE pg_catalog."C",
    product_id text NOT NULL COLLATE pg_catalog."C",
    source text,
    source_id text
);
CREATE VIEW joor.product_revisions AS
 SELECT r.revision,
    r.seq,
    r.changed_at,
    r.version_at,
    r.parts,
    r.live,
    r.account,
    r.product_id,
    r.source,
    r.source_id,
    COALESCE(( SELECT v.value
           FROM joor.past_values v
          WHERE (((v.account = r.account) AND (v.product_id = r.product_id) AND (v.part = 0)) AND (v.revision >= (r.revision + (r.live)::integer)))
          ORDER BY v.revision
         LIMIT 1), p.core) AS core,
    COALESCE(( SELECT v.value
           FROM joor.past_values v
          WHERE (((v.account = r.account) AND (v.product_id = r.product_id) AND (v.part = 1)) AND (v.revision >= (r.revision + (r.live)::integer)))
          ORDER BY v.revision
         LIMIT 1), p.images) AS images,
    COALESCE(( SELECT v.value
           FROM joor.past_values v
          WHERE (((v.account = r.account) AND (v.product_id = r.product_id) AND (v.part = 2)) AND (v.revision >= (r.revision + (r.live)::integer)))
          ORDER BY v.revision
         LIMIT 1), p.colors) AS colors,
    COALESCE(( SELECT v.value
           FROM joor.past_values v
          WHERE (((v.account = r.account) AND (v.product_id = r.product_id) AND (v.part = 3)) AND (v.revision >= (r.revision + (r.live)::integer)))
          ORDER BY v.revision
         LIMIT 1), p.prices) AS prices,
    COALESCE(( SELECT v.value
           FROM joor.past_values v
          WHERE (((v.account = r.account) AND (v.product_id = r.product_id) AND (v.part = 4)) AND (v.revision >= (r.revision + (r.live)::integer)))
          ORDER BY v.revision
         LIMIT 1), p.collections) AS collections
   FROM (joor.revisions r
     LEFT JOIN joor.products p USING (account, product_id));
CREATE FUNCTION joor.revisions_at(moment timestamp with time zone) RETURNS SETOF joor.product_revisions
    LANGUAGE sql STABLE
    AS $$
    SELECT r.revision, r.seq, r.changed_at, r.version_at, r.parts, r.live, known.account, known.product_id, r.source, r.source_id,
           r.core, r.images, r.colors, r.prices, r.collections
    FROM (SELECT DISTINCT account, product_id FROM joor.product_revisions) AS known,
    LATERAL (SELECT * FROM joor.product_revisions
             WHERE account = known.account AND product_id = known.product_id AND changed_at <= moment
             ORDER BY revision DESC LIMIT 1) AS r
$$;
CREATE FUNCTION joor.trigrams(words bytea) RETURNS integer[]
    LANGUAGE sql IMMUTABLE COST 100000 PARALLEL SAFE
    AS $$
    SELECT ARRAY(
        SELECT DISTINCT trigram FROM (
            SELECT get_byte(w, i) << 16 | (get_byte(w, i + 1) << 8) | get_byte(w, i + 2) AS trigram
            FROM (SELECT w, generate_series(0, length(w) - 3) AS i FROM (SELECT words || '' AS w OFFSET 0) AS unpacked) AS places
            OFFSET 0) AS every
        WHERE trigram & 255 <> 32 AND trigram >> 8 & 255 <> 32 AND trigram >> 16 <> 32)
$$;
CREATE TABLE joor.account_secrets (
    account text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    sealed bytea NOT NULL,
    set_at timestamp with time zone NOT NULL
);
CREATE TABLE joor.accounts (
    name text NOT NULL COLLATE pg_catalog."C",
    added_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE joor.disputes (
    account text NOT NULL COLLATE pg_catalog."C",
    product_id text NOT NULL COLLATE pg_catalog."C",
    part text NOT NULL,
    kind text NOT NULL,
    ours jsonb,
    theirs json,
    version_at timestamp with time zone NOT NULL,
    ours_at timestamp with time zone NOT NULL,
    values_hash bigint NOT NULL,
    from_file boolean NOT NULL,
    workflow_id text NOT NULL,
    seen_at timestamp with time zone NOT NULL,
    opened_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    dismissed_at timestamp with time zone,
    dismissed_by text DEFAULT ''::text NOT NULL,
    CONSTRAINT disputes_theirs_check CHECK (((theirs IS NULL) OR ((theirs)::jsonb IS NOT NULL)))
);
CREATE VIEW joor.all_discrepancies AS
 SELECT d.account,
    d.product_id,
    d.kind,
    d.part,
    d.ours,
    (d.theirs)::jsonb AS theirs,
    d.opened_at,
    d.seen_at,
    d.workflow_id,
    d.dismissed_at,
    d.dismissed_by
   FROM (joor.disputes d
     JOIN joor.product_state p USING (account, product_id)),
    LATERAL ( SELECT ((p.state -> 'parts'::text) -> (array_position('{core,images,colors,prices,collections}'::text[], d.part) - 1)) AS "?column?") held(part)
  WHERE
        CASE d.kind
            WHEN 'deleted'::text THEN ((NOT p.live) AND (((p.state ->> 'deleted_at'::text))::timestamp with time zone < d.seen_at))
            WHEN 'missing'::text THEN (p.live AND (((p.state ->> 'alive_at'::text))::timestamp with time zone < d.seen_at))
            ELSE (p.live AND (((((held.part ->> 'arrived_at'::text))::timestamp with time zone <> d.ours_at) AND (((held.part ->> 'version_at'::text))::timestamp with time zone >= d.version_at)) IS NOT TRUE))
        END;
CREATE TABLE joor.api_credits (
    account text NOT NULL,
    lapses_at timestamp with time zone NOT NULL,
    purpose text NOT NULL,
    credits integer NOT NULL,
    id bigint NOT NULL
);
ALTER TABLE joor.api_credits ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME joor.api_credits_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE joor.api_holds (
    account text NOT NULL,
    ends_at timestamp with time zone NOT NULL
);
CREATE TABLE joor.changes (
    seq bigint NOT NULL,
    account text NOT NULL COLLATE pg_catalog."C",
    product_id text NOT NULL COLLATE pg_catalog."C",
    sections text[] NOT NULL,
    deleted boolean NOT NULL,
    changed_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);
CREATE TABLE joor.changes_pruned (
    only_row boolean DEFAULT true NOT NULL,
    through bigint NOT NULL,
    CONSTRAINT changes_pruned_only_row_check CHECK (only_row)
);
ALTER TABLE joor.changes ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME joor.changes_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE joor.decisions (
    id bigint NOT NULL,
    account text NOT NULL COLLATE pg_catalog."C",
    product_id text NOT NULL COLLATE pg_catalog."C",
    part text NOT NULL,
    kind text NOT NULL,
    decision text NOT NULL,
    decided_by text NOT NULL,
    workflow_id text NOT NULL,
    decided_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);
ALTER TABLE joor.decisions ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME joor.decisions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE joor.ledger (
    account text NOT NULL COLLATE pg_catalog."C",
    delivery_id text NOT NULL COLLATE pg_catalog."C",
    product_id text COLLATE pg_catalog."C",
    event text,
    outcome text NOT NULL,
    received_at timestamp with time zone NOT NULL,
    applied_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    result json NOT NULL,
    body bytea
);
CREATE VIEW joor.deliveries AS
 SELECT ledger.account,
    ledger.delivery_id,
    ledger.product_id,
    ledger.event,
    ledger.outcome,
    ledger.received_at,
    ledger.applied_at,
    ledger.result
   FROM joor.ledger;
CREATE TABLE joor.destination_products (
    destination bigint NOT NULL,
    latest bigint NOT NULL,
    revision bigint NOT NULL,
    next bigint NOT NULL,
    seq bigint DEFAULT 0 NOT NULL,
    attempt bigint DEFAULT 0 NOT NULL,
    waiting_since timestamp with time zone,
    due_at timestamp with time zone,
    taken_at timestamp with time zone,
    failed_at timestamp with time zone,
    set_aside_at timestamp with time zone,
    owed smallint DEFAULT 0 NOT NULL,
    held boolean NOT NULL,
    assumed boolean DEFAULT false NOT NULL,
    wanted boolean NOT NULL,
    account text NOT NULL COLLATE pg_catalog."C",
    product_id text NOT NULL COLLATE pg_catalog."C",
    reason text DEFAULT ''::text NOT NULL,
    answer text DEFAULT ''::text NOT NULL
);
CREATE TABLE joor.destination_rounds (
    id bigint NOT NULL,
    destination bigint NOT NULL,
    accounts text[] NOT NULL,
    product_ids text[] NOT NULL,
    held boolean[] NOT NULL,
    revision bigint[] NOT NULL,
    owed smallint[] NOT NULL,
    seq bigint[] NOT NULL,
    attempt bigint[] NOT NULL
);
ALTER TABLE ONLY joor.destination_rounds ALTER COLUMN accounts SET STORAGE EXTERNAL;
ALTER TABLE ONLY joor.destination_rounds ALTER COLUMN product_ids SET STORAGE EXTERNAL;
ALTER TABLE ONLY joor.destination_rounds ALTER COLUMN revision SET STORAGE EXTERNAL;
ALTER TABLE ONLY joor.destination_rounds ALTER COLUMN seq SET STORAGE EXTERNAL;
ALTER TABLE ONLY joor.destination_rounds ALTER COLUMN attempt SET STORAGE EXTERNAL;
ALTER TABLE joor.destination_rounds ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME joor.destination_rounds_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE joor.destination_secrets (
    destination text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    sealed bytea NOT NULL,
    set_at timestamp with time zone NOT NULL
);
CREATE TABLE joor.destinations (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    nonce uuid DEFAULT gen_random_uuid() NOT NULL,
    added_at timestamp with time zone DEFAULT now() NOT NULL,
    definition text NOT NULL,
    address text NOT NULL,
    accounts text[],
    start_now boolean NOT NULL,
    edited_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    version bigint DEFAULT 0 NOT NULL,
    through bigint NOT NULL,
    restore_seen bigint NOT NULL,
    paused_at timestamp with time zone,
    pause_reason text DEFAULT ''::text NOT NULL,
    not_before timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    next_try timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    taken_at timestamp with time zone,
    failing_since timestamp with time zone,
    failures integer DEFAULT 0 NOT NULL,
    batch_limit integer DEFAULT 0 NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    answer text DEFAULT ''::text NOT NULL,
    lease text,
    lease_until timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    expected_at timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL
);
ALTER TABLE joor.destinations ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME joor.destinations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE VIEW joor.discrepancies AS
 SELECT all_discrepancies.account,
    all_discrepancies.product_id,
    all_discrepancies.kind,
    all_discrepancies.part,
    all_discrepancies.ours,
    all_discrepancies.theirs,
    all_discrepancies.opened_at,
    all_discrepancies.seen_at,
    all_discrepancies.workflow_id
   FROM joor.all_discrepancies
  WHERE (all_discrepancies.dismissed_at IS NULL);
CREATE TABLE joor.unwritten (
    account text NOT NULL COLLATE pg_catalog."C",
    product_id text NOT NULL COLLATE pg_catalog."C",
    since timestamp with time zone NOT NULL
);
CREATE VIEW joor.doubts AS
 SELECT product_state.account,
    product_state.product_id,
    product_state.doubt_at AS since
   FROM joor.product_state
  WHERE (product_state.doubt_at IS NOT NULL)
UNION ALL
 SELECT unwritten.account,
    unwritten.product_id,
    unwritten.since
   FROM joor.unwritten;
CREATE TABLE joor.dropped_events (
    account text NOT NULL COLLATE pg_catalog."C",
    delivery_id text NOT NULL COLLATE pg_catalog."C",
    body_hash bigint NOT NULL,
    product_id text COLLATE pg_catalog."C",
    event text,
    received_at timestamp with time zone NOT NULL,
    body bytea NOT NULL
);
CREATE TABLE joor.export_batches (
    export_id text NOT NULL,
    id bigint NOT NULL,
    product_ids text[] NOT NULL COLLATE pg_catalog."C",
    rows bytea,
    due text[] DEFAULT '{}'::text[] NOT NULL,
    written json[] DEFAULT '{}'::json[] NOT NULL
);
ALTER TABLE ONLY joor.export_batches ALTER COLUMN rows SET STORAGE EXTERNAL;
ALTER TABLE joor.export_batches ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME joor.export_batches_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE joor.export_links (
    export_id text NOT NULL,
    request integer NOT NULL,
    link bytea NOT NULL
);
CREATE TABLE joor.export_listings (
    export_id text NOT NULL,
    product_id text NOT NULL COLLATE pg_catalog."C",
    listed boolean NOT NULL
);
CREATE TABLE joor.exports (
    id text NOT NULL,
    staged_at timestamp with time zone DEFAULT now() NOT NULL,
    fields json DEFAULT '{}'::json NOT NULL,
    newest timestamp with time zone,
    file json
);
CREATE TABLE joor.failed_deliveries (
    account text NOT NULL,
    delivery_id text NOT NULL,
    attempts jsonb NOT NULL,
    expired_seen_at timestamp with time zone,
    listed_at timestamp with time zone NOT NULL
);
CREATE TABLE joor.feed_epochs (
    after_seq bigint NOT NULL,
    kept_seq bigint NOT NULL,
    kept_until timestamp with time zone NOT NULL,
    began_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    sign text,
    run text NOT NULL,
    marks jsonb NOT NULL
);
CREATE TABLE joor.feed_origin (
    only_row boolean DEFAULT true NOT NULL,
    CONSTRAINT feed_origin_only_row_check CHECK (only_row)
);
CREATE TABLE joor.history_start (
    only_row boolean DEFAULT true NOT NULL,
    begins_at timestamp with time zone NOT NULL,
    CONSTRAINT history_start_only_row_check CHECK (only_row)
);
CREATE VIEW joor.history AS
 SELECT changed.seq,
    changed.account,
    changed.product_id,
    changed.part,
        CASE
            WHEN (changed.part <> 'product'::text) THEN changed.replaced
            WHEN (NOT changed.live) THEN changed.value
            ELSE NULL::jsonb
        END AS before,
        CASE
            WHEN changed.live THEN changed.value
            ELSE NULL::jsonb
        END AS after,
    changed.version_at,
    changed.changed_at,
    changed.source,
    changed.source_id
   FROM ( SELECT r.revision,
            r.seq,
            r.changed_at,
            r.version_at,
            r.parts,
            r.live,
            r.account,
            r.product_id,
            r.source,
            r.source_id,
            r.core,
            r.images,
            r.colors,
            r.prices,
            r.collections,
            p.part,
            ( SELECT v.value
                   FROM joor.past_values v
                  WHERE ((v.account = r.account) AND (v.product_id = r.product_id) AND (v.part = p.n) AND (v.revision = r.revision))) AS replaced,
                CASE p.part
                    WHEN 'core'::text THEN r.core
                    WHEN 'images'::text THEN r.images
                    WHEN 'colors'::text THEN r.colors
                    WHEN 'prices'::text THEN r.prices
                    WHEN 'collections'::text THEN r.collections
                    ELSE (r.core || jsonb_build_object('id', r.product_id, 'version_at', r.version_at, 'images', r.images, 'colors', r.colors, 'prices', r.prices, 'collections', r.collections))
                END AS value
           FROM (joor.product_revisions r
             JOIN ( VALUES (0,'core'::text), (1,'images'::text), (2,'colors'::text), (3,'prices'::text), (4,'collections'::text), (5,'product'::text)) p(n, part) ON ((((r.parts)::integer & (1 << p.n)) <> 0)))
          WHERE (r.changed_at > ( SELECT history_start.begins_at
                   FROM joor.history_start))) changed;
CREATE TABLE joor.mirror_migrations (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);
ALTER TABLE joor.mirror_migrations ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME joor.mirror_migrations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE joor.purged_accounts (
    name text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE joor.reconcile_runs (
    id bigint NOT NULL,
    account text NOT NULL COLLATE pg_catalog."C",
    workflow_id text NOT NULL,
    execution_id text NOT NULL,
    product_ids text[],
    file_id text NOT NULL,
    dry_run boolean NOT NULL,
    began_at timestamp with time zone NOT NULL,
    alive_at timestamp with time zone DEFAULT now() NOT NULL,
    ended_at timestamp with time zone,
    ending text DEFAULT ''::text NOT NULL,
    failure text DEFAULT ''::text NOT NULL,
    pages integer DEFAULT 0 NOT NULL,
    rows_read integer DEFAULT 0 NOT NULL,
    keys smallint DEFAULT 0 NOT NULL,
    checkpoint json,
    tally json DEFAULT '{}'::json NOT NULL,
    progress json DEFAULT '{}'::json NOT NULL,
    findings json,
    fields json
);
ALTER TABLE joor.reconcile_runs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME joor.reconcile_runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE joor.repairs (
    id bigint NOT NULL,
    account text NOT NULL COLLATE pg_catalog."C",
    product_id text NOT NULL COLLATE pg_catalog."C",
    part text NOT NULL,
    ours jsonb,
    theirs jsonb,
    workflow_id text NOT NULL,
    repaired_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    accepted boolean DEFAULT false NOT NULL
);
ALTER TABLE joor.repairs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME joor.repairs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE VIEW joor.restores AS
 SELECT feed_epochs.began_at AS noticed_at,
    feed_epochs.sign,
    feed_epochs.kept_until,
    feed_epochs.after_seq AS through
   FROM joor.feed_epochs
  WHERE (feed_epochs.sign IS NOT NULL);
CREATE TABLE joor.search (
    account text NOT NULL COLLATE pg_catalog."C",
    product_id text NOT NULL COLLATE pg_catalog."C",
    collections integer[] NOT NULL,
    words bytea NOT NULL
);
CREATE TABLE joor.search_progress (
    only_row boolean DEFAULT true NOT NULL,
    through bigint NOT NULL,
    CONSTRAINT search_progress_only_row_check CHECK (only_row)
);
CREATE TABLE joor.stopped_deliveries (
    run_id text NOT NULL COLLATE pg_catalog."C",
    account text NOT NULL COLLATE pg_catalog."C",
    delivery_id text NOT NULL COLLATE pg_catalog."C",
    stopped_at timestamp with time zone NOT NULL
);
CREATE TABLE joor.subscriptions (
    account text NOT NULL,
    watched_since timestamp with time zone DEFAULT now() NOT NULL,
    status text DEFAULT ''::text NOT NULL,
    state text DEFAULT ''::text NOT NULL,
    state_since timestamp with time zone,
    expired_24h integer,
    checked_at timestamp with time zone,
    resync_wanted_at timestamp with time zone,
    resumed_at timestamp with time zone,
    resumes integer DEFAULT 0 NOT NULL,
    blocked_by text DEFAULT ''::text NOT NULL
);
CREATE TABLE joor.sync_errors (
    id bigint NOT NULL,
    account text NOT NULL,
    occurred_at timestamp with time zone DEFAULT now() NOT NULL,
    call text NOT NULL,
    kind text NOT NULL,
    http_status integer NOT NULL,
    code text NOT NULL,
    field text NOT NULL,
    message text NOT NULL,
    details text NOT NULL
);
ALTER TABLE joor.sync_errors ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME joor.sync_errors_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
INSERT INTO joor.account_secrets VALUES ('second', 'JOOR_WEBHOOK_SECRET', '\x2ec968a2cffcc231e75556522e3bf1c23d690f606e47ff2a9de2596f73afc814dcf9244fb02bdbf0c0', '2027-01-04 17:06:54.843344+00');
INSERT INTO joor.accounts VALUES ('default', '2027-01-04 17:06:39.78144+00');
INSERT INTO joor.accounts VALUES ('second', '2027-01-04 17:06:54.745426+00');
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:40.413064+00', 'monitor', 1, 1);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:40.535939+00', 'export', 1, 2);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:40.537792+00', 'export', 1, 3);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:40.57086+00', 'export', 1, 4);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:40.594153+00', 'export', 1, 5);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:41.347177+00', 'monitor', 1, 6);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:41.470932+00', 'monitor', 1, 7);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:41.508109+00', 'resume', 1, 8);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:41.525312+00', 'resume', 5, 9);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:42.331995+00', 'monitor', 1, 10);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:43.31885+00', 'monitor', 1, 11);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:43.331305+00', 'monitor', 1, 12);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:43.427528+00', 'export', 1, 13);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:43.431238+00', 'export', 1, 14);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:43.451512+00', 'export', 1, 15);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:43.472825+00', 'export', 1, 16);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:43.518197+00', 'export', 1, 17);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:43.543399+00', 'export', 1, 18);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:43.60388+00', 'export', 1, 19);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:43.89541+00', 'export', 1, 20);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:43.901969+00', 'export', 1, 21);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:43.935595+00', 'export', 1, 22);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:43.967916+00', 'export', 1, 23);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:44.013615+00', 'export', 1, 24);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:44.026684+00', 'export', 1, 25);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:44.070007+00', 'export', 1, 26);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:44.349393+00', 'monitor', 1, 27);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:44.369075+00', 'monitor', 1, 28);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:45.340042+00', 'monitor', 1, 29);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:45.357242+00', 'monitor', 1, 30);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:45.429987+00', 'export', 1, 31);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:45.448549+00', 'export', 1, 32);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:45.48508+00', 'export', 1, 33);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:46.371741+00', 'monitor', 1, 34);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:46.399337+00', 'monitor', 1, 35);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:47.365393+00', 'monitor', 1, 36);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:47.391487+00', 'monitor', 1, 37);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:48.368371+00', 'monitor', 1, 38);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:48.380179+00', 'monitor', 1, 39);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:49.399836+00', 'monitor', 1, 40);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:49.427608+00', 'monitor', 1, 41);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:50.411939+00', 'monitor', 1, 42);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:50.447515+00', 'monitor', 1, 43);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:51.41471+00', 'monitor', 1, 44);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:51.443524+00', 'monitor', 1, 45);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:52.422997+00', 'monitor', 1, 46);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:52.450178+00', 'monitor', 1, 47);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:53.450309+00', 'monitor', 1, 48);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:53.497488+00', 'monitor', 1, 49);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:54.457415+00', 'monitor', 1, 50);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-04 17:11:54.491073+00', 'monitor', 1, 51);
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (1, 'default', '100001', '{core,images,skus,collection_membership}', false, '2027-01-04 17:06:40.772222+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (2, 'default', '100002', '{core,images,skus,collection_membership}', false, '2027-01-04 17:06:40.772222+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (3, 'default', '100003', '{core,images,skus,collection_membership}', false, '2027-01-04 17:06:40.772222+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (4, 'default', '100004', '{core,images,skus,collection_membership}', false, '2027-01-04 17:06:40.772222+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (5, 'default', '100005', '{core,images,skus,collection_membership}', false, '2027-01-04 17:06:40.772222+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (6, 'default', '100006', '{core,images,skus,collection_membership}', false, '2027-01-04 17:06:40.772222+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (7, 'default', '100007', '{core,images,skus,collection_membership}', false, '2027-01-04 17:06:40.772222+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (8, 'default', '100008', '{core,images,skus,collection_membership}', false, '2027-01-04 17:06:40.772222+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (9, 'default', '100009', '{core,images,skus,collection_membership}', false, '2027-01-04 17:06:40.772222+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (10, 'default', '100010', '{core,images,skus,collection_membership}', false, '2027-01-04 17:06:40.772222+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (11, 'default', '100011', '{core,images,skus,collection_membership}', false, '2027-01-04 17:06:40.772222+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (12, 'default', '100012', '{core,images,skus,collection_membership}', false, '2027-01-04 17:06:40.772222+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (13, 'default', '100001', '{skus}', false, '2027-01-04 17:06:41.585017+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (14, 'default', '100002', '{skus}', false, '2027-01-04 17:06:41.598412+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (15, 'default', '100003', '{core}', false, '2027-01-04 17:06:43.681658+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (16, 'default', '100001', '{}', true, '2027-01-04 17:06:44.243718+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (17, 'default', '1', '{core,images,skus,collection_membership}', false, '2027-01-04 17:06:44.624816+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (18, 'default', '5', '{core,images,skus,collection_membership}', false, '2027-01-04 17:06:46.160688+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (19, 'default', '1', '{core}', false, '2027-01-04 17:06:46.871265+00');
INSERT INTO joor.changes_pruned VALUES (true, 0);
INSERT INTO joor.decisions OVERRIDING SYSTEM VALUE VALUES (1, 'default', '100001', 'product', 'missing', 'accepted', 'root', 'joorsync:accept/default/pmm7tahttr', '2027-01-04 17:06:44.242629+00');
INSERT INTO joor.decisions OVERRIDING SYSTEM VALUE VALUES (2, 'default', '100002', 'product', 'missing', 'dismissed', 'root', 'joorsync:dismiss/default/ivugnifefe', '2027-01-04 17:06:44.419606+00');
INSERT INTO joor.decisions OVERRIDING SYSTEM VALUE VALUES (3, 'default', '100002', 'product', 'missing', 'reopened', 'root', 'joorsync:reopen/default/vdjvl3s7au', '2027-01-04 17:06:44.564938+00');
INSERT INTO joor.destination_products VALUES (1, 1, 1, 2, 7, 0, NULL, NULL, '2027-01-04 17:06:50.526549+00', NULL, NULL, 0, true, false, true, 'default', '100007', '', '');
INSERT INTO joor.destination_products VALUES (1, 1, 1, 2, 11, 0, NULL, NULL, '2027-01-04 17:06:50.526928+00', NULL, NULL, 0, true, false, true, 'default', '100011', '', '');
INSERT INTO joor.destination_products VALUES (1, 1, 1, 2, 12, 0, NULL, NULL, '2027-01-04 17:06:50.525886+00', NULL, NULL, 0, true, false, true, 'default', '100012', '', '');
INSERT INTO joor.destination_products VALUES (1, 1, 1, 2, 10, 0, NULL, NULL, '2027-01-04 17:06:50.528626+00', NULL, NULL, 0, true, false, true, 'default', '100010', '', '');
INSERT INTO joor.destination_products VALUES (1, 1, 1, 2, 18, 0, NULL, NULL, '2027-01-04 17:06:50.52859+00', NULL, NULL, 0, true, false, true, 'default', '5', '', '');
INSERT INTO joor.destination_products VALUES (1, 1, 1, 2, 8, 0, NULL, NULL, '2027-01-04 17:06:50.528553+00', NULL, NULL, 0, true, false, true, 'default', '100008', '', '');
INSERT INTO joor.destination_products VALUES (1, 1, 1, 2, 9, 0, NULL, NULL, '2027-01-04 17:06:50.530446+00', NULL, NULL, 0, true, false, true, 'default', '100009', '', '');
INSERT INTO joor.destination_products VALUES (1, 2, 2, 3, 14, 0, NULL, NULL, '2027-01-04 17:06:50.528649+00', NULL, NULL, 0, true, false, true, 'default', '100002', '', '');
INSERT INTO joor.destination_products VALUES (1, 2, 2, 3, 15, 0, NULL, NULL, '2027-01-04 17:06:50.530458+00', NULL, NULL, 0, true, false, true, 'default', '100003', '', '');
INSERT INTO joor.destination_products VALUES (1, 2, 2, 3, 19, 0, NULL, NULL, '2027-01-04 17:06:50.530466+00', NULL, NULL, 0, true, false, true, 'default', '1', '', '');
INSERT INTO joor.destination_products VALUES (1, 1, 1, 2, 4, 0, NULL, NULL, '2027-01-04 17:06:50.531335+00', NULL, NULL, 0, true, false, true, 'default', '100004', '', '');
INSERT INTO joor.destination_products VALUES (1, 1, 1, 1, 5, 2154501538531127545, '2027-01-04 17:06:47.138979+00', '2027-01-04 17:07:00.55042+00', NULL, '2027-01-04 17:06:50.55042+00', '2027-01-04 17:06:50.55042+00', 0, false, false, true, 'default', '100005', '422 Unprocessable Entity', '422 Unprocessable Entity
no such family');
INSERT INTO joor.destination_products VALUES (1, 1, 1, 2, 6, 0, '2027-01-04 17:06:54.671181+00', '2027-01-04 17:06:54.671181+00', '2027-01-04 17:06:50.526962+00', NULL, NULL, 32, true, false, true, 'default', '100006', '', '');
INSERT INTO joor.destination_secrets VALUES ('pim', 'url', '\xe039fe026ba30cb807a6be5882a4ef080da5a7932839e6243f1be51d60eb42c7b38b51d679cbb79e2245c44f139100618ffa', '2027-01-04 17:06:47.138979+00');
INSERT INTO joor.destination_secrets VALUES ('pim', 'signing_secret', '\xb2d11a301cf63554127715c0f01ea60081649553510a5f9a0f1d9ca2cb9de914e5995140035399cf731008bf7784b90cbb3ced960eaa87600a0bd0fe42b0681503dae09f4c0645fa3df9277b61d9', '2027-01-04 17:06:47.205143+00');
INSERT INTO joor.destinations OVERRIDING SYSTEM VALUE VALUES (1, 'pim', '5c8b056d-5496-4366-b57f-3a9fba08736d', '2027-01-04 17:06:47.138979+00', 'every_change: true', 'http://127.0.0.1:39633', '{default}', false, '2027-01-04 17:06:47.207154+00', 2, 19, 0, NULL, '', '2027-01-04 17:06:50.548978+00', '2027-01-04 17:06:50.548978+00', '2027-01-04 17:06:50.531335+00', NULL, 0, 0, '', '', NULL, '1970-01-01 00:00:00+00', '1970-01-01 00:00:00+00');
INSERT INTO joor.disputes VALUES ('default', '100002', 'product', 'missing', '{"id": "100002", "name": "Como Boxy Merino Blouse", "colors": [{"hex": "#36454F", "name": "Charcoal", "skus": [{"size": "XS", "barcode": "2000000100000", "sku_identifier": "BL-00001-101-XS"}, {"size": "S", "barcode": "2000000100001", "sku_identifier": "BL-00001-101-S"}, {"size": "M", "barcode": "2000000100002", "sku_identifier": "BL-00001-101-M"}, {"size": "L", "barcode": "2000000100003", "sku_identifier": "BL-00001-101-L"}, {"size": "XL", "barcode": "2000000100004", "sku_identifier": "BL-00001-101-XL"}, {"size": "XXL", "barcode": "2000000100005", "sku_identifier": "BL-00001-101-XXL"}]}], "images": [{"url": "https://images.example/BL-00001/1.jpg?v=0", "position": 1}], "prices": [{"color": "Charcoal", "currency": "USD", "retail_value": "234.00", "wholesale_value": "97.50"}, {"color": "Charcoal", "currency": "EUR", "retail_value": "215.28", "wholesale_value": "89.70"}], "categories": ["Women", "Tops"], "version_at": "2027-01-04T17:06:40.841004+00:00", "collections": [{"id": "7001", "name": "Pre-Fall 2027"}, {"id": "6001", "name": "Runway"}], "description": "Boxy fit in merino, 225 g/m². Made in Italy. Model is 5''10\" & wears the second size.", "order_minimum": 4, "product_identifier": "BL-00001"}', NULL, '2027-01-04 17:06:40.841004+00', '2027-01-04 17:06:41.528786+00', -1153680327720132496, false, 'joorsync:reconcile/default/nxfsy6ourr', '2027-01-04 17:06:43.862316+00', '2027-01-04 17:06:43.681115+00', NULL, '');
INSERT INTO joor.failed_deliveries VALUES ('default', 'dlv-2whcn6-000003', '[{"at": "2027-01-04T17:06:42.391610332Z", "status": "expired", "http_status": 502}, {"at": "2027-01-04T17:06:42.391609651Z", "status": "failed", "http_status": 502}, {"at": "2027-01-04T17:06:42.391609541Z", "status": "failed", "http_status": 502}, {"at": "2027-01-04T17:06:42.391606536Z", "status": "failed", "http_status": 502}]', '2027-01-04 17:06:43.335396+00', '2027-01-04 17:06:43.335396+00');
INSERT INTO joor.failed_deliveries VALUES ('default', 'dlv-2whcn6-000004', '[{"at": "2027-01-04T17:06:42.391612896Z", "status": "expired", "http_status": 502}, {"at": "2027-01-04T17:06:42.391610662Z", "status": "failed", "http_status": 502}, {"at": "2027-01-04T17:06:42.391610592Z", "status": "failed", "http_status": 502}, {"at": "2027-01-04T17:06:42.391610512Z", "status": "failed", "http_status": 502}]', '2027-01-04 17:06:43.335396+00', '2027-01-04 17:06:43.335396+00');
INSERT INTO joor.failed_deliveries VALUES ('default', 'dlv-2whcn6-000005', '[{"at": "2027-01-04T17:06:42.391613206Z", "status": "expired", "http_status": 502}, {"at": "2027-01-04T17:06:42.391613136Z", "status": "failed", "http_status": 502}, {"at": "2027-01-04T17:06:42.391613066Z", "status": "failed", "http_status": 502}, {"at": "2027-01-04T17:06:42.391612996Z", "status": "failed", "http_status": 502}]', '2027-01-04 17:06:43.335396+00', '2027-01-04 17:06:43.335396+00');
INSERT INTO joor.feed_epochs VALUES (0, 0, '2027-01-04 17:06:39.810031+00', '2027-01-04 17:06:39.815293+00', NULL, '1799082394.622364 base/16384/16423', '{"other_files": "1799082393.000000", "other_tables": "16384 16423 736", "other_cluster": "7727000043256475601", "other_timeline": "00000001"}');
INSERT INTO joor.feed_origin VALUES (true);
INSERT INTO joor.history_start VALUES (true, '2027-01-04 17:06:39.820597+00');
INSERT INTO joor.ledger VALUES ('default', 'dlv-2whcn6-000001', '100001', 'product.updated', 'applied', '2027-01-04 17:06:41.531831+00', '2027-01-04 17:06:41.58287+00', '{"outcome":"applied","event":"product.updated","product_id":"100001","applied":["prices"]}', '\x7b2264656c69766572795f6964223a22646c762d327768636e362d303030303031222c226576656e74223a2270726f647563742e75706461746564222c226368616e676573223a5b22736b7573225d2c2264617461223a7b2270726f64756374223a7b226964223a22313030303031222c2276657273696f6e5f6174223a22323032372d30312d30345431373a30363a34302e3834303931325a222c226e616d65223a2253c3b872656e2043726f70706564205477696c6c20436172646967616e222c2270726f647563745f6964656e746966696572223a2243412d3030303030222c226465736372697074696f6e223a2243726f707065642066697420696e207477696c6c2c2031363020672f6dc2b22e204d61646520696e20506f72747567616c2e204d6f64656c20697320352731305c22202620776561727320746865207365636f6e642073697a652e222c226f726465725f6d696e696d756d223a322c2263617465676f72696573223a5b22576f6d656e222c224b6e697477656172225d2c22696d61676573223a5b7b2275726c223a2268747470733a2f2f696d616765732e6578616d706c652f43412d30303030302f312e6a70673f763d30222c22706f736974696f6e223a317d2c7b2275726c223a2268747470733a2f2f696d616765732e6578616d706c652f43412d30303030302f322e6a70673f763d30222c22706f736974696f6e223a327d5d2c22636f6c6f7273223a5b7b226e616d65223a22426c61636b222c22686578223a2223313131313131222c22736b7573223a5b7b22736b755f6964656e746966696572223a2243412d30303030302d3130312d5853222c2273697a65223a225853222c22626172636f6465223a2232303030303030303030303030227d2c7b22736b755f6964656e746966696572223a2243412d30303030302d3130312d53222c2273697a65223a2253222c22626172636f6465223a2232303030303030303030303031227d2c7b22736b755f6964656e746966696572223a2243412d30303030302d3130312d4d222c2273697a65223a224d222c22626172636f6465223a2232303030303030303030303032227d2c7b22736b755f6964656e746966696572223a2243412d30303030302d3130312d4c222c2273697a65223a224c222c22626172636f6465223a2232303030303030303030303033227d2c7b22736b755f6964656e746966696572223a2243412d30303030302d3130312d584c222c2273697a65223a22584c222c22626172636f6465223a2232303030303030303030303034227d2c7b22736b755f6964656e746966696572223a2243412d30303030302d3130312d58584c222c2273697a65223a2258584c222c22626172636f6465223a2232303030303030303030303035227d5d7d2c7b226e616d65223a22c389637275222c22686578223a2223463345414437222c22736b7573223a5b7b22736b755f6964656e746966696572223a2243412d30303030302d3130322d5853222c2273697a65223a225853222c22626172636f6465223a2232303030303030303030303036227d2c7b22736b755f6964656e746966696572223a2243412d30303030302d3130322d53222c2273697a65223a2253222c22626172636f6465223a2232303030303030303030303037227d2c7b22736b755f6964656e746966696572223a2243412d30303030302d3130322d4d222c2273697a65223a224d222c22626172636f6465223a2232303030303030303030303038227d2c7b22736b755f6964656e746966696572223a2243412d30303030302d3130322d4c222c2273697a65223a224c222c22626172636f6465223a2232303030303030303030303039227d2c7b22736b755f6964656e746966696572223a2243412d30303030302d3130322d584c222c2273697a65223a22584c222c22626172636f6465223a2232303030303030303030303130227d2c7b22736b755f6964656e746966696572223a2243412d30303030302d3130322d58584c222c2273697a65223a2258584c222c22626172636f6465223a2232303030303030303030303131227d5d7d5d2c22707269636573223a5b7b22636f6c6f72223a22426c61636b222c2263757272656e6379223a22555344222c2277686f6c6573616c655f76616c7565223a223131322e3530222c2272657461696c5f76616c7565223a223237302e3030227d2c7b22636f6c6f72223a22426c61636b222c2263757272656e6379223a22455552222c2277686f6c6573616c655f76616c7565223a223130332e3530222c2272657461696c5f76616c7565223a223234382e3430227d2c7b22636f6c6f72223a22c389637275222c2263757272656e6379223a22555344222c2277686f6c6573616c655f76616c7565223a223131322e3530222c2272657461696c5f76616c7565223a223237302e3030227d2c7b22636f6c6f72223a22c389637275222c2263757272656e6379223a22455552222c2277686f6c6573616c655f76616c7565223a223130332e3530222c2272657461696c5f76616c7565223a223234382e3430227d5d2c22636f6c6c656374696f6e73223a5b7b226964223a2237303030222c226e616d65223a22537072696e672f53756d6d65722032303237227d2c7b226964223a2236303030222c226e616d65223a22457373656e7469616c73227d5d7d7d7d');
INSERT INTO joor.ledger VALUES ('default', 'dlv-2whcn6-000002', '100002', 'product.updated', 'applied', '2027-01-04 17:06:41.528786+00', '2027-01-04 17:06:41.597993+00', '{"outcome":"applied","event":"product.updated","product_id":"100002","applied":["prices"]}', '\x7b2264656c69766572795f6964223a22646c762d327768636e362d303030303032222c226576656e74223a2270726f647563742e75706461746564222c226368616e676573223a5b22736b7573225d2c2264617461223a7b2270726f64756374223a7b226964223a22313030303032222c2276657273696f6e5f6174223a22323032372d30312d30345431373a30363a34302e3834313030345a222c226e616d65223a22436f6d6f20426f7879204d6572696e6f20426c6f757365222c2270726f647563745f6964656e746966696572223a22424c2d3030303031222c226465736372697074696f6e223a22426f78792066697420696e206d6572696e6f2c2032323520672f6dc2b22e204d61646520696e204974616c792e204d6f64656c20697320352731305c22202620776561727320746865207365636f6e642073697a652e222c226f726465725f6d696e696d756d223a342c2263617465676f72696573223a5b22576f6d656e222c22546f7073225d2c22696d61676573223a5b7b2275726c223a2268747470733a2f2f696d616765732e6578616d706c652f424c2d30303030312f312e6a70673f763d30222c22706f736974696f6e223a317d5d2c22636f6c6f7273223a5b7b226e616d65223a2243686172636f616c222c22686578223a2223333634353446222c22736b7573223a5b7b22736b755f6964656e746966696572223a22424c2d30303030312d3130312d5853222c2273697a65223a225853222c22626172636f6465223a2232303030303030313030303030227d2c7b22736b755f6964656e746966696572223a22424c2d30303030312d3130312d53222c2273697a65223a2253222c22626172636f6465223a2232303030303030313030303031227d2c7b22736b755f6964656e746966696572223a22424c2d30303030312d3130312d4d222c2273697a65223a224d222c22626172636f6465223a2232303030303030313030303032227d2c7b22736b755f6964656e746966696572223a22424c2d30303030312d3130312d4c222c2273697a65223a224c222c22626172636f6465223a2232303030303030313030303033227d2c7b22736b755f6964656e746966696572223a22424c2d30303030312d3130312d584c222c2273697a65223a22584c222c22626172636f6465223a2232303030303030313030303034227d2c7b22736b755f6964656e746966696572223a22424c2d30303030312d3130312d58584c222c2273697a65223a2258584c222c22626172636f6465223a2232303030303030313030303035227d5d7d5d2c22707269636573223a5b7b22636f6c6f72223a2243686172636f616c222c2263757272656e6379223a22555344222c2277686f6c6573616c655f76616c7565223a2239372e3530222c2272657461696c5f76616c7565223a223233342e3030227d2c7b22636f6c6f72223a2243686172636f616c222c2263757272656e6379223a22455552222c2277686f6c6573616c655f76616c7565223a2238392e3730222c2272657461696c5f76616c7565223a223231352e3238227d5d2c22636f6c6c656374696f6e73223a5b7b226964223a2237303031222c226e616d65223a225072652d46616c6c2032303237227d2c7b226964223a2236303031222c226e616d65223a2252756e776179227d5d7d7d7d');
INSERT INTO joor.ledger VALUES ('default', 'created', '1', 'product.created', 'applied', '2027-01-04 17:06:44.596975+00', '2027-01-04 17:06:44.62453+00', '{"outcome":"applied","event":"product.created","product_id":"1","applied":["core","colors","prices"]}', '\x7b226576656e74223a2270726f647563742e63726561746564222c226368616e676573223a5b22636f7265222c22736b7573225d2c2264617461223a7b2270726f64756374223a7b226964223a2231222c2276657273696f6e5f6174223a22323032352d30332d30315430303a30303a30325a222c226e616d65223a2241222c22707269636573223a5b31392e3939303030303030303030303030303030315d7d7d7d');
INSERT INTO joor.ledger VALUES ('default', 'deleted', '2', 'product.deleted', 'unchanged', '2027-01-04 17:06:44.745744+00', '2027-01-04 17:06:44.7736+00', '{"outcome":"unchanged","event":"product.deleted","product_id":"2","reason":"the product was not in the mirror; the delete is remembered"}', '\x7b226576656e74223a2270726f647563742e64656c65746564222c2264617461223a7b2270726f647563745f6964223a2232227d7d');
INSERT INTO joor.ledger VALUES ('default', 'failed', NULL, NULL, 'failed', '2027-01-04 17:06:44.801191+00', '2027-01-04 17:06:44.815893+00', '{"outcome":"failed","reason":"not valid JSON: invalid character ''o'' in literal null (expecting ''u'') after offset 1"}', '\x6e6f74204a534f4e');
INSERT INTO joor.ledger VALUES ('default', 'drained', '5', 'product.created', 'applied', '2027-01-04 17:06:46.074952+00', '2027-01-04 17:06:46.159989+00', '{"outcome":"applied","event":"product.created","product_id":"5","applied":["core"]}', '\x7b226576656e74223a2270726f647563742e63726561746564222c226368616e676573223a5b22636f7265225d2c2264617461223a7b2270726f64756374223a7b226964223a2235222c2276657273696f6e5f6174223a22323032352d30332d30315430303a30303a30315a222c226e616d65223a22647261696e6564227d7d7d');
INSERT INTO joor.ledger VALUES ('default', 'retried', '1', 'product.updated', 'applied', '2027-01-04 17:06:44.812192+00', '2027-01-04 17:06:46.870864+00', '{"outcome":"applied","event":"product.updated","product_id":"1","applied":["core"]}', '\x7b226576656e74223a2270726f647563742e75706461746564222c226368616e676573223a5b22636f7265225d2c2264617461223a7b2270726f64756374223a7b226964223a2231222c2276657273696f6e5f6174223a22323032352d30332d30315430303a30303a30335a222c226e616d65223a2272657472696564227d7d7d');
INSERT INTO joor.mirror_migrations VALUES (1, 0, true, '2027-01-04 17:06:39.742034');
INSERT INTO joor.mirror_migrations VALUES (2, 1, true, '2027-01-04 17:06:39.752743');
INSERT INTO joor.mirror_migrations VALUES (3, 2, true, '2027-01-04 17:06:39.76398');
INSERT INTO joor.mirror_migrations VALUES (4, 3, true, '2027-01-04 17:06:39.772945');
INSERT INTO joor.mirror_migrations VALUES (5, 4, true, '2027-01-04 17:06:39.78144');
INSERT INTO joor.mirror_migrations VALUES (6, 5, true, '2027-01-04 17:06:39.786438');
INSERT INTO joor.mirror_migrations VALUES (7, 6, true, '2027-01-04 17:06:39.804613');
INSERT INTO joor.mirror_migrations VALUES (8, 7, true, '2027-01-04 17:06:39.810031');
INSERT INTO joor.mirror_migrations VALUES (9, 8, true, '2027-01-04 17:06:39.816369');
INSERT INTO joor.mirror_migrations VALUES (10, 9, true, '2027-01-04 17:06:39.818524');
INSERT INTO joor.mirror_migrations VALUES (11, 10, true, '2027-01-04 17:06:39.840366');
INSERT INTO joor.past_values VALUES (2, 3, 'default', '100001', '[{"color": "Black", "currency": "USD", "retail_value": "264.00", "wholesale_value": "110.00"}, {"color": "Black", "currency": "EUR", "retail_value": "242.88", "wholesale_value": "101.20"}, {"color": "Écru", "currency": "USD", "retail_value": "264.00", "wholesale_value": "110.00"}, {"color": "Écru", "currency": "EUR", "retail_value": "242.88", "wholesale_value": "101.20"}]');
INSERT INTO joor.past_values VALUES (2, 3, 'default', '100002', '[{"color": "Charcoal", "currency": "USD", "retail_value": "228.00", "wholesale_value": "95.00"}, {"color": "Charcoal", "currency": "EUR", "retail_value": "209.76", "wholesale_value": "87.40"}]');
INSERT INTO joor.past_values VALUES (2, 0, 'default', '100003', '{"name": "Juniper Oversized Twill Trouser", "categories": ["Women", "Bottoms"], "description": "Oversized fit in twill, 291 g/m². Made in Italy. Model is 5''10\" & wears the second size.", "order_minimum": 8, "product_identifier": "TR-00002"}');
INSERT INTO joor.past_values VALUES (3, 0, 'default', '100001', '{"name": "Søren Cropped Twill Cardigan", "categories": ["Women", "Knitwear"], "description": "Cropped fit in twill, 160 g/m². Made in Portugal. Model is 5''10\" & wears the second size.", "order_minimum": 2, "product_identifier": "CA-00000"}');
INSERT INTO joor.past_values VALUES (3, 1, 'default', '100001', '[{"url": "https://images.example/CA-00000/1.jpg?v=0", "position": 1}, {"url": "https://images.example/CA-00000/2.jpg?v=0", "position": 2}]');
INSERT INTO joor.past_values VALUES (3, 2, 'default', '100001', '[{"hex": "#111111", "name": "Black", "skus": [{"size": "XS", "barcode": "2000000000000", "sku_identifier": "CA-00000-101-XS"}, {"size": "S", "barcode": "2000000000001", "sku_identifier": "CA-00000-101-S"}, {"size": "M", "barcode": "2000000000002", "sku_identifier": "CA-00000-101-M"}, {"size": "L", "barcode": "2000000000003", "sku_identifier": "CA-00000-101-L"}, {"size": "XL", "barcode": "2000000000004", "sku_identifier": "CA-00000-101-XL"}, {"size": "XXL", "barcode": "2000000000005", "sku_identifier": "CA-00000-101-XXL"}]}, {"hex": "#F3EAD7", "name": "Écru", "skus": [{"size": "XS", "barcode": "2000000000006", "sku_identifier": "CA-00000-102-XS"}, {"size": "S", "barcode": "2000000000007", "sku_identifier": "CA-00000-102-S"}, {"size": "M", "barcode": "2000000000008", "sku_identifier": "CA-00000-102-M"}, {"size": "L", "barcode": "2000000000009", "sku_identifier": "CA-00000-102-L"}, {"size": "XL", "barcode": "2000000000010", "sku_identifier": "CA-00000-102-XL"}, {"size": "XXL", "barcode": "2000000000011", "sku_identifier": "CA-00000-102-XXL"}]}]');
INSERT INTO joor.past_values VALUES (3, 3, 'default', '100001', '[{"color": "Black", "currency": "USD", "retail_value": "270.00", "wholesale_value": "112.50"}, {"color": "Black", "currency": "EUR", "retail_value": "248.40", "wholesale_value": "103.50"}, {"color": "Écru", "currency": "USD", "retail_value": "270.00", "wholesale_value": "112.50"}, {"color": "Écru", "currency": "EUR", "retail_value": "248.40", "wholesale_value": "103.50"}]');
INSERT INTO joor.past_values VALUES (3, 4, 'default', '100001', '[{"id": "7000", "name": "Spring/Summer 2027"}, {"id": "6000", "name": "Essentials"}]');
INSERT INTO joor.past_values VALUES (2, 0, 'default', '1', '{"name": "A"}');
INSERT INTO joor.product_state VALUES ('default', '100002', true, 31, '2027-01-04 17:06:40.841004+00', NULL, '{"parts":[{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":11083590259313934756,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":7950040668973771802,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:06:40.841004Z","arrived_at":"2027-01-04T17:06:41.528786Z","hash":12139529678629568084,"source":"dlv-2whcn6-000002","named_at":"2027-01-04T17:06:41.528786Z"},{"version_at":"2027-01-04T17:06:40.841004Z","arrived_at":"2027-01-04T17:06:41.528786Z","hash":9908982238527522194,"source":"dlv-2whcn6-000002","named_at":"2027-01-04T17:06:41.528786Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":14337933172591898839,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"}],"version_at":"2027-01-04T17:06:40.841004Z","alive_at":"2027-01-04T17:06:40.841004Z"}', '{"name": "Como Boxy Merino Blouse", "categories": ["Women", "Tops"], "description": "Boxy fit in merino, 225 g/m². Made in Italy. Model is 5''10\" & wears the second size.", "order_minimum": 4, "product_identifier": "BL-00001"}', '[{"url": "https://images.example/BL-00001/1.jpg?v=0", "position": 1}]', '[{"hex": "#36454F", "name": "Charcoal", "skus": [{"size": "XS", "barcode": "2000000100000", "sku_identifier": "BL-00001-101-XS"}, {"size": "S", "barcode": "2000000100001", "sku_identifier": "BL-00001-101-S"}, {"size": "M", "barcode": "2000000100002", "sku_identifier": "BL-00001-101-M"}, {"size": "L", "barcode": "2000000100003", "sku_identifier": "BL-00001-101-L"}, {"size": "XL", "barcode": "2000000100004", "sku_identifier": "BL-00001-101-XL"}, {"size": "XXL", "barcode": "2000000100005", "sku_identifier": "BL-00001-101-XXL"}]}]', '[{"color": "Charcoal", "currency": "USD", "retail_value": "234.00", "wholesale_value": "97.50"}, {"color": "Charcoal", "currency": "EUR", "retail_value": "215.28", "wholesale_value": "89.70"}]', '[{"id": "7001", "name": "Pre-Fall 2027"}, {"id": "6001", "name": "Runway"}]', 2);
INSERT INTO joor.product_state VALUES ('default', '100003', true, 31, '2027-01-04 17:06:42.391136+00', NULL, '{"parts":[{"version_at":"2027-01-04T17:06:42.391136Z","arrived_at":"2027-01-04T17:06:43.409332Z","hash":4354109395141560528,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:43.409332Z"},{"version_at":"2027-01-04T17:06:42.391136Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":7046870577931556637,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:06:42.391136Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":10231054454016937637,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:06:42.391136Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":6596532336149254995,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:06:42.391136Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":611936700907266288,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"}],"version_at":"2027-01-04T17:06:42.391136Z","alive_at":"2027-01-04T17:06:42.391136Z","version_from_export":true}', '{"name": "Juniper Slim Twill Trouser", "categories": ["Women", "Bottoms"], "description": "Slim fit in twill, 292 g/m². Made in Italy. Model is 5''10\" & wears the second size.", "order_minimum": 2, "product_identifier": "TR-00002"}', '[{"url": "https://images.example/TR-00002/1.jpg?v=0", "position": 1}, {"url": "https://images.example/TR-00002/2.jpg?v=0", "position": 2}, {"url": "https://images.example/TR-00002/3.jpg?v=0", "position": 3}]', '[{"hex": "#F3EAD7", "name": "Écru", "skus": [{"size": "24", "barcode": "2000000200000", "sku_identifier": "TR-00002-101-24"}, {"size": "26", "barcode": "2000000200001", "sku_identifier": "TR-00002-101-26"}, {"size": "28", "barcode": "2000000200002", "sku_identifier": "TR-00002-101-28"}, {"size": "30", "barcode": "2000000200003", "sku_identifier": "TR-00002-101-30"}, {"size": "32", "barcode": "2000000200004", "sku_identifier": "TR-00002-101-32"}, {"size": "34", "barcode": "2000000200005", "sku_identifier": "TR-00002-101-34"}]}, {"hex": "#1B2A49", "name": "Navy", "skus": [{"size": "24", "barcode": "2000000200006", "sku_identifier": "TR-00002-102-24"}, {"size": "26", "barcode": "2000000200007", "sku_identifier": "TR-00002-102-26"}, {"size": "28", "barcode": "2000000200008", "sku_identifier": "TR-00002-102-28"}, {"size": "30", "barcode": "2000000200009", "sku_identifier": "TR-00002-102-30"}, {"size": "32", "barcode": "2000000200010", "sku_identifier": "TR-00002-102-32"}, {"size": "34", "barcode": "2000000200011", "sku_identifier": "TR-00002-102-34"}]}, {"hex": "#6B6B3A", "name": "Olive", "skus": [{"size": "24", "barcode": "2000000200012", "sku_identifier": "TR-00002-103-24"}, {"size": "26", "barcode": "2000000200013", "sku_identifier": "TR-00002-103-26"}, {"size": "28", "barcode": "2000000200014", "sku_identifier": "TR-00002-103-28"}, {"size": "30", "barcode": "2000000200015", "sku_identifier": "TR-00002-103-30"}, {"size": "32", "barcode": "2000000200016", "sku_identifier": "TR-00002-103-32"}, {"size": "34", "barcode": "2000000200017", "sku_identifier": "TR-00002-103-34"}]}]', '[{"color": "Écru", "currency": "USD", "retail_value": "242.40", "wholesale_value": "101.00"}, {"color": "Écru", "currency": "EUR", "retail_value": "223.00", "wholesale_value": "92.92"}, {"color": "Navy", "currency": "USD", "retail_value": "242.40", "wholesale_value": "101.00"}, {"color": "Navy", "currency": "EUR", "retail_value": "223.00", "wholesale_value": "92.92"}, {"color": "Olive", "currency": "USD", "retail_value": "242.40", "wholesale_value": "101.00"}, {"color": "Olive", "currency": "EUR", "retail_value": "223.00", "wholesale_value": "92.92"}]', '[{"id": "7003", "name": "Resort 2027"}, {"id": "6003", "name": "Carry-over"}]', 2);
INSERT INTO joor.product_state VALUES ('default', '100001', false, 0, '2027-01-04 17:06:40.840912+00', NULL, '{"parts":[{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":8402325503201733877,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":11937363159870571368,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:06:40.840912Z","arrived_at":"2027-01-04T17:06:41.531831Z","hash":324087111509270819,"source":"dlv-2whcn6-000001","named_at":"2027-01-04T17:06:41.531831Z"},{"version_at":"2027-01-04T17:06:40.840912Z","arrived_at":"2027-01-04T17:06:41.531831Z","hash":865417101593740881,"source":"dlv-2whcn6-000001","named_at":"2027-01-04T17:06:41.531831Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":16703043078609579308,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"}],"version_at":"2027-01-04T17:06:40.840912Z","alive_at":"2027-01-04T17:06:40.840912Z","deleted_at":"2027-01-04T17:06:43.862316Z","deleted_by":"joorsync:accept/default/pmm7tahttr","delete_accepted":true}', '{"name": "Søren Cropped Twill Cardigan", "categories": ["Women", "Knitwear"], "description": "Cropped fit in twill, 160 g/m². Made in Portugal. Model is 5''10\" & wears the second size.", "order_minimum": 2, "product_identifier": "CA-00000"}', '[{"url": "https://images.example/CA-00000/1.jpg?v=0", "position": 1}, {"url": "https://images.example/CA-00000/2.jpg?v=0", "position": 2}]', '[{"hex": "#111111", "name": "Black", "skus": [{"size": "XS", "barcode": "2000000000000", "sku_identifier": "CA-00000-101-XS"}, {"size": "S", "barcode": "2000000000001", "sku_identifier": "CA-00000-101-S"}, {"size": "M", "barcode": "2000000000002", "sku_identifier": "CA-00000-101-M"}, {"size": "L", "barcode": "2000000000003", "sku_identifier": "CA-00000-101-L"}, {"size": "XL", "barcode": "2000000000004", "sku_identifier": "CA-00000-101-XL"}, {"size": "XXL", "barcode": "2000000000005", "sku_identifier": "CA-00000-101-XXL"}]}, {"hex": "#F3EAD7", "name": "Écru", "skus": [{"size": "XS", "barcode": "2000000000006", "sku_identifier": "CA-00000-102-XS"}, {"size": "S", "barcode": "2000000000007", "sku_identifier": "CA-00000-102-S"}, {"size": "M", "barcode": "2000000000008", "sku_identifier": "CA-00000-102-M"}, {"size": "L", "barcode": "2000000000009", "sku_identifier": "CA-00000-102-L"}, {"size": "XL", "barcode": "2000000000010", "sku_identifier": "CA-00000-102-XL"}, {"size": "XXL", "barcode": "2000000000011", "sku_identifier": "CA-00000-102-XXL"}]}]', '[{"color": "Black", "currency": "USD", "retail_value": "270.00", "wholesale_value": "112.50"}, {"color": "Black", "currency": "EUR", "retail_value": "248.40", "wholesale_value": "103.50"}, {"color": "Écru", "currency": "USD", "retail_value": "270.00", "wholesale_value": "112.50"}, {"color": "Écru", "currency": "EUR", "retail_value": "248.40", "wholesale_value": "103.50"}]', '[{"id": "7000", "name": "Spring/Summer 2027"}, {"id": "6000", "name": "Essentials"}]', 3);
INSERT INTO joor.product_state VALUES ('default', '100004', true, 31, '2027-01-04 17:05:48.989106+00', NULL, '{"parts":[{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":9582914270203903945,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":11909367341189284026,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":64839094611500069,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":16338632951690673767,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":9748513407600591303,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"}],"version_at":"2027-01-04T17:05:48.989106Z","alive_at":"2027-01-04T17:06:40.489004Z","version_from_export":true}', '{"name": "Isla Slim Twill Slip Dress", "categories": ["Women", "Dresses"], "description": "Slim fit in twill, 262 g/m². Made in Japan. Model is 5''10\" & wears the second size.", "order_minimum": 6, "product_identifier": "SL-00003"}', '[{"url": "https://images.example/SL-00003/1.jpg?v=0", "position": 1}]', '[{"hex": "#5C1A2B", "name": "Bordeaux", "skus": [{"size": "0", "barcode": "2000000300000", "sku_identifier": "SL-00003-101-0"}, {"size": "2", "barcode": "2000000300001", "sku_identifier": "SL-00003-101-2"}, {"size": "4", "barcode": "2000000300002", "sku_identifier": "SL-00003-101-4"}, {"size": "6", "barcode": "2000000300003", "sku_identifier": "SL-00003-101-6"}, {"size": "8", "barcode": "2000000300004", "sku_identifier": "SL-00003-101-8"}, {"size": "10", "barcode": "2000000300005", "sku_identifier": "SL-00003-101-10"}]}]', '[{"color": "Bordeaux", "currency": "USD", "retail_value": "340.80", "wholesale_value": "142.00"}, {"color": "Bordeaux", "currency": "EUR", "retail_value": "313.53", "wholesale_value": "130.64"}]', '[{"id": "7002", "name": "Autumn/Winter 2027"}, {"id": "6002", "name": "Best Sellers"}]', 1);
INSERT INTO joor.product_state VALUES ('default', '100005', true, 31, '2027-01-04 17:05:48.989106+00', NULL, '{"parts":[{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":15221015584690130887,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":10797669962482073825,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":13663014850884013559,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":16417233658784462901,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":611936700907266288,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"}],"version_at":"2027-01-04T17:05:48.989106Z","alive_at":"2027-01-04T17:06:40.489004Z","version_from_export":true}', '{"name": "Amélie Boxy Corduroy Blazer", "categories": ["Women", "Tailoring"], "description": "Boxy fit in corduroy, 159 g/m². Made in Japan. Model is 5''10\" & wears the second size.", "order_minimum": 8, "product_identifier": "BL-00004"}', '[{"url": "https://images.example/BL-00004/1.jpg?v=0", "position": 1}, {"url": "https://images.example/BL-00004/2.jpg?v=0", "position": 2}, {"url": "https://images.example/BL-00004/3.jpg?v=0", "position": 3}]', '[{"hex": "#6B6B3A", "name": "Olive", "skus": [{"size": "0", "barcode": "2000000400000", "sku_identifier": "BL-00004-101-0"}, {"size": "2", "barcode": "2000000400001", "sku_identifier": "BL-00004-101-2"}, {"size": "4", "barcode": "2000000400002", "sku_identifier": "BL-00004-101-4"}, {"size": "6", "barcode": "2000000400003", "sku_identifier": "BL-00004-101-6"}, {"size": "8", "barcode": "2000000400004", "sku_identifier": "BL-00004-101-8"}, {"size": "10", "barcode": "2000000400005", "sku_identifier": "BL-00004-101-10"}]}, {"hex": "#C19A6B", "name": "Camel", "skus": [{"size": "0", "barcode": "2000000400006", "sku_identifier": "BL-00004-102-0"}, {"size": "2", "barcode": "2000000400007", "sku_identifier": "BL-00004-102-2"}, {"size": "4", "barcode": "2000000400008", "sku_identifier": "BL-00004-102-4"}, {"size": "6", "barcode": "2000000400009", "sku_identifier": "BL-00004-102-6"}, {"size": "8", "barcode": "2000000400010", "sku_identifier": "BL-00004-102-8"}, {"size": "10", "barcode": "2000000400011", "sku_identifier": "BL-00004-102-10"}]}, {"hex": "#5C1A2B", "name": "Bordeaux", "skus": [{"size": "0", "barcode": "2000000400012", "sku_identifier": "BL-00004-103-0"}, {"size": "2", "barcode": "2000000400013", "sku_identifier": "BL-00004-103-2"}, {"size": "4", "barcode": "2000000400014", "sku_identifier": "BL-00004-103-4"}, {"size": "6", "barcode": "2000000400015", "sku_identifier": "BL-00004-103-6"}, {"size": "8", "barcode": "2000000400016", "sku_identifier": "BL-00004-103-8"}, {"size": "10", "barcode": "2000000400017", "sku_identifier": "BL-00004-103-10"}]}]', '[{"color": "Olive", "currency": "USD", "retail_value": "549.60", "wholesale_value": "229.00"}, {"color": "Olive", "currency": "EUR", "retail_value": "505.63", "wholesale_value": "210.68"}, {"color": "Camel", "currency": "USD", "retail_value": "549.60", "wholesale_value": "229.00"}, {"color": "Camel", "currency": "EUR", "retail_value": "505.63", "wholesale_value": "210.68"}, {"color": "Bordeaux", "currency": "USD", "retail_value": "549.60", "wholesale_value": "229.00"}, {"color": "Bordeaux", "currency": "EUR", "retail_value": "505.63", "wholesale_value": "210.68"}]', '[{"id": "7003", "name": "Resort 2027"}, {"id": "6003", "name": "Carry-over"}]', 1);
INSERT INTO joor.product_state VALUES ('default', '100006', true, 31, '2027-01-04 17:05:48.989106+00', NULL, '{"parts":[{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":3714689316490876644,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":11607977973203479874,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":13719173524120940262,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":442802158122738474,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":9748513407600591303,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"}],"version_at":"2027-01-04T17:05:48.989106Z","alive_at":"2027-01-04T17:06:40.489004Z","version_from_export":true}', '{"name": "Odessa Relaxed Crêpe Blouse", "categories": ["Women", "Tops"], "description": "Relaxed fit in crêpe, 318 g/m². Made in Portugal. Model is 5''10\" & wears the second size.", "order_minimum": 6, "product_identifier": "BL-00005"}', '[{"url": "https://images.example/BL-00005/1.jpg?v=0", "position": 1}, {"url": "https://images.example/BL-00005/2.jpg?v=0", "position": 2}, {"url": "https://images.example/BL-00005/3.jpg?v=0", "position": 3}]', '[{"hex": "#111111", "name": "Black", "skus": [{"size": "XS", "barcode": "2000000500000", "sku_identifier": "BL-00005-101-XS"}, {"size": "S", "barcode": "2000000500001", "sku_identifier": "BL-00005-101-S"}, {"size": "M", "barcode": "2000000500002", "sku_identifier": "BL-00005-101-M"}, {"size": "L", "barcode": "2000000500003", "sku_identifier": "BL-00005-101-L"}, {"size": "XL", "barcode": "2000000500004", "sku_identifier": "BL-00005-101-XL"}, {"size": "XXL", "barcode": "2000000500005", "sku_identifier": "BL-00005-101-XXL"}]}, {"hex": "#F3EAD7", "name": "Écru", "skus": [{"size": "XS", "barcode": "2000000500006", "sku_identifier": "BL-00005-102-XS"}, {"size": "S", "barcode": "2000000500007", "sku_identifier": "BL-00005-102-S"}, {"size": "M", "barcode": "2000000500008", "sku_identifier": "BL-00005-102-M"}, {"size": "L", "barcode": "2000000500009", "sku_identifier": "BL-00005-102-L"}, {"size": "XL", "barcode": "2000000500010", "sku_identifier": "BL-00005-102-XL"}, {"size": "XXL", "barcode": "2000000500011", "sku_identifier": "BL-00005-102-XXL"}]}, {"hex": "#1B2A49", "name": "Navy", "skus": [{"size": "XS", "barcode": "2000000500012", "sku_identifier": "BL-00005-103-XS"}, {"size": "S", "barcode": "2000000500013", "sku_identifier": "BL-00005-103-S"}, {"size": "M", "barcode": "2000000500014", "sku_identifier": "BL-00005-103-M"}, {"size": "L", "barcode": "2000000500015", "sku_identifier": "BL-00005-103-L"}, {"size": "XL", "barcode": "2000000500016", "sku_identifier": "BL-00005-103-XL"}, {"size": "XXL", "barcode": "2000000500017", "sku_identifier": "BL-00005-103-XXL"}]}]', '[{"color": "Black", "currency": "USD", "retail_value": "259.20", "wholesale_value": "108.00"}, {"color": "Black", "currency": "EUR", "retail_value": "238.46", "wholesale_value": "99.36"}, {"color": "Écru", "currency": "USD", "retail_value": "259.20", "wholesale_value": "108.00"}, {"color": "Écru", "currency": "EUR", "retail_value": "238.46", "wholesale_value": "99.36"}, {"color": "Navy", "currency": "USD", "retail_value": "259.20", "wholesale_value": "108.00"}, {"color": "Navy", "currency": "EUR", "retail_value": "238.46", "wholesale_value": "99.36"}]', '[{"id": "7002", "name": "Autumn/Winter 2027"}, {"id": "6002", "name": "Best Sellers"}]', 1);
INSERT INTO joor.product_state VALUES ('default', '100007', true, 31, '2027-01-04 17:05:48.989106+00', NULL, '{"parts":[{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":2883563306618632313,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":11924558603467359273,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":8790992137946974590,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":9441090420531463565,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":16703043078609579308,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"}],"version_at":"2027-01-04T17:05:48.989106Z","alive_at":"2027-01-04T17:06:40.489004Z","version_from_export":true}', '{"name": "Marlow Cropped Twill Blouse", "categories": ["Women", "Tops"], "description": "Cropped fit in twill, 280 g/m². Made in Italy. Model is 5''10\" & wears the second size.", "order_minimum": 2, "product_identifier": "BL-00006"}', '[{"url": "https://images.example/BL-00006/1.jpg?v=0", "position": 1}, {"url": "https://images.example/BL-00006/2.jpg?v=0", "position": 2}, {"url": "https://images.example/BL-00006/3.jpg?v=0", "position": 3}]', '[{"hex": "#8A8A8A", "name": "Salt & Pepper", "skus": [{"size": "XS", "barcode": "2000000600000", "sku_identifier": "BL-00006-101-XS"}, {"size": "S", "barcode": "2000000600001", "sku_identifier": "BL-00006-101-S"}, {"size": "M", "barcode": "2000000600002", "sku_identifier": "BL-00006-101-M"}, {"size": "L", "barcode": "2000000600003", "sku_identifier": "BL-00006-101-L"}, {"size": "XL", "barcode": "2000000600004", "sku_identifier": "BL-00006-101-XL"}, {"size": "XXL", "barcode": "2000000600005", "sku_identifier": "BL-00006-101-XXL"}]}, {"hex": "#111111", "name": "Black", "skus": [{"size": "XS", "barcode": "2000000600006", "sku_identifier": "BL-00006-102-XS"}, {"size": "S", "barcode": "2000000600007", "sku_identifier": "BL-00006-102-S"}, {"size": "M", "barcode": "2000000600008", "sku_identifier": "BL-00006-102-M"}, {"size": "L", "barcode": "2000000600009", "sku_identifier": "BL-00006-102-L"}, {"size": "XL", "barcode": "2000000600010", "sku_identifier": "BL-00006-102-XL"}, {"size": "XXL", "barcode": "2000000600011", "sku_identifier": "BL-00006-102-XXL"}]}, {"hex": "#F3EAD7", "name": "Écru", "skus": [{"size": "XS", "barcode": "2000000600012", "sku_identifier": "BL-00006-103-XS"}, {"size": "S", "barcode": "2000000600013", "sku_identifier": "BL-00006-103-S"}, {"size": "M", "barcode": "2000000600014", "sku_identifier": "BL-00006-103-M"}, {"size": "L", "barcode": "2000000600015", "sku_identifier": "BL-00006-103-L"}, {"size": "XL", "barcode": "2000000600016", "sku_identifier": "BL-00006-103-XL"}, {"size": "XXL", "barcode": "2000000600017", "sku_identifier": "BL-00006-103-XXL"}]}]', '[{"color": "Salt & Pepper", "currency": "USD", "retail_value": "168.00", "wholesale_value": "70.00"}, {"color": "Salt & Pepper", "currency": "EUR", "retail_value": "154.56", "wholesale_value": "64.40"}, {"color": "Black", "currency": "USD", "retail_value": "168.00", "wholesale_value": "70.00"}, {"color": "Black", "currency": "EUR", "retail_value": "154.56", "wholesale_value": "64.40"}, {"color": "Écru", "currency": "USD", "retail_value": "168.00", "wholesale_value": "70.00"}, {"color": "Écru", "currency": "EUR", "retail_value": "154.56", "wholesale_value": "64.40"}]', '[{"id": "7000", "name": "Spring/Summer 2027"}, {"id": "6000", "name": "Essentials"}]', 1);
INSERT INTO joor.product_state VALUES ('default', '100008', true, 31, '2027-01-04 17:05:48.989106+00', NULL, '{"parts":[{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":1549281212708535508,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":676442292647454619,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":3317352438719573425,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":3818510599585417853,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":9748513407600591303,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"}],"version_at":"2027-01-04T17:05:48.989106Z","alive_at":"2027-01-04T17:06:40.489004Z","version_from_export":true}', '{"name": "Harbour Cropped Merino Blazer", "categories": ["Women", "Tailoring"], "description": "Cropped fit in merino, 254 g/m². Made in Peru. Model is 5''10\" & wears the second size.", "order_minimum": 6, "product_identifier": "BL-00007"}', '[{"url": "https://images.example/BL-00007/1.jpg?v=0", "position": 1}, {"url": "https://images.example/BL-00007/2.jpg?v=0", "position": 2}]', '[{"hex": "#36454F", "name": "Charcoal", "skus": [{"size": "0", "barcode": "2000000700000", "sku_identifier": "BL-00007-101-0"}, {"size": "2", "barcode": "2000000700001", "sku_identifier": "BL-00007-101-2"}, {"size": "4", "barcode": "2000000700002", "sku_identifier": "BL-00007-101-4"}, {"size": "6", "barcode": "2000000700003", "sku_identifier": "BL-00007-101-6"}, {"size": "8", "barcode": "2000000700004", "sku_identifier": "BL-00007-101-8"}, {"size": "10", "barcode": "2000000700005", "sku_identifier": "BL-00007-101-10"}]}, {"hex": "#E8C4C4", "name": "Blush", "skus": [{"size": "0", "barcode": "2000000700006", "sku_identifier": "BL-00007-102-0"}, {"size": "2", "barcode": "2000000700007", "sku_identifier": "BL-00007-102-2"}, {"size": "4", "barcode": "2000000700008", "sku_identifier": "BL-00007-102-4"}, {"size": "6", "barcode": "2000000700009", "sku_identifier": "BL-00007-102-6"}, {"size": "8", "barcode": "2000000700010", "sku_identifier": "BL-00007-102-8"}, {"size": "10", "barcode": "2000000700011", "sku_identifier": "BL-00007-102-10"}]}]', '[{"color": "Charcoal", "currency": "USD", "retail_value": "489.60", "wholesale_value": "204.00"}, {"color": "Charcoal", "currency": "EUR", "retail_value": "450.43", "wholesale_value": "187.68"}, {"color": "Blush", "currency": "USD", "retail_value": "489.60", "wholesale_value": "204.00"}, {"color": "Blush", "currency": "EUR", "retail_value": "450.43", "wholesale_value": "187.68"}]', '[{"id": "7002", "name": "Autumn/Winter 2027"}, {"id": "6002", "name": "Best Sellers"}]', 1);
INSERT INTO joor.product_state VALUES ('default', '100009', true, 31, '2027-01-04 17:05:48.989106+00', NULL, '{"parts":[{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":9387871535313026883,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":15988228711681108848,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":11955712559857751250,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":15043499869644000161,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":611936700907266288,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"}],"version_at":"2027-01-04T17:05:48.989106Z","alive_at":"2027-01-04T17:06:40.489004Z","version_from_export":true}', '{"name": "Isla Tailored Merino Crewneck", "categories": ["Women", "Knitwear"], "description": "Tailored fit in merino, 211 g/m². Made in Italy. Model is 5''10\" & wears the second size.", "order_minimum": 8, "product_identifier": "CR-00008"}', '[{"url": "https://images.example/CR-00008/1.jpg?v=0", "position": 1}]', '[{"hex": "#6B6B3A", "name": "Olive", "skus": [{"size": "XS", "barcode": "2000000800000", "sku_identifier": "CR-00008-101-XS"}, {"size": "S", "barcode": "2000000800001", "sku_identifier": "CR-00008-101-S"}, {"size": "M", "barcode": "2000000800002", "sku_identifier": "CR-00008-101-M"}, {"size": "L", "barcode": "2000000800003", "sku_identifier": "CR-00008-101-L"}, {"size": "XL", "barcode": "2000000800004", "sku_identifier": "CR-00008-101-XL"}, {"size": "XXL", "barcode": "2000000800005", "sku_identifier": "CR-00008-101-XXL"}]}]', '[{"color": "Olive", "currency": "USD", "retail_value": "254.40", "wholesale_value": "106.00"}, {"color": "Olive", "currency": "EUR", "retail_value": "234.04", "wholesale_value": "97.52"}]', '[{"id": "7003", "name": "Resort 2027"}, {"id": "6003", "name": "Carry-over"}]', 1);
INSERT INTO joor.product_state VALUES ('default', '100010', true, 31, '2027-01-04 17:05:48.989106+00', NULL, '{"parts":[{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":8516559525781878661,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":11839403592538279560,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":8310079722265518337,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":9858918902536911624,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":14337933172591898839,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"}],"version_at":"2027-01-04T17:05:48.989106Z","alive_at":"2027-01-04T17:06:40.489004Z","version_from_export":true}', '{"name": "Como Oversized Silk Wrap Dress", "categories": ["Women", "Dresses"], "description": "Oversized fit in silk, 289 g/m². Made in Scotland. Model is 5''10\" & wears the second size.", "order_minimum": 4, "product_identifier": "WR-00009"}', '[{"url": "https://images.example/WR-00009/1.jpg?v=0", "position": 1}, {"url": "https://images.example/WR-00009/2.jpg?v=0", "position": 2}]', '[{"hex": "#F3EAD7", "name": "Écru", "skus": [{"size": "0", "barcode": "2000000900000", "sku_identifier": "WR-00009-101-0"}, {"size": "2", "barcode": "2000000900001", "sku_identifier": "WR-00009-101-2"}, {"size": "4", "barcode": "2000000900002", "sku_identifier": "WR-00009-101-4"}, {"size": "6", "barcode": "2000000900003", "sku_identifier": "WR-00009-101-6"}, {"size": "8", "barcode": "2000000900004", "sku_identifier": "WR-00009-101-8"}, {"size": "10", "barcode": "2000000900005", "sku_identifier": "WR-00009-101-10"}]}, {"hex": "#1B2A49", "name": "Navy", "skus": [{"size": "0", "barcode": "2000000900006", "sku_identifier": "WR-00009-102-0"}, {"size": "2", "barcode": "2000000900007", "sku_identifier": "WR-00009-102-2"}, {"size": "4", "barcode": "2000000900008", "sku_identifier": "WR-00009-102-4"}, {"size": "6", "barcode": "2000000900009", "sku_identifier": "WR-00009-102-6"}, {"size": "8", "barcode": "2000000900010", "sku_identifier": "WR-00009-102-8"}, {"size": "10", "barcode": "2000000900011", "sku_identifier": "WR-00009-102-10"}]}]', '[{"color": "Écru", "currency": "USD", "retail_value": "357.60", "wholesale_value": "149.00"}, {"color": "Écru", "currency": "EUR", "retail_value": "328.99", "wholesale_value": "137.08"}, {"color": "Navy", "currency": "USD", "retail_value": "357.60", "wholesale_value": "149.00"}, {"color": "Navy", "currency": "EUR", "retail_value": "328.99", "wholesale_value": "137.08"}]', '[{"id": "7001", "name": "Pre-Fall 2027"}, {"id": "6001", "name": "Runway"}]', 1);
INSERT INTO joor.product_state VALUES ('default', '100011', true, 31, '2027-01-04 17:05:48.989106+00', NULL, '{"parts":[{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":18163282519173426792,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":7360010573033724578,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":13309013558259268549,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":12950907860470629033,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":9748513407600591303,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"}],"version_at":"2027-01-04T17:05:48.989106Z","alive_at":"2027-01-04T17:06:40.489004Z","version_from_export":true}', '{"name": "Amélie Relaxed Twill Midi Skirt", "categories": ["Women", "Bottoms"], "description": "Relaxed fit in twill, 222 g/m². Made in Portugal. Model is 5''10\" & wears the second size.", "order_minimum": 6, "product_identifier": "MI-00010"}', '[{"url": "https://images.example/MI-00010/1.jpg?v=0", "position": 1}]', '[{"hex": "#6B6B3A", "name": "Olive", "skus": [{"size": "0", "barcode": "2000001000000", "sku_identifier": "MI-00010-101-0"}, {"size": "2", "barcode": "2000001000001", "sku_identifier": "MI-00010-101-2"}, {"size": "4", "barcode": "2000001000002", "sku_identifier": "MI-00010-101-4"}, {"size": "6", "barcode": "2000001000003", "sku_identifier": "MI-00010-101-6"}, {"size": "8", "barcode": "2000001000004", "sku_identifier": "MI-00010-101-8"}, {"size": "10", "barcode": "2000001000005", "sku_identifier": "MI-00010-101-10"}]}]', '[{"color": "Olive", "currency": "USD", "retail_value": "244.80", "wholesale_value": "102.00"}, {"color": "Olive", "currency": "EUR", "retail_value": "225.21", "wholesale_value": "93.84"}]', '[{"id": "7002", "name": "Autumn/Winter 2027"}, {"id": "6002", "name": "Best Sellers"}]', 1);
INSERT INTO joor.product_state VALUES ('default', '100012', true, 31, '2027-01-04 17:05:48.989106+00', NULL, '{"parts":[{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":9148012853118855076,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":10794960466530839467,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":10681359066720547931,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":9304909555015794613,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"},{"version_at":"2027-01-04T17:05:48.989106Z","arrived_at":"2027-01-04T17:06:40.489004Z","hash":9748513407600591303,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-04T17:06:40.489004Z"}],"version_at":"2027-01-04T17:05:48.989106Z","alive_at":"2027-01-04T17:06:40.489004Z","version_from_export":true}', '{"name": "Como Slim Crêpe Wrap Dress", "categories": ["Women", "Dresses"], "description": "Slim fit in crêpe, 290 g/m². Made in Scotland. Model is 5''10\" & wears the second size.", "order_minimum": 6, "product_identifier": "WR-00011"}', '[{"url": "https://images.example/WR-00011/1.jpg?v=0", "position": 1}, {"url": "https://images.example/WR-00011/2.jpg?v=0", "position": 2}]', '[{"hex": "#C66B4E", "name": "Terracotta", "skus": [{"size": "0", "barcode": "2000001100000", "sku_identifier": "WR-00011-101-0"}, {"size": "2", "barcode": "2000001100001", "sku_identifier": "WR-00011-101-2"}, {"size": "4", "barcode": "2000001100002", "sku_identifier": "WR-00011-101-4"}, {"size": "6", "barcode": "2000001100003", "sku_identifier": "WR-00011-101-6"}, {"size": "8", "barcode": "2000001100004", "sku_identifier": "WR-00011-101-8"}, {"size": "10", "barcode": "2000001100005", "sku_identifier": "WR-00011-101-10"}]}, {"hex": "#36454F", "name": "Charcoal", "skus": [{"size": "0", "barcode": "2000001100006", "sku_identifier": "WR-00011-102-0"}, {"size": "2", "barcode": "2000001100007", "sku_identifier": "WR-00011-102-2"}, {"size": "4", "barcode": "2000001100008", "sku_identifier": "WR-00011-102-4"}, {"size": "6", "barcode": "2000001100009", "sku_identifier": "WR-00011-102-6"}, {"size": "8", "barcode": "2000001100010", "sku_identifier": "WR-00011-102-8"}, {"size": "10", "barcode": "2000001100011", "sku_identifier": "WR-00011-102-10"}]}]', '[{"color": "Terracotta", "currency": "USD", "retail_value": "360.00", "wholesale_value": "150.00"}, {"color": "Terracotta", "currency": "EUR", "retail_value": "331.20", "wholesale_value": "138.00"}, {"color": "Charcoal", "currency": "USD", "retail_value": "360.00", "wholesale_value": "150.00"}, {"color": "Charcoal", "currency": "EUR", "retail_value": "331.20", "wholesale_value": "138.00"}]', '[{"id": "7002", "name": "Autumn/Winter 2027"}, {"id": "6002", "name": "Best Sellers"}]', 1);
INSERT INTO joor.product_state VALUES ('default', '2', false, 0, NULL, NULL, '{"parts":[{},{},{},{},{}],"deleted_at":"2027-01-04T17:06:44.745744Z","deleted_by":"deleted"}', NULL, NULL, NULL, NULL, NULL, 2);
INSERT INTO joor.product_state VALUES ('default', '5', true, 1, '2025-03-01 00:00:01+00', NULL, '{"parts":[{"version_at":"2025-03-01T00:00:01Z","arrived_at":"2027-01-04T17:06:46.074952Z","hash":11598693180003714123,"source":"drained","named_at":"2027-01-04T17:06:46.074952Z"},{},{},{},{}],"version_at":"2025-03-01T00:00:01Z","alive_at":"2027-01-04T17:06:46.074952Z"}', '{"name": "drained"}', NULL, NULL, NULL, NULL, 1);
INSERT INTO joor.product_state VALUES ('default', '1', true, 13, '2025-03-01 00:00:03+00', NULL, '{"parts":[{"version_at":"2025-03-01T00:00:03Z","arrived_at":"2027-01-04T17:06:44.812192Z","hash":14790560496775837021,"source":"retried","named_at":"2027-01-04T17:06:44.812192Z"},{},{"version_at":"2025-03-01T00:00:02Z","arrived_at":"2027-01-04T17:06:44.596975Z","hash":9444422325801888874,"source":"created","named_at":"2027-01-04T17:06:44.596975Z"},{"version_at":"2025-03-01T00:00:02Z","arrived_at":"2027-01-04T17:06:44.596975Z","hash":16977058682609153326,"source":"created","named_at":"2027-01-04T17:06:44.596975Z"},{}],"version_at":"2025-03-01T00:00:03Z","alive_at":"2027-01-04T17:06:44.596975Z"}', '{"name": "retried"}', NULL, '[]', '[19.990000000000000001]', NULL, 2);
INSERT INTO joor.reconcile_runs OVERRIDING SYSTEM VALUE VALUES (2, 'default', 'joorsync:reconcile/default', '01a2e1aa-e628-704b-a0d1-79b24a84da36', NULL, '', false, '2027-01-04 17:06:43.409332+00', '2027-01-04 17:06:43.671239+00', '2027-01-04 17:06:43.703977+00', 'complete', '', 1, 10, 0, NULL, '{"unchanged":9,"repaired":1,"created":0,"outdated":0,"discrepancies":2,"dismissed":0,"bad":0,"discrepancies_by_kind":{"missing":2},"repaired_ids":["100003"],"discrepancy_ids":["100001","100002"]}', '{"step":"Writing","done":0,"total":3}', '{"from_one":true}', '{"present":15,"filled":15,"objects":15,"fields":{"categories":{"present":15,"filled":15},"collections":{"present":15,"filled":15,"objects":30,"fields":{"id":{"present":30,"filled":30},"name":{"present":30,"filled":30}}},"colors":{"present":15,"filled":15,"objects":29,"fields":{"hex":{"present":29,"filled":29},"name":{"present":29,"filled":29},"skus":{"present":29,"filled":29,"objects":174,"fields":{"barcode":{"present":174,"filled":174},"size":{"present":174,"filled":174},"sku_identifier":{"present":174,"filled":174}}}}},"description":{"present":15,"filled":15},"images":{"present":15,"filled":15,"objects":29,"fields":{"position":{"present":29,"filled":29},"url":{"present":29,"filled":29}}},"name":{"present":15,"filled":15},"order_minimum":{"present":15,"filled":15},"prices":{"present":15,"filled":15,"objects":58,"fields":{"color":{"present":58,"filled":58},"currency":{"present":58,"filled":58},"retail_value":{"present":58,"filled":58},"wholesale_value":{"present":58,"filled":58}}},"product_identifier":{"present":15,"filled":15}}}');
INSERT INTO joor.reconcile_runs OVERRIDING SYSTEM VALUE VALUES (3, 'default', 'joorsync:reconcile/default/nxfsy6ourr', '01a2e1aa-e7f1-7d54-8b9f-d3ec69ffba14', NULL, '', false, '2027-01-04 17:06:43.862316+00', '2027-01-04 17:06:44.111682+00', '2027-01-04 17:06:44.12703+00', 'complete', '', 1, 10, 0, NULL, '{"unchanged":10,"repaired":0,"created":0,"outdated":0,"discrepancies":2,"dismissed":0,"bad":0,"discrepancies_by_kind":{"missing":2},"discrepancy_ids":["100001","100002"]}', '{"step":"Writing","done":0,"total":2}', '{"from_one":true}', '{"present":15,"filled":15,"objects":15,"fields":{"categories":{"present":15,"filled":15},"collections":{"present":15,"filled":15,"objects":30,"fields":{"id":{"present":30,"filled":30},"name":{"present":30,"filled":30}}},"colors":{"present":15,"filled":15,"objects":29,"fields":{"hex":{"present":29,"filled":29},"name":{"present":29,"filled":29},"skus":{"present":29,"filled":29,"objects":174,"fields":{"barcode":{"present":174,"filled":174},"size":{"present":174,"filled":174},"sku_identifier":{"present":174,"filled":174}}}}},"description":{"present":15,"filled":15},"images":{"present":15,"filled":15,"objects":29,"fields":{"position":{"present":29,"filled":29},"url":{"present":29,"filled":29}}},"name":{"present":15,"filled":15},"order_minimum":{"present":15,"filled":15},"prices":{"present":15,"filled":15,"objects":58,"fields":{"color":{"present":58,"filled":58},"currency":{"present":58,"filled":58},"retail_value":{"present":58,"filled":58},"wholesale_value":{"present":58,"filled":58}}},"product_identifier":{"present":15,"filled":15}}}');
INSERT INTO joor.reconcile_runs OVERRIDING SYSTEM VALUE VALUES (1, 'default', 'joorsync:reconcile/default', '01a2e1aa-dacb-7d5b-95ff-f328094c1d8f', NULL, '', false, '2027-01-04 17:06:40.489004+00', '2027-01-04 17:06:40.762303+00', '2027-01-04 17:06:40.809971+00', 'complete', '', 1, 12, 0, NULL, '{"unchanged":0,"repaired":0,"created":12,"outdated":0,"discrepancies":0,"dismissed":0,"bad":0,"created_ids":["100001","100002","100003","100004","100005","100006","100007","100008","100009","100010","100011","100012"]}', '{"step":"Writing","done":0,"total":12}', '{"from_one":true}', '{"present":12,"filled":12,"objects":12,"fields":{"categories":{"present":12,"filled":12},"collections":{"present":12,"filled":12,"objects":24,"fields":{"id":{"present":24,"filled":24},"name":{"present":24,"filled":24}}},"colors":{"present":12,"filled":12,"objects":24,"fields":{"hex":{"present":24,"filled":24},"name":{"present":24,"filled":24},"skus":{"present":24,"filled":24,"objects":144,"fields":{"barcode":{"present":144,"filled":144},"size":{"present":144,"filled":144},"sku_identifier":{"present":144,"filled":144}}}}},"description":{"present":12,"filled":12},"images":{"present":12,"filled":12,"objects":24,"fields":{"position":{"present":24,"filled":24},"url":{"present":24,"filled":24}}},"name":{"present":12,"filled":12},"order_minimum":{"present":12,"filled":12},"prices":{"present":12,"filled":12,"objects":48,"fields":{"color":{"present":48,"filled":48},"currency":{"present":48,"filled":48},"retail_value":{"present":48,"filled":48},"wholesale_value":{"present":48,"filled":48}}},"product_identifier":{"present":12,"filled":12}}}');
INSERT INTO joor.reconcile_runs OVERRIDING SYSTEM VALUE VALUES (4, 'default', 'joorsync:reconcile/default', '01a2e1aa-ee08-708e-9744-d477792b3288', '{2}', '', false, '2027-01-04 17:06:45.403819+00', '2027-01-04 17:06:45.523909+00', '2027-01-04 17:06:45.539563+00', 'complete', '', 1, 0, 0, NULL, '{"unchanged":0,"repaired":0,"created":0,"outdated":0,"discrepancies":0,"dismissed":0,"bad":0}', '{"step":"Writing","done":0,"total":1}', NULL, NULL);
INSERT INTO joor.repairs OVERRIDING SYSTEM VALUE VALUES (1, 'default', '100003', 'core', '{"name": "Juniper Oversized Twill Trouser", "categories": ["Women", "Bottoms"], "description": "Oversized fit in twill, 291 g/m². Made in Italy. Model is 5''10\" & wears the second size.", "order_minimum": 8, "product_identifier": "TR-00002"}', '{"name": "Juniper Slim Twill Trouser", "categories": ["Women", "Bottoms"], "description": "Slim fit in twill, 292 g/m². Made in Italy. Model is 5''10\" & wears the second size.", "order_minimum": 2, "product_identifier": "TR-00002"}', 'joorsync:reconcile/default', '2027-01-04 17:06:43.67926+00', false);
INSERT INTO joor.repairs OVERRIDING SYSTEM VALUE VALUES (2, 'default', '100001', 'product', '{"id": "100001", "name": "Søren Cropped Twill Cardigan", "colors": [{"hex": "#111111", "name": "Black", "skus": [{"size": "XS", "barcode": "2000000000000", "sku_identifier": "CA-00000-101-XS"}, {"size": "S", "barcode": "2000000000001", "sku_identifier": "CA-00000-101-S"}, {"size": "M", "barcode": "2000000000002", "sku_identifier": "CA-00000-101-M"}, {"size": "L", "barcode": "2000000000003", "sku_identifier": "CA-00000-101-L"}, {"size": "XL", "barcode": "2000000000004", "sku_identifier": "CA-00000-101-XL"}, {"size": "XXL", "barcode": "2000000000005", "sku_identifier": "CA-00000-101-XXL"}]}, {"hex": "#F3EAD7", "name": "Écru", "skus": [{"size": "XS", "barcode": "2000000000006", "sku_identifier": "CA-00000-102-XS"}, {"size": "S", "barcode": "2000000000007", "sku_identifier": "CA-00000-102-S"}, {"size": "M", "barcode": "2000000000008", "sku_identifier": "CA-00000-102-M"}, {"size": "L", "barcode": "2000000000009", "sku_identifier": "CA-00000-102-L"}, {"size": "XL", "barcode": "2000000000010", "sku_identifier": "CA-00000-102-XL"}, {"size": "XXL", "barcode": "2000000000011", "sku_identifier": "CA-00000-102-XXL"}]}], "images": [{"url": "https://images.example/CA-00000/1.jpg?v=0", "position": 1}, {"url": "https://images.example/CA-00000/2.jpg?v=0", "position": 2}], "prices": [{"color": "Black", "currency": "USD", "retail_value": "270.00", "wholesale_value": "112.50"}, {"color": "Black", "currency": "EUR", "retail_value": "248.40", "wholesale_value": "103.50"}, {"color": "Écru", "currency": "USD", "retail_value": "270.00", "wholesale_value": "112.50"}, {"color": "Écru", "currency": "EUR", "retail_value": "248.40", "wholesale_value": "103.50"}], "categories": ["Women", "Knitwear"], "version_at": "2027-01-04T17:06:40.840912+00:00", "collections": [{"id": "7000", "name": "Spring/Summer 2027"}, {"id": "6000", "name": "Essentials"}], "description": "Cropped fit in twill, 160 g/m². Made in Portugal. Model is 5''10\" & wears the second size.", "order_minimum": 2, "product_identifier": "CA-00000"}', NULL, 'joorsync:accept/default/pmm7tahttr', '2027-01-04 17:06:44.243097+00', true);
INSERT INTO joor.revisions VALUES (1, 1, '2027-01-04 17:06:40.772222+00', '2027-01-04 17:05:48.989106+00', 32, true, 'default', '100001', 'export', 'joorsync:reconcile/default');
INSERT INTO joor.revisions VALUES (1, 2, '2027-01-04 17:06:40.772222+00', '2027-01-04 17:05:48.989106+00', 32, true, 'default', '100002', 'export', 'joorsync:reconcile/default');
INSERT INTO joor.revisions VALUES (1, 3, '2027-01-04 17:06:40.772222+00', '2027-01-04 17:05:48.989106+00', 32, true, 'default', '100003', 'export', 'joorsync:reconcile/default');
INSERT INTO joor.revisions VALUES (1, 4, '2027-01-04 17:06:40.772222+00', '2027-01-04 17:05:48.989106+00', 32, true, 'default', '100004', 'export', 'joorsync:reconcile/default');
INSERT INTO joor.revisions VALUES (1, 5, '2027-01-04 17:06:40.772222+00', '2027-01-04 17:05:48.989106+00', 32, true, 'default', '100005', 'export', 'joorsync:reconcile/default');
INSERT INTO joor.revisions VALUES (1, 6, '2027-01-04 17:06:40.772222+00', '2027-01-04 17:05:48.989106+00', 32, true, 'default', '100006', 'export', 'joorsync:reconcile/default');
INSERT INTO joor.revisions VALUES (1, 7, '2027-01-04 17:06:40.772222+00', '2027-01-04 17:05:48.989106+00', 32, true, 'default', '100007', 'export', 'joorsync:reconcile/default');
INSERT INTO joor.revisions VALUES (1, 8, '2027-01-04 17:06:40.772222+00', '2027-01-04 17:05:48.989106+00', 32, true, 'default', '100008', 'export', 'joorsync:reconcile/default');
INSERT INTO joor.revisions VALUES (1, 9, '2027-01-04 17:06:40.772222+00', '2027-01-04 17:05:48.989106+00', 32, true, 'default', '100009', 'export', 'joorsync:reconcile/default');
INSERT INTO joor.revisions VALUES (1, 10, '2027-01-04 17:06:40.772222+00', '2027-01-04 17:05:48.989106+00', 32, true, 'default', '100010', 'export', 'joorsync:reconcile/default');
INSERT INTO joor.revisions VALUES (1, 11, '2027-01-04 17:06:40.772222+00', '2027-01-04 17:05:48.989106+00', 32, true, 'default', '100011', 'export', 'joorsync:reconcile/default');
INSERT INTO joor.revisions VALUES (1, 12, '2027-01-04 17:06:40.772222+00', '2027-01-04 17:05:48.989106+00', 32, true, 'default', '100012', 'export', 'joorsync:reconcile/default');
INSERT INTO joor.revisions VALUES (2, 13, '2027-01-04 17:06:41.585017+00', '2027-01-04 17:06:40.840912+00', 8, true, 'default', '100001', 'delivery', 'dlv-2whcn6-000001');
INSERT INTO joor.revisions VALUES (2, 14, '2027-01-04 17:06:41.598412+00', '2027-01-04 17:06:40.841004+00', 8, true, 'default', '100002', 'delivery', 'dlv-2whcn6-000002');
INSERT INTO joor.revisions VALUES (2, 15, '2027-01-04 17:06:43.681658+00', '2027-01-04 17:06:42.391136+00', 1, true, 'default', '100003', 'export', 'joorsync:reconcile/default');
INSERT INTO joor.revisions VALUES (3, 16, '2027-01-04 17:06:44.243718+00', '2027-01-04 17:06:40.840912+00', 32, false, 'default', '100001', 'decision', 'joorsync:accept/default/pmm7tahttr');
INSERT INTO joor.revisions VALUES (1, 17, '2027-01-04 17:06:44.624816+00', '2025-03-01 00:00:02+00', 32, true, 'default', '1', 'delivery', 'created');
INSERT INTO joor.revisions VALUES (1, 18, '2027-01-04 17:06:46.160688+00', '2025-03-01 00:00:01+00', 32, true, 'default', '5', 'delivery', 'drained');
INSERT INTO joor.revisions VALUES (2, 19, '2027-01-04 17:06:46.871265+00', '2025-03-01 00:00:03+00', 1, true, 'default', '1', 'delivery', 'retried');
INSERT INTO joor.search VALUES ('default', '100004', '{-1979823922,-1758690262,-1633976201,-1597253603,-1431687899,-1086383042,-975523917,615457791,1252010813,1600637110,2061476504}', '\x2335633161326220262030203120313020313030303034203133302e3634203134322e30302032203230303030303033303030303020323030303030303330303030312032303030303030333030303032203230303030303033303030303320323030303030303330303030342032303030303030333030303035203230323720323632203331332e3533203334302e38302034203527313022203620363030322037303032203820617574756d6e2f77696e746572206265737420626f7264656175782064726573732064726573736573206575722066697420672f6d322e2068747470733a2f2f696d616765732e6578616d706c652f736c2d30303030332f312e6a70673f763d3020696e2069732069736c61206a6170616e2e206d616465206d6f64656c207365636f6e642073656c6c6572732073697a652e20736c2d303030303320736c2d30303030332d3130312d3020736c2d30303030332d3130312d313020736c2d30303030332d3130312d3220736c2d30303030332d3130312d3420736c2d30303030332d3130312d3620736c2d30303030332d3130312d3820736c696d20736c697020746865207477696c6c207477696c6c2c2075736420776561727320776f6d656e');
INSERT INTO joor.search VALUES ('default', '100005', '{-1918297482,-946513356,-932464637,-817041507,-129836281,222757859,323371046,1368343760,2055353355,2104998996}', '\x2335633161326220233662366233612023633139613662202620302031203130203130303030352031353920322032303030303030343030303030203230303030303034303030303120323030303030303430303030322032303030303030343030303033203230303030303034303030303420323030303030303430303030352032303030303030343030303036203230303030303034303030303720323030303030303430303030382032303030303030343030303039203230303030303034303030313020323030303030303430303031312032303030303030343030303132203230303030303034303030313320323030303030303430303031342032303030303030343030303135203230303030303034303030313620323030303030303430303031372032303237203231302e3638203232392e303020332034203527313022203530352e3633203534392e3630203620363030332037303033203820616d656c696520626c2d303030303420626c2d30303030342d3130312d3020626c2d30303030342d3130312d313020626c2d30303030342d3130312d3220626c2d30303030342d3130312d3420626c2d30303030342d3130312d3620626c2d30303030342d3130312d3820626c2d30303030342d3130322d3020626c2d30303030342d3130322d313020626c2d30303030342d3130322d3220626c2d30303030342d3130322d3420626c2d30303030342d3130322d3620626c2d30303030342d3130322d3820626c2d30303030342d3130332d3020626c2d30303030342d3130332d313020626c2d30303030342d3130332d3220626c2d30303030342d3130332d3420626c2d30303030342d3130332d3620626c2d30303030342d3130332d3820626c617a657220626f72646561757820626f78792063616d656c2063617272792d6f76657220636f726475726f7920636f726475726f792c206575722066697420672f6d322e2068747470733a2f2f696d616765732e6578616d706c652f626c2d30303030342f312e6a70673f763d302068747470733a2f2f696d616765732e6578616d706c652f626c2d30303030342f322e6a70673f763d302068747470733a2f2f696d616765732e6578616d706c652f626c2d30303030342f332e6a70673f763d3020696e206973206a6170616e2e206d616465206d6f64656c206f6c697665207265736f7274207365636f6e642073697a652e207461696c6f72696e67207468652075736420776561727320776f6d656e');
INSERT INTO joor.search VALUES ('default', '100006', '{-1979823922,-1758690262,-1633976201,-1597253603,-1431687899,-1086383042,-975523917,615457791,1252010813,1600637110,2061476504}', '\x23313131313131202331623261343920236633656164372026203120313030303036203130382e303020322032303030303030353030303030203230303030303035303030303120323030303030303530303030322032303030303030353030303033203230303030303035303030303420323030303030303530303030352032303030303030353030303036203230303030303035303030303720323030303030303530303030382032303030303030353030303039203230303030303035303030313020323030303030303530303031312032303030303030353030303132203230303030303035303030313320323030303030303530303031342032303030303030353030303135203230303030303035303030313620323030303030303530303031372032303237203233382e3436203235392e32302033203331382035273130222036203630303220373030322039392e333620617574756d6e2f77696e746572206265737420626c2d303030303520626c2d30303030352d3130312d6c20626c2d30303030352d3130312d6d20626c2d30303030352d3130312d7320626c2d30303030352d3130312d786c20626c2d30303030352d3130312d787320626c2d30303030352d3130312d78786c20626c2d30303030352d3130322d6c20626c2d30303030352d3130322d6d20626c2d30303030352d3130322d7320626c2d30303030352d3130322d786c20626c2d30303030352d3130322d787320626c2d30303030352d3130322d78786c20626c2d30303030352d3130332d6c20626c2d30303030352d3130332d6d20626c2d30303030352d3130332d7320626c2d30303030352d3130332d786c20626c2d30303030352d3130332d787320626c2d30303030352d3130332d78786c20626c61636b20626c6f7573652063726570652063726570652c2065637275206575722066697420672f6d322e2068747470733a2f2f696d616765732e6578616d706c652f626c2d30303030352f312e6a70673f763d302068747470733a2f2f696d616765732e6578616d706c652f626c2d30303030352f322e6a70673f763d302068747470733a2f2f696d616765732e6578616d706c652f626c2d30303030352f332e6a70673f763d3020696e206973206c206d206d616465206d6f64656c206e617679206f646573736120706f72747567616c2e2072656c617865642073207365636f6e642073656c6c6572732073697a652e2074686520746f70732075736420776561727320776f6d656e20786c2078732078786c');
INSERT INTO joor.search VALUES ('default', '100007', '{-2113215297,-512800717,-396382119,-204225744,691646131,882810207,1482211684,1532103375,1928609662,2070613320}', '\x23313131313131202338613861386120236633656164372026203120313030303037203135342e3536203136382e30302032203230303030303036303030303020323030303030303630303030312032303030303030363030303032203230303030303036303030303320323030303030303630303030342032303030303030363030303035203230303030303036303030303620323030303030303630303030372032303030303030363030303038203230303030303036303030303920323030303030303630303031302032303030303030363030303131203230303030303036303030313220323030303030303630303031332032303030303030363030303134203230303030303036303030313520323030303030303630303031362032303030303030363030303137203230323720323830203320352731302220363030302036342e34302037302e3030203730303020626c2d303030303620626c2d30303030362d3130312d6c20626c2d30303030362d3130312d6d20626c2d30303030362d3130312d7320626c2d30303030362d3130312d786c20626c2d30303030362d3130312d787320626c2d30303030362d3130312d78786c20626c2d30303030362d3130322d6c20626c2d30303030362d3130322d6d20626c2d30303030362d3130322d7320626c2d30303030362d3130322d786c20626c2d30303030362d3130322d787320626c2d30303030362d3130322d78786c20626c2d30303030362d3130332d6c20626c2d30303030362d3130332d6d20626c2d30303030362d3130332d7320626c2d30303030362d3130332d786c20626c2d30303030362d3130332d787320626c2d30303030362d3130332d78786c20626c61636b20626c6f7573652063726f70706564206563727520657373656e7469616c73206575722066697420672f6d322e2068747470733a2f2f696d616765732e6578616d706c652f626c2d30303030362f312e6a70673f763d302068747470733a2f2f696d616765732e6578616d706c652f626c2d30303030362f322e6a70673f763d302068747470733a2f2f696d616765732e6578616d706c652f626c2d30303030362f332e6a70673f763d3020696e206973206974616c792e206c206d206d616465206d61726c6f77206d6f64656c2070657070657220732073616c74207365636f6e642073697a652e20737072696e672f73756d6d65722074686520746f7073207477696c6c207477696c6c2c2075736420776561727320776f6d656e20786c2078732078786c');
INSERT INTO joor.search VALUES ('default', '100008', '{-1979823922,-1758690262,-1633976201,-1597253603,-1431687899,-1086383042,-975523917,615457791,1252010813,1600637110,2061476504}', '\x23333634353466202365386334633420262030203120313020313030303038203138372e363820322032303030303030373030303030203230303030303037303030303120323030303030303730303030322032303030303030373030303033203230303030303037303030303420323030303030303730303030352032303030303030373030303036203230303030303037303030303720323030303030303730303030382032303030303030373030303039203230303030303037303030313020323030303030303730303031312032303237203230342e3030203235342034203435302e3433203438392e3630203527313022203620363030322037303032203820617574756d6e2f77696e746572206265737420626c2d303030303720626c2d30303030372d3130312d3020626c2d30303030372d3130312d313020626c2d30303030372d3130312d3220626c2d30303030372d3130312d3420626c2d30303030372d3130312d3620626c2d30303030372d3130312d3820626c2d30303030372d3130322d3020626c2d30303030372d3130322d313020626c2d30303030372d3130322d3220626c2d30303030372d3130322d3420626c2d30303030372d3130322d3620626c2d30303030372d3130322d3820626c617a657220626c7573682063686172636f616c2063726f70706564206575722066697420672f6d322e20686172626f75722068747470733a2f2f696d616765732e6578616d706c652f626c2d30303030372f312e6a70673f763d302068747470733a2f2f696d616765732e6578616d706c652f626c2d30303030372f322e6a70673f763d3020696e206973206d616465206d6572696e6f206d6572696e6f2c206d6f64656c20706572752e207365636f6e642073656c6c6572732073697a652e207461696c6f72696e67207468652075736420776561727320776f6d656e');
INSERT INTO joor.search VALUES ('default', '100009', '{-1918297482,-946513356,-932464637,-817041507,-129836281,222757859,323371046,1368343760,2055353355,2104998996}', '\x233662366233612026203120313030303039203130362e3030203230303030303038303030303020323030303030303830303030312032303030303030383030303032203230303030303038303030303320323030303030303830303030342032303030303030383030303035203230323720323131203233342e3034203235342e34302035273130222036303033203730303320382039372e35322063617272792d6f7665722063722d30303030382063722d30303030382d3130312d6c2063722d30303030382d3130312d6d2063722d30303030382d3130312d732063722d30303030382d3130312d786c2063722d30303030382d3130312d78732063722d30303030382d3130312d78786c20637265776e65636b206575722066697420672f6d322e2068747470733a2f2f696d616765732e6578616d706c652f63722d30303030382f312e6a70673f763d3020696e2069732069736c61206974616c792e206b6e697477656172206c206d206d616465206d6572696e6f206d6572696e6f2c206d6f64656c206f6c697665207265736f72742073207365636f6e642073697a652e207461696c6f726564207468652075736420776561727320776f6d656e20786c2078732078786c');
INSERT INTO joor.search VALUES ('default', '100002', '{-1459873992,-1394483926,-1057901109,222143631,1338897792,1348046116,1554549068,1633435508,1750892033,1801877764}', '\x2333363435346620262031203130303030322032303030303030313030303030203230303030303031303030303120323030303030303130303030322032303030303030313030303033203230303030303031303030303420323030303030303130303030352032303237203231352e323820323235203233342e30302034203527313022203630303120373030312038392e37302039372e353020626c2d303030303120626c2d30303030312d3130312d6c20626c2d30303030312d3130312d6d20626c2d30303030312d3130312d7320626c2d30303030312d3130312d786c20626c2d30303030312d3130312d787320626c2d30303030312d3130312d78786c20626c6f75736520626f78792063686172636f616c20636f6d6f206575722066697420672f6d322e2068747470733a2f2f696d616765732e6578616d706c652f626c2d30303030312f312e6a70673f763d3020696e206973206974616c792e206c206d206d616465206d6572696e6f206d6572696e6f2c206d6f64656c207072652d66616c6c2072756e7761792073207365636f6e642073697a652e2074686520746f70732075736420776561727320776f6d656e20786c2078732078786c');
INSERT INTO joor.search VALUES ('default', '100003', '{-1918297482,-946513356,-932464637,-817041507,-129836281,222757859,323371046,1368343760,2055353355,2104998996}', '\x23316232613439202336623662336120236633656164372026203120313030303033203130312e303020322032303030303030323030303030203230303030303032303030303120323030303030303230303030322032303030303030323030303033203230303030303032303030303420323030303030303230303030352032303030303030323030303036203230303030303032303030303720323030303030303230303030382032303030303030323030303039203230303030303032303030313020323030303030303230303031312032303030303030323030303132203230303030303032303030313320323030303030303230303031342032303030303030323030303135203230303030303032303030313620323030303030303230303031372032303237203232332e3030203234203234322e3430203236203238203239322033203330203332203334203527313022203630303320373030332039322e393220626f74746f6d732063617272792d6f7665722065637275206575722066697420672f6d322e2068747470733a2f2f696d616765732e6578616d706c652f74722d30303030322f312e6a70673f763d302068747470733a2f2f696d616765732e6578616d706c652f74722d30303030322f322e6a70673f763d302068747470733a2f2f696d616765732e6578616d706c652f74722d30303030322f332e6a70673f763d3020696e206973206974616c792e206a756e69706572206d616465206d6f64656c206e617679206f6c697665207265736f7274207365636f6e642073697a652e20736c696d207468652074722d30303030322074722d30303030322d3130312d32342074722d30303030322d3130312d32362074722d30303030322d3130312d32382074722d30303030322d3130312d33302074722d30303030322d3130312d33322074722d30303030322d3130312d33342074722d30303030322d3130322d32342074722d30303030322d3130322d32362074722d30303030322d3130322d32382074722d30303030322d3130322d33302074722d30303030322d3130322d33322074722d30303030322d3130322d33342074722d30303030322d3130332d32342074722d30303030322d3130332d32362074722d30303030322d3130332d32382074722d30303030322d3130332d33302074722d30303030322d3130332d33322074722d30303030322d3130332d33342074726f75736572207477696c6c207477696c6c2c2075736420776561727320776f6d656e');
INSERT INTO joor.search VALUES ('default', '100010', '{-1459873992,-1394483926,-1057901109,222143631,1338897792,1348046116,1554549068,1633435508,1750892033,1801877764}', '\x23316232613439202366336561643720262030203120313020313030303130203133372e3038203134392e30302032203230303030303039303030303020323030303030303930303030312032303030303030393030303032203230303030303039303030303320323030303030303930303030342032303030303030393030303035203230303030303039303030303620323030303030303930303030372032303030303030393030303038203230303030303039303030303920323030303030303930303031302032303030303030393030303131203230323720323839203332382e3939203335372e36302034203527313022203620363030312037303031203820636f6d6f20647265737320647265737365732065637275206575722066697420672f6d322e2068747470733a2f2f696d616765732e6578616d706c652f77722d30303030392f312e6a70673f763d302068747470733a2f2f696d616765732e6578616d706c652f77722d30303030392f322e6a70673f763d3020696e206973206d616465206d6f64656c206e617679206f76657273697a6564207072652d66616c6c2072756e7761792073636f746c616e642e207365636f6e642073696c6b2073696c6b2c2073697a652e207468652075736420776561727320776f6d656e2077722d30303030392077722d30303030392d3130312d302077722d30303030392d3130312d31302077722d30303030392d3130312d322077722d30303030392d3130312d342077722d30303030392d3130312d362077722d30303030392d3130312d382077722d30303030392d3130322d302077722d30303030392d3130322d31302077722d30303030392d3130322d322077722d30303030392d3130322d342077722d30303030392d3130322d362077722d30303030392d3130322d382077726170');
INSERT INTO joor.search VALUES ('default', '100011', '{-1979823922,-1758690262,-1633976201,-1597253603,-1431687899,-1086383042,-975523917,615457791,1252010813,1600637110,2061476504}', '\x2336623662336120262030203120313020313030303131203130322e30302032203230303030303130303030303020323030303030313030303030312032303030303031303030303032203230303030303130303030303320323030303030313030303030342032303030303031303030303035203230323720323232203232352e3231203234342e3830203420352731302220362036303032203730303220382039332e383420616d656c696520617574756d6e2f77696e746572206265737420626f74746f6d73206575722066697420672f6d322e2068747470733a2f2f696d616765732e6578616d706c652f6d692d30303031302f312e6a70673f763d3020696e206973206d616465206d692d3030303130206d692d30303031302d3130312d30206d692d30303031302d3130312d3130206d692d30303031302d3130312d32206d692d30303031302d3130312d34206d692d30303031302d3130312d36206d692d30303031302d3130312d38206d696469206d6f64656c206f6c69766520706f72747567616c2e2072656c61786564207365636f6e642073656c6c6572732073697a652e20736b69727420746865207477696c6c207477696c6c2c2075736420776561727320776f6d656e');
INSERT INTO joor.search VALUES ('default', '100012', '{-1979823922,-1758690262,-1633976201,-1597253603,-1431687899,-1086383042,-975523917,615457791,1252010813,1600637110,2061476504}', '\x23333634353466202363363662346520262030203120313020313030303132203133382e3030203135302e30302032203230303030303131303030303020323030303030313130303030312032303030303031313030303032203230303030303131303030303320323030303030313130303030342032303030303031313030303035203230303030303131303030303620323030303030313130303030372032303030303031313030303038203230303030303131303030303920323030303030313130303031302032303030303031313030303131203230323720323930203333312e3230203336302e30302034203527313022203620363030322037303032203820617574756d6e2f77696e74657220626573742063686172636f616c20636f6d6f2063726570652063726570652c2064726573732064726573736573206575722066697420672f6d322e2068747470733a2f2f696d616765732e6578616d706c652f77722d30303031312f312e6a70673f763d302068747470733a2f2f696d616765732e6578616d706c652f77722d30303031312f322e6a70673f763d3020696e206973206d616465206d6f64656c2073636f746c616e642e207365636f6e642073656c6c6572732073697a652e20736c696d207465727261636f747461207468652075736420776561727320776f6d656e2077722d30303031312077722d30303031312d3130312d302077722d30303031312d3130312d31302077722d30303031312d3130312d322077722d30303031312d3130312d342077722d30303031312d3130312d362077722d30303031312d3130312d382077722d30303031312d3130322d302077722d30303031312d3130322d31302077722d30303031312d3130322d322077722d30303031312d3130322d342077722d30303031312d3130322d362077722d30303031312d3130322d382077726170');
INSERT INTO joor.search VALUES ('default', '100001', '{-2113215297,-512800717,-396382119,-204225744,691646131,882810207,1482211684,1532103375,1928609662,2070613320}', '\x2331313131313120236633656164372026203120313030303031203130332e3530203131322e35302031363020322032303030303030303030303030203230303030303030303030303120323030303030303030303030322032303030303030303030303033203230303030303030303030303420323030303030303030303030352032303030303030303030303036203230303030303030303030303720323030303030303030303030382032303030303030303030303039203230303030303030303030313020323030303030303030303031312032303237203234382e3430203237302e30302035273130222036303030203730303020626c61636b2063612d30303030302063612d30303030302d3130312d6c2063612d30303030302d3130312d6d2063612d30303030302d3130312d732063612d30303030302d3130312d786c2063612d30303030302d3130312d78732063612d30303030302d3130312d78786c2063612d30303030302d3130322d6c2063612d30303030302d3130322d6d2063612d30303030302d3130322d732063612d30303030302d3130322d786c2063612d30303030302d3130322d78732063612d30303030302d3130322d78786c20636172646967616e2063726f70706564206563727520657373656e7469616c73206575722066697420672f6d322e2068747470733a2f2f696d616765732e6578616d706c652f63612d30303030302f312e6a70673f763d302068747470733a2f2f696d616765732e6578616d706c652f63612d30303030302f322e6a70673f763d3020696e206973206b6e697477656172206c206d206d616465206d6f64656c20706f72747567616c2e2073207365636f6e642073697a652e20736f72656e20737072696e672f73756d6d657220746865207477696c6c207477696c6c2c2075736420776561727320776f6d656e20786c2078732078786c');
INSERT INTO joor.search VALUES ('default', '5', '{}', '\x3520647261696e6564');
INSERT INTO joor.search VALUES ('default', '1', '{}', '\x312031392e3939303030303030303030303030303030312072657472696564');
INSERT INTO joor.search_progress VALUES (true, 19);
INSERT INTO joor.stopped_deliveries VALUES ('01a2e1aa-ebc2-7585-8536-6c0e9cd08f6f', 'default', 'failed', '2027-01-04 17:06:44.825431+00');
INSERT INTO joor.subscriptions VALUES ('default', '2027-01-04 17:06:40.410643+00', 'active', 'active', '2027-01-04 17:06:42.335007+00', 3, '2027-01-04 17:06:54.462851+00', '2027-01-04 17:06:43.335396+00', '2027-01-04 17:06:41.526759+00', 1, '');
SELECT pg_catalog.setval('joor.api_credits_id_seq', 51, true);
SELECT pg_catalog.setval('joor.changes_seq_seq', 19, true);
SELECT pg_catalog.setval('joor.decisions_id_seq', 3, true);
SELECT pg_catalog.setval('joor.destination_rounds_id_seq', 3, true);
SELECT pg_catalog.setval('joor.destinations_id_seq', 1, true);
SELECT pg_catalog.setval('joor.export_batches_id_seq', 6, true);
SELECT pg_catalog.setval('joor.mirror_migrations_id_seq', 11, true);
SELECT pg_catalog.setval('joor.reconcile_runs_id_seq', 4, true);
SELECT pg_catalog.setval('joor.repairs_id_seq', 2, true);
SELECT pg_catalog.setval('joor.sync_errors_id_seq', 1, false);
ALTER TABLE ONLY joor.account_secrets
    ADD CONSTRAINT account_secrets_pkey PRIMARY KEY (account, key);
ALTER TABLE ONLY joor.accounts
    ADD CONSTRAINT accounts_pkey PRIMARY KEY (name);
ALTER TABLE ONLY joor.api_credits
    ADD CONSTRAINT api_credits_pkey PRIMARY KEY (account, lapses_at, id);
ALTER TABLE ONLY joor.api_holds
    ADD CONSTRAINT api_holds_pkey PRIMARY KEY (account);
ALTER TABLE ONLY joor.changes
    ADD CONSTRAINT changes_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY joor.changes_pruned
    ADD CONSTRAINT changes_pruned_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY joor.decisions
    ADD CONSTRAINT decisions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY joor.destination_products
    ADD CONSTRAINT destination_products_pkey PRIMARY KEY (destination, account, product_id);
ALTER TABLE ONLY joor.destination_rounds
    ADD CONSTRAINT destination_rounds_pkey PRIMARY KEY (id);
ALTER TABLE ONLY joor.destination_secrets
    ADD CONSTRAINT destination_secrets_pkey PRIMARY KEY (destination, key);
ALTER TABLE ONLY joor.destinations
    ADD CONSTRAINT destinations_name_key UNIQUE (name);
ALTER TABLE ONLY joor.destinations
    ADD CONSTRAINT destinations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY joor.disputes
    ADD CONSTRAINT disputes_pkey PRIMARY KEY (account, product_id, part);
ALTER TABLE ONLY joor.dropped_events
    ADD CONSTRAINT dropped_events_pkey PRIMARY KEY (account, delivery_id, body_hash);
ALTER TABLE ONLY joor.export_batches
    ADD CONSTRAINT export_batches_pkey PRIMARY KEY (export_id, id);
ALTER TABLE ONLY joor.export_links
    ADD CONSTRAINT export_links_pkey PRIMARY KEY (export_id, request);
ALTER TABLE ONLY joor.export_listings
    ADD CONSTRAINT export_listings_pkey PRIMARY KEY (export_id, product_id);
ALTER TABLE ONLY joor.exports
    ADD CONSTRAINT exports_pkey PRIMARY KEY (id);
ALTER TABLE ONLY joor.failed_deliveries
    ADD CONSTRAINT failed_deliveries_pkey PRIMARY KEY (account, delivery_id);
ALTER TABLE ONLY joor.feed_epochs
    ADD CONSTRAINT feed_epochs_pkey PRIMARY KEY (after_seq);
ALTER TABLE ONLY joor.feed_origin
    ADD CONSTRAINT feed_origin_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY joor.history_start
    ADD CONSTRAINT history_start_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY joor.ledger
    ADD CONSTRAINT ledger_pkey PRIMARY KEY (account, delivery_id);
ALTER TABLE ONLY joor.mirror_migrations
    ADD CONSTRAINT mirror_migrations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY joor.past_values
    ADD CONSTRAINT past_values_pkey PRIMARY KEY (account, product_id, part, revision);
ALTER TABLE ONLY joor.product_state
    ADD CONSTRAINT product_state_pkey PRIMARY KEY (account, product_id);
ALTER TABLE ONLY joor.purged_accounts
    ADD CONSTRAINT purged_accounts_pkey PRIMARY KEY (name);
ALTER TABLE ONLY joor.reconcile_runs
    ADD CONSTRAINT reconcile_runs_execution_id_key UNIQUE (execution_id);
ALTER TABLE ONLY joor.reconcile_runs
    ADD CONSTRAINT reconcile_runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY joor.repairs
    ADD CONSTRAINT repairs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY joor.revisions
    ADD CONSTRAINT revisions_pkey PRIMARY KEY (account, product_id, revision);
ALTER TABLE ONLY joor.search
    ADD CONSTRAINT search_pkey PRIMARY KEY (account, product_id);
ALTER TABLE ONLY joor.search_progress
    ADD CONSTRAINT search_progress_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY joor.stopped_deliveries
    ADD CONSTRAINT stopped_deliveries_pkey PRIMARY KEY (run_id);
ALTER TABLE ONLY joor.subscriptions
    ADD CONSTRAINT subscriptions_pkey PRIMARY KEY (account);
ALTER TABLE ONLY joor.sync_errors
    ADD CONSTRAINT sync_errors_pkey PRIMARY KEY (id);
ALTER TABLE ONLY joor.unwritten
    ADD CONSTRAINT unwritten_pkey PRIMARY KEY (account, product_id);
CREATE INDEX decisions_account_product_id_id_idx ON joor.decisions USING btree (account, product_id, id);
CREATE INDEX decisions_decided_at_idx ON joor.decisions USING btree (decided_at);
CREATE INDEX destination_queue ON joor.destination_products USING btree (destination, due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX dropped_events_received_at_idx ON joor.dropped_events USING btree (received_at);
CREATE INDEX failed_deliveries_listed_at_idx ON joor.failed_deliveries USING btree (listed_at);
CREATE INDEX ledger_by_product ON joor.ledger USING btree (account, product_id, received_at);
CREATE INDEX ledger_failed ON joor.ledger USING btree (account, received_at) WHERE (outcome = 'failed'::text);
CREATE INDEX ledger_with_body ON joor.ledger USING btree (received_at) WHERE (body IS NOT NULL);
CREATE INDEX ledger_without_body ON joor.ledger USING btree (received_at) WHERE (body IS NULL);
CREATE INDEX product_state_deleted ON joor.product_state USING btree (account, product_id) WHERE (NOT live);
CREATE INDEX product_state_in_doubt ON joor.product_state USING btree (account, doubt_at) WHERE (doubt_at IS NOT NULL);
CREATE INDEX reconcile_runs_by_account ON joor.reconcile_runs USING btree (account, id);
CREATE INDEX reconcile_runs_full ON joor.reconcile_runs USING btree (account, id) WHERE (product_ids IS NULL);
CREATE UNIQUE INDEX reconcile_runs_one_at_a_time ON joor.reconcile_runs USING btree (account) WHERE (ended_at IS NULL);
CREATE INDEX repairs_account_product_id_id_idx ON joor.repairs USING btree (account, product_id, id);
CREATE INDEX repairs_repaired_at_idx ON joor.repairs USING btree (repaired_at);
CREATE UNIQUE INDEX revisions_by_seq ON joor.revisions USING btree (seq);
CREATE INDEX revisions_by_time ON joor.revisions USING btree (changed_at);
CREATE INDEX search_by_collection ON joor.search USING gin (collections) WITH (gin_pending_list_limit='64');
CREATE INDEX search_by_trigram ON joor.search USING gin (joor.trigrams(words)) WITH (gin_pending_list_limit='1024');
CREATE INDEX stopped_deliveries_account_stopped_at_idx ON joor.stopped_deliveries USING btree (account, stopped_at);
CREATE INDEX sync_errors_account_id_idx ON joor.sync_errors USING btree (account, id);
CREATE INDEX sync_errors_occurred_at_idx ON joor.sync_errors USING btree (occurred_at);
CREATE TRIGGER check_feed BEFORE INSERT ON joor.changes FOR EACH STATEMENT EXECUTE FUNCTION joor.check_feed_first();
CREATE TRIGGER delete_erases_history AFTER DELETE ON joor.product_state FOR EACH ROW EXECUTE FUNCTION joor.erase_history();
CREATE TRIGGER delete_forgets_sent AFTER DELETE ON joor.product_state FOR EACH ROW EXECUTE FUNCTION joor.forget_sent_revisions();
CREATE TRIGGER insert_needs_history BEFORE INSERT ON joor.product_state FOR EACH ROW WHEN ((new.revision IS NULL)) EXECUTE FUNCTION joor.refuse_without_history();
CREATE TRIGGER truncate_erases_history AFTER TRUNCATE ON joor.product_state FOR EACH STATEMENT EXECUTE FUNCTION joor.erase_history();
CREATE TRIGGER truncate_forgets_sent AFTER TRUNCATE ON joor.product_state FOR EACH STATEMENT EXECUTE FUNCTION joor.forget_sent_revisions();
CREATE TRIGGER update_needs_history AFTER UPDATE ON joor.product_state FOR EACH ROW WHEN ((new.revision = old.revision)) EXECUTE FUNCTION joor.refuse_without_history();
ALTER TABLE ONLY joor.account_secrets
    ADD CONSTRAINT account_secrets_account_fkey FOREIGN KEY (account) REFERENCES joor.accounts(name) ON DELETE CASCADE;
ALTER TABLE ONLY joor.destination_rounds
    ADD CONSTRAINT destination_rounds_destination_fkey FOREIGN KEY (destination) REFERENCES joor.destinations(id) ON DELETE CASCADE;
ALTER TABLE ONLY joor.destination_secrets
    ADD CONSTRAINT destination_secrets_destination_fkey FOREIGN KEY (destination) REFERENCES joor.destinations(name) ON DELETE CASCADE;
ALTER TABLE ONLY joor.export_batches
    ADD CONSTRAINT export_batches_export_id_fkey FOREIGN KEY (export_id) REFERENCES joor.exports(id) ON DELETE CASCADE;
ALTER TABLE ONLY joor.export_links
    ADD CONSTRAINT export_links_export_id_fkey FOREIGN KEY (export_id) REFERENCES joor.exports(id) ON DELETE CASCADE;
ALTER TABLE ONLY joor.export_listings
    ADD CONSTRAINT export_listings_export_id_fkey FOREIGN KEY (export_id) REFERENCES joor.exports(id) ON DELETE CASCADE;

