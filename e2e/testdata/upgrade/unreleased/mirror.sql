SELECT pg_catalog.set_config('search_path', '', false);
CREATE SCHEMA joor;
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
    collections jsonb
)
WITH (fillfactor='80');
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
INSERT INTO joor.account_secrets VALUES ('second', 'JOOR_WEBHOOK_SECRET', '\x607e488abb3834fe511dc3328c1169a0805fa24f2b3e67c313d26bd6e652d83339604e9a6cbc217b1a', '2027-01-02 17:51:44.023586+00');
INSERT INTO joor.accounts VALUES ('default', '2027-01-02 17:51:36.720439+00');
INSERT INTO joor.accounts VALUES ('second', '2027-01-02 17:51:44.002916+00');
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:36.865078+00', 'monitor', 1, 1);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:36.907759+00', 'export', 1, 2);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:36.909279+00', 'export', 1, 3);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:36.919423+00', 'export', 1, 4);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:36.927753+00', 'export', 1, 5);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:37.831914+00', 'monitor', 1, 6);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:37.858274+00', 'monitor', 1, 7);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:37.874351+00', 'resume', 1, 8);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:37.882315+00', 'resume', 5, 9);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:38.827975+00', 'monitor', 1, 10);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:39.841004+00', 'monitor', 1, 11);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:39.849003+00', 'monitor', 1, 12);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:39.889546+00', 'export', 1, 13);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:39.890738+00', 'export', 1, 14);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:39.90236+00', 'export', 1, 15);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:39.911372+00', 'export', 1, 16);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:39.930539+00', 'export', 1, 17);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:39.939856+00', 'export', 1, 18);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:39.959547+00', 'export', 1, 19);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:40.213553+00', 'export', 1, 20);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:40.214786+00', 'export', 1, 21);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:40.222623+00', 'export', 1, 22);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:40.229495+00', 'export', 1, 23);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:40.24227+00', 'export', 1, 24);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:40.250761+00', 'export', 1, 25);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:40.266259+00', 'export', 1, 26);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:40.845031+00', 'monitor', 1, 27);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:40.853115+00', 'monitor', 1, 28);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:40.898852+00', 'export', 1, 29);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:40.907272+00', 'export', 1, 30);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:40.925386+00', 'export', 1, 31);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:41.850161+00', 'monitor', 1, 32);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:41.859018+00', 'monitor', 1, 33);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:42.85847+00', 'monitor', 1, 34);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:42.865644+00', 'monitor', 1, 35);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:43.864047+00', 'monitor', 1, 36);
INSERT INTO joor.api_credits OVERRIDING SYSTEM VALUE VALUES ('default', '2027-01-02 17:56:43.873349+00', 'monitor', 1, 37);
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (1, 'default', '100001', '{core,images,skus,collection_membership}', false, '2027-01-02 17:51:36.986186+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (2, 'default', '100002', '{core,images,skus,collection_membership}', false, '2027-01-02 17:51:36.986243+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (3, 'default', '100003', '{core,images,skus,collection_membership}', false, '2027-01-02 17:51:36.986246+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (4, 'default', '100004', '{core,images,skus,collection_membership}', false, '2027-01-02 17:51:36.986247+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (5, 'default', '100005', '{core,images,skus,collection_membership}', false, '2027-01-02 17:51:36.986249+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (6, 'default', '100006', '{core,images,skus,collection_membership}', false, '2027-01-02 17:51:36.98625+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (7, 'default', '100007', '{core,images,skus,collection_membership}', false, '2027-01-02 17:51:36.986251+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (8, 'default', '100008', '{core,images,skus,collection_membership}', false, '2027-01-02 17:51:36.986253+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (9, 'default', '100009', '{core,images,skus,collection_membership}', false, '2027-01-02 17:51:36.986254+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (10, 'default', '100010', '{core,images,skus,collection_membership}', false, '2027-01-02 17:51:36.986255+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (11, 'default', '100011', '{core,images,skus,collection_membership}', false, '2027-01-02 17:51:36.986256+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (12, 'default', '100012', '{core,images,skus,collection_membership}', false, '2027-01-02 17:51:36.986257+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (13, 'default', '100002', '{skus}', false, '2027-01-02 17:51:37.897509+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (14, 'default', '100001', '{skus}', false, '2027-01-02 17:51:37.903698+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (15, 'default', '100003', '{core}', false, '2027-01-02 17:51:39.990082+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (16, 'default', '100001', '{}', true, '2027-01-02 17:51:40.366265+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (17, 'default', '1', '{core,images,skus,collection_membership}', false, '2027-01-02 17:51:40.504727+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (18, 'default', '5', '{core,images,skus,collection_membership}', false, '2027-01-02 17:51:41.78914+00');
INSERT INTO joor.changes OVERRIDING SYSTEM VALUE VALUES (19, 'default', '1', '{core}', false, '2027-01-02 17:51:42.57262+00');
INSERT INTO joor.changes_pruned VALUES (true, 0);
INSERT INTO joor.decisions OVERRIDING SYSTEM VALUE VALUES (1, 'default', '100001', 'product', 'missing', 'accepted', 'root', 'joorsync:accept/default/mgsdodlcoy', '2027-01-02 17:51:40.365501+00');
INSERT INTO joor.decisions OVERRIDING SYSTEM VALUE VALUES (2, 'default', '100002', 'product', 'missing', 'dismissed', 'root', 'joorsync:dismiss/default/uxp4a7trlm', '2027-01-02 17:51:40.42172+00');
INSERT INTO joor.decisions OVERRIDING SYSTEM VALUE VALUES (3, 'default', '100002', 'product', 'missing', 'reopened', 'root', 'joorsync:reopen/default/uzzwshfxdz', '2027-01-02 17:51:40.478513+00');
INSERT INTO joor.disputes VALUES ('default', '100002', 'product', 'missing', '{"id": "100002", "name": "Como Boxy Merino Blouse", "colors": [{"hex": "#36454F", "name": "Charcoal", "skus": [{"size": "XS", "barcode": "2000000100000", "sku_identifier": "BL-00001-101-XS"}, {"size": "S", "barcode": "2000000100001", "sku_identifier": "BL-00001-101-S"}, {"size": "M", "barcode": "2000000100002", "sku_identifier": "BL-00001-101-M"}, {"size": "L", "barcode": "2000000100003", "sku_identifier": "BL-00001-101-L"}, {"size": "XL", "barcode": "2000000100004", "sku_identifier": "BL-00001-101-XL"}, {"size": "XXL", "barcode": "2000000100005", "sku_identifier": "BL-00001-101-XXL"}]}], "images": [{"url": "https://images.example/BL-00001/1.jpg?v=0", "position": 1}], "prices": [{"color": "Charcoal", "currency": "USD", "retail_value": "234.00", "wholesale_value": "97.50"}, {"color": "Charcoal", "currency": "EUR", "retail_value": "215.28", "wholesale_value": "89.70"}], "categories": ["Women", "Tops"], "version_at": "2027-01-02T17:51:37.108338+00:00", "collections": [{"id": "7001", "name": "Pre-Fall 2027"}, {"id": "6001", "name": "Runway"}], "description": "Boxy fit in merino, 225 g/m². Made in Italy. Model is 5''10\" & wears the second size.", "order_minimum": 4, "product_identifier": "BL-00001"}', NULL, '2027-01-02 17:51:37.108338+00', '2027-01-02 17:51:37.886219+00', -1153680327720132496, false, 'joorsync:reconcile/default/2gfopeuel7', '2027-01-02 17:51:40.206254+00', '2027-01-02 17:51:39.989059+00', NULL, '');
INSERT INTO joor.failed_deliveries VALUES ('default', 'dlv-6ey7av-000003', '[{"at": "2027-01-02T17:51:38.839405174Z", "status": "expired", "http_status": 502}, {"at": "2027-01-02T17:51:38.839404142Z", "status": "failed", "http_status": 502}, {"at": "2027-01-02T17:51:38.839404072Z", "status": "failed", "http_status": 502}, {"at": "2027-01-02T17:51:38.83940295Z", "status": "failed", "http_status": 502}]', '2027-01-02 17:51:39.850272+00', '2027-01-02 17:51:39.850272+00');
INSERT INTO joor.failed_deliveries VALUES ('default', 'dlv-6ey7av-000004', '[{"at": "2027-01-02T17:51:38.839408769Z", "status": "expired", "http_status": 502}, {"at": "2027-01-02T17:51:38.839406766Z", "status": "failed", "http_status": 502}, {"at": "2027-01-02T17:51:38.839405404Z", "status": "failed", "http_status": 502}, {"at": "2027-01-02T17:51:38.839405334Z", "status": "failed", "http_status": 502}]', '2027-01-02 17:51:39.850272+00', '2027-01-02 17:51:39.850272+00');
INSERT INTO joor.failed_deliveries VALUES ('default', 'dlv-6ey7av-000005', '[{"at": "2027-01-02T17:51:38.83940905Z", "status": "expired", "http_status": 502}, {"at": "2027-01-02T17:51:38.839408989Z", "status": "failed", "http_status": 502}, {"at": "2027-01-02T17:51:38.839408919Z", "status": "failed", "http_status": 502}, {"at": "2027-01-02T17:51:38.839408859Z", "status": "failed", "http_status": 502}]', '2027-01-02 17:51:39.850272+00', '2027-01-02 17:51:39.850272+00');
INSERT INTO joor.feed_epochs VALUES (0, 0, '2027-01-02 17:51:36.733028+00', '2027-01-02 17:51:36.735877+00', NULL, '1798912296.441985 base/16384/16423', '{"other_files": "1798912296.000000", "other_tables": "16384 16423 736", "other_cluster": "7726269480250939163", "other_timeline": "00000001"}');
INSERT INTO joor.feed_origin VALUES (true);
INSERT INTO joor.ledger VALUES ('default', 'dlv-6ey7av-000002', '100002', 'product.updated', 'applied', '2027-01-02 17:51:37.886219+00', '2027-01-02 17:51:37.89436+00', '{"outcome":"applied","event":"product.updated","product_id":"100002","applied":["prices"]}', '\x7b2264656c69766572795f6964223a22646c762d3665793761762d303030303032222c226576656e74223a2270726f647563742e75706461746564222c226368616e676573223a5b22736b7573225d2c2264617461223a7b2270726f64756374223a7b226964223a22313030303032222c2276657273696f6e5f6174223a22323032372d30312d30325431373a35313a33372e3130383333385a222c226e616d65223a22436f6d6f20426f7879204d6572696e6f20426c6f757365222c2270726f647563745f6964656e746966696572223a22424c2d3030303031222c226465736372697074696f6e223a22426f78792066697420696e206d6572696e6f2c2032323520672f6dc2b22e204d61646520696e204974616c792e204d6f64656c20697320352731305c22202620776561727320746865207365636f6e642073697a652e222c226f726465725f6d696e696d756d223a342c2263617465676f72696573223a5b22576f6d656e222c22546f7073225d2c22696d61676573223a5b7b2275726c223a2268747470733a2f2f696d616765732e6578616d706c652f424c2d30303030312f312e6a70673f763d30222c22706f736974696f6e223a317d5d2c22636f6c6f7273223a5b7b226e616d65223a2243686172636f616c222c22686578223a2223333634353446222c22736b7573223a5b7b22736b755f6964656e746966696572223a22424c2d30303030312d3130312d5853222c2273697a65223a225853222c22626172636f6465223a2232303030303030313030303030227d2c7b22736b755f6964656e746966696572223a22424c2d30303030312d3130312d53222c2273697a65223a2253222c22626172636f6465223a2232303030303030313030303031227d2c7b22736b755f6964656e746966696572223a22424c2d30303030312d3130312d4d222c2273697a65223a224d222c22626172636f6465223a2232303030303030313030303032227d2c7b22736b755f6964656e746966696572223a22424c2d30303030312d3130312d4c222c2273697a65223a224c222c22626172636f6465223a2232303030303030313030303033227d2c7b22736b755f6964656e746966696572223a22424c2d30303030312d3130312d584c222c2273697a65223a22584c222c22626172636f6465223a2232303030303030313030303034227d2c7b22736b755f6964656e746966696572223a22424c2d30303030312d3130312d58584c222c2273697a65223a2258584c222c22626172636f6465223a2232303030303030313030303035227d5d7d5d2c22707269636573223a5b7b22636f6c6f72223a2243686172636f616c222c2263757272656e6379223a22555344222c2277686f6c6573616c655f76616c7565223a2239372e3530222c2272657461696c5f76616c7565223a223233342e3030227d2c7b22636f6c6f72223a2243686172636f616c222c2263757272656e6379223a22455552222c2277686f6c6573616c655f76616c7565223a2238392e3730222c2272657461696c5f76616c7565223a223231352e3238227d5d2c22636f6c6c656374696f6e73223a5b7b226964223a2237303031222c226e616d65223a225072652d46616c6c2032303237227d2c7b226964223a2236303031222c226e616d65223a2252756e776179227d5d7d7d7d');
INSERT INTO joor.ledger VALUES ('default', 'dlv-6ey7av-000001', '100001', 'product.updated', 'applied', '2027-01-02 17:51:37.891163+00', '2027-01-02 17:51:37.902996+00', '{"outcome":"applied","event":"product.updated","product_id":"100001","applied":["prices"]}', '\x7b2264656c69766572795f6964223a22646c762d3665793761762d303030303031222c226576656e74223a2270726f647563742e75706461746564222c226368616e676573223a5b22736b7573225d2c2264617461223a7b2270726f64756374223a7b226964223a22313030303031222c2276657273696f6e5f6174223a22323032372d30312d30325431373a35313a33372e3130383234385a222c226e616d65223a2253c3b872656e2043726f70706564205477696c6c20436172646967616e222c2270726f647563745f6964656e746966696572223a2243412d3030303030222c226465736372697074696f6e223a2243726f707065642066697420696e207477696c6c2c2031363020672f6dc2b22e204d61646520696e20506f72747567616c2e204d6f64656c20697320352731305c22202620776561727320746865207365636f6e642073697a652e222c226f726465725f6d696e696d756d223a322c2263617465676f72696573223a5b22576f6d656e222c224b6e697477656172225d2c22696d61676573223a5b7b2275726c223a2268747470733a2f2f696d616765732e6578616d706c652f43412d30303030302f312e6a70673f763d30222c22706f736974696f6e223a317d2c7b2275726c223a2268747470733a2f2f696d616765732e6578616d706c652f43412d30303030302f322e6a70673f763d30222c22706f736974696f6e223a327d5d2c22636f6c6f7273223a5b7b226e616d65223a22426c61636b222c22686578223a2223313131313131222c22736b7573223a5b7b22736b755f6964656e746966696572223a2243412d30303030302d3130312d5853222c2273697a65223a225853222c22626172636f6465223a2232303030303030303030303030227d2c7b22736b755f6964656e746966696572223a2243412d30303030302d3130312d53222c2273697a65223a2253222c22626172636f6465223a2232303030303030303030303031227d2c7b22736b755f6964656e746966696572223a2243412d30303030302d3130312d4d222c2273697a65223a224d222c22626172636f6465223a2232303030303030303030303032227d2c7b22736b755f6964656e746966696572223a2243412d30303030302d3130312d4c222c2273697a65223a224c222c22626172636f6465223a2232303030303030303030303033227d2c7b22736b755f6964656e746966696572223a2243412d30303030302d3130312d584c222c2273697a65223a22584c222c22626172636f6465223a2232303030303030303030303034227d2c7b22736b755f6964656e746966696572223a2243412d30303030302d3130312d58584c222c2273697a65223a2258584c222c22626172636f6465223a2232303030303030303030303035227d5d7d2c7b226e616d65223a22c389637275222c22686578223a2223463345414437222c22736b7573223a5b7b22736b755f6964656e746966696572223a2243412d30303030302d3130322d5853222c2273697a65223a225853222c22626172636f6465223a2232303030303030303030303036227d2c7b22736b755f6964656e746966696572223a2243412d30303030302d3130322d53222c2273697a65223a2253222c22626172636f6465223a2232303030303030303030303037227d2c7b22736b755f6964656e746966696572223a2243412d30303030302d3130322d4d222c2273697a65223a224d222c22626172636f6465223a2232303030303030303030303038227d2c7b22736b755f6964656e746966696572223a2243412d30303030302d3130322d4c222c2273697a65223a224c222c22626172636f6465223a2232303030303030303030303039227d2c7b22736b755f6964656e746966696572223a2243412d30303030302d3130322d584c222c2273697a65223a22584c222c22626172636f6465223a2232303030303030303030303130227d2c7b22736b755f6964656e746966696572223a2243412d30303030302d3130322d58584c222c2273697a65223a2258584c222c22626172636f6465223a2232303030303030303030303131227d5d7d5d2c22707269636573223a5b7b22636f6c6f72223a22426c61636b222c2263757272656e6379223a22555344222c2277686f6c6573616c655f76616c7565223a223131322e3530222c2272657461696c5f76616c7565223a223237302e3030227d2c7b22636f6c6f72223a22426c61636b222c2263757272656e6379223a22455552222c2277686f6c6573616c655f76616c7565223a223130332e3530222c2272657461696c5f76616c7565223a223234382e3430227d2c7b22636f6c6f72223a22c389637275222c2263757272656e6379223a22555344222c2277686f6c6573616c655f76616c7565223a223131322e3530222c2272657461696c5f76616c7565223a223237302e3030227d2c7b22636f6c6f72223a22c389637275222c2263757272656e6379223a22455552222c2277686f6c6573616c655f76616c7565223a223130332e3530222c2272657461696c5f76616c7565223a223234382e3430227d5d2c22636f6c6c656374696f6e73223a5b7b226964223a2237303030222c226e616d65223a22537072696e672f53756d6d65722032303237227d2c7b226964223a2236303030222c226e616d65223a22457373656e7469616c73227d5d7d7d7d');
INSERT INTO joor.ledger VALUES ('default', 'created', '1', 'product.created', 'applied', '2027-01-02 17:51:40.498767+00', '2027-01-02 17:51:40.504522+00', '{"outcome":"applied","event":"product.created","product_id":"1","applied":["core","colors","prices"]}', '\x7b226576656e74223a2270726f647563742e63726561746564222c226368616e676573223a5b22636f7265222c22736b7573225d2c2264617461223a7b2270726f64756374223a7b226964223a2231222c2276657273696f6e5f6174223a22323032352d30332d30315430303a30303a30325a222c226e616d65223a2241222c22707269636573223a5b31392e3939303030303030303030303030303030315d7d7d7d');
INSERT INTO joor.ledger VALUES ('default', 'deleted', '2', 'product.deleted', 'unchanged', '2027-01-02 17:51:40.525255+00', '2027-01-02 17:51:40.531106+00', '{"outcome":"unchanged","event":"product.deleted","product_id":"2","reason":"the product was not in the mirror; the delete is remembered"}', '\x7b226576656e74223a2270726f647563742e64656c65746564222c2264617461223a7b2270726f647563745f6964223a2232227d7d');
INSERT INTO joor.ledger VALUES ('default', 'failed', NULL, NULL, 'failed', '2027-01-02 17:51:40.545861+00', '2027-01-02 17:51:40.551573+00', '{"outcome":"failed","reason":"not valid JSON: invalid character ''o'' in literal null (expecting ''u'') after offset 1"}', '\x6e6f74204a534f4e');
INSERT INTO joor.ledger VALUES ('default', 'drained', '5', 'product.created', 'applied', '2027-01-02 17:51:41.721417+00', '2027-01-02 17:51:41.788763+00', '{"outcome":"applied","event":"product.created","product_id":"5","applied":["core"]}', '\x7b226576656e74223a2270726f647563742e63726561746564222c226368616e676573223a5b22636f7265225d2c2264617461223a7b2270726f64756374223a7b226964223a2235222c2276657273696f6e5f6174223a22323032352d30332d30315430303a30303a30315a222c226e616d65223a22647261696e6564227d7d7d');
INSERT INTO joor.ledger VALUES ('default', 'retried', '1', 'product.updated', 'applied', '2027-01-02 17:51:40.549706+00', '2027-01-02 17:51:42.572183+00', '{"outcome":"applied","event":"product.updated","product_id":"1","applied":["core"]}', '\x7b226576656e74223a2270726f647563742e75706461746564222c226368616e676573223a5b22636f7265225d2c2264617461223a7b2270726f64756374223a7b226964223a2231222c2276657273696f6e5f6174223a22323032352d30332d30315430303a30303a30335a222c226e616d65223a2272657472696564227d7d7d');
INSERT INTO joor.mirror_migrations VALUES (1, 0, true, '2027-01-02 17:51:36.698911');
INSERT INTO joor.mirror_migrations VALUES (2, 1, true, '2027-01-02 17:51:36.703003');
INSERT INTO joor.mirror_migrations VALUES (3, 2, true, '2027-01-02 17:51:36.709277');
INSERT INTO joor.mirror_migrations VALUES (4, 3, true, '2027-01-02 17:51:36.716026');
INSERT INTO joor.mirror_migrations VALUES (5, 4, true, '2027-01-02 17:51:36.720439');
INSERT INTO joor.mirror_migrations VALUES (6, 5, true, '2027-01-02 17:51:36.722311');
INSERT INTO joor.mirror_migrations VALUES (7, 6, true, '2027-01-02 17:51:36.731742');
INSERT INTO joor.mirror_migrations VALUES (8, 7, true, '2027-01-02 17:51:36.733028');
INSERT INTO joor.mirror_migrations VALUES (9, 8, true, '2027-01-02 17:51:36.736802');
INSERT INTO joor.product_state VALUES ('default', '100002', true, 31, '2027-01-02 17:51:37.108338+00', NULL, '{"parts":[{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":11083590259313934756,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":7950040668973771802,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:37.108338Z","arrived_at":"2027-01-02T17:51:37.886219Z","hash":12139529678629568084,"source":"dlv-6ey7av-000002","named_at":"2027-01-02T17:51:37.886219Z"},{"version_at":"2027-01-02T17:51:37.108338Z","arrived_at":"2027-01-02T17:51:37.886219Z","hash":9908982238527522194,"source":"dlv-6ey7av-000002","named_at":"2027-01-02T17:51:37.886219Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":14337933172591898839,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"}],"version_at":"2027-01-02T17:51:37.108338Z","alive_at":"2027-01-02T17:51:37.108338Z"}', '{"name": "Como Boxy Merino Blouse", "categories": ["Women", "Tops"], "description": "Boxy fit in merino, 225 g/m². Made in Italy. Model is 5''10\" & wears the second size.", "order_minimum": 4, "product_identifier": "BL-00001"}', '[{"url": "https://images.example/BL-00001/1.jpg?v=0", "position": 1}]', '[{"hex": "#36454F", "name": "Charcoal", "skus": [{"size": "XS", "barcode": "2000000100000", "sku_identifier": "BL-00001-101-XS"}, {"size": "S", "barcode": "2000000100001", "sku_identifier": "BL-00001-101-S"}, {"size": "M", "barcode": "2000000100002", "sku_identifier": "BL-00001-101-M"}, {"size": "L", "barcode": "2000000100003", "sku_identifier": "BL-00001-101-L"}, {"size": "XL", "barcode": "2000000100004", "sku_identifier": "BL-00001-101-XL"}, {"size": "XXL", "barcode": "2000000100005", "sku_identifier": "BL-00001-101-XXL"}]}]', '[{"color": "Charcoal", "currency": "USD", "retail_value": "234.00", "wholesale_value": "97.50"}, {"color": "Charcoal", "currency": "EUR", "retail_value": "215.28", "wholesale_value": "89.70"}]', '[{"id": "7001", "name": "Pre-Fall 2027"}, {"id": "6001", "name": "Runway"}]');
INSERT INTO joor.product_state VALUES ('default', '100003', true, 31, '2027-01-02 17:51:38.839347+00', NULL, '{"parts":[{"version_at":"2027-01-02T17:51:38.839347Z","arrived_at":"2027-01-02T17:51:39.878312Z","hash":4354109395141560528,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:39.878312Z"},{"version_at":"2027-01-02T17:51:38.839347Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":7046870577931556637,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:38.839347Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":10231054454016937637,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:38.839347Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":6596532336149254995,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:38.839347Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":611936700907266288,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"}],"version_at":"2027-01-02T17:51:38.839347Z","alive_at":"2027-01-02T17:51:38.839347Z","version_from_export":true}', '{"name": "Juniper Slim Twill Trouser", "categories": ["Women", "Bottoms"], "description": "Slim fit in twill, 292 g/m². Made in Italy. Model is 5''10\" & wears the second size.", "order_minimum": 2, "product_identifier": "TR-00002"}', '[{"url": "https://images.example/TR-00002/1.jpg?v=0", "position": 1}, {"url": "https://images.example/TR-00002/2.jpg?v=0", "position": 2}, {"url": "https://images.example/TR-00002/3.jpg?v=0", "position": 3}]', '[{"hex": "#F3EAD7", "name": "Écru", "skus": [{"size": "24", "barcode": "2000000200000", "sku_identifier": "TR-00002-101-24"}, {"size": "26", "barcode": "2000000200001", "sku_identifier": "TR-00002-101-26"}, {"size": "28", "barcode": "2000000200002", "sku_identifier": "TR-00002-101-28"}, {"size": "30", "barcode": "2000000200003", "sku_identifier": "TR-00002-101-30"}, {"size": "32", "barcode": "2000000200004", "sku_identifier": "TR-00002-101-32"}, {"size": "34", "barcode": "2000000200005", "sku_identifier": "TR-00002-101-34"}]}, {"hex": "#1B2A49", "name": "Navy", "skus": [{"size": "24", "barcode": "2000000200006", "sku_identifier": "TR-00002-102-24"}, {"size": "26", "barcode": "2000000200007", "sku_identifier": "TR-00002-102-26"}, {"size": "28", "barcode": "2000000200008", "sku_identifier": "TR-00002-102-28"}, {"size": "30", "barcode": "2000000200009", "sku_identifier": "TR-00002-102-30"}, {"size": "32", "barcode": "2000000200010", "sku_identifier": "TR-00002-102-32"}, {"size": "34", "barcode": "2000000200011", "sku_identifier": "TR-00002-102-34"}]}, {"hex": "#6B6B3A", "name": "Olive", "skus": [{"size": "24", "barcode": "2000000200012", "sku_identifier": "TR-00002-103-24"}, {"size": "26", "barcode": "2000000200013", "sku_identifier": "TR-00002-103-26"}, {"size": "28", "barcode": "2000000200014", "sku_identifier": "TR-00002-103-28"}, {"size": "30", "barcode": "2000000200015", "sku_identifier": "TR-00002-103-30"}, {"size": "32", "barcode": "2000000200016", "sku_identifier": "TR-00002-103-32"}, {"size": "34", "barcode": "2000000200017", "sku_identifier": "TR-00002-103-34"}]}]', '[{"color": "Écru", "currency": "USD", "retail_value": "242.40", "wholesale_value": "101.00"}, {"color": "Écru", "currency": "EUR", "retail_value": "223.00", "wholesale_value": "92.92"}, {"color": "Navy", "currency": "USD", "retail_value": "242.40", "wholesale_value": "101.00"}, {"color": "Navy", "currency": "EUR", "retail_value": "223.00", "wholesale_value": "92.92"}, {"color": "Olive", "currency": "USD", "retail_value": "242.40", "wholesale_value": "101.00"}, {"color": "Olive", "currency": "EUR", "retail_value": "223.00", "wholesale_value": "92.92"}]', '[{"id": "7003", "name": "Resort 2027"}, {"id": "6003", "name": "Carry-over"}]');
INSERT INTO joor.product_state VALUES ('default', '100001', false, 0, '2027-01-02 17:51:37.108248+00', NULL, '{"parts":[{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":8402325503201733877,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":11937363159870571368,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:37.108248Z","arrived_at":"2027-01-02T17:51:37.891163Z","hash":324087111509270819,"source":"dlv-6ey7av-000001","named_at":"2027-01-02T17:51:37.891163Z"},{"version_at":"2027-01-02T17:51:37.108248Z","arrived_at":"2027-01-02T17:51:37.891163Z","hash":865417101593740881,"source":"dlv-6ey7av-000001","named_at":"2027-01-02T17:51:37.891163Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":16703043078609579308,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"}],"version_at":"2027-01-02T17:51:37.108248Z","alive_at":"2027-01-02T17:51:37.108248Z","deleted_at":"2027-01-02T17:51:40.206254Z","deleted_by":"joorsync:accept/default/mgsdodlcoy","delete_accepted":true}', '{"name": "Søren Cropped Twill Cardigan", "categories": ["Women", "Knitwear"], "description": "Cropped fit in twill, 160 g/m². Made in Portugal. Model is 5''10\" & wears the second size.", "order_minimum": 2, "product_identifier": "CA-00000"}', '[{"url": "https://images.example/CA-00000/1.jpg?v=0", "position": 1}, {"url": "https://images.example/CA-00000/2.jpg?v=0", "position": 2}]', '[{"hex": "#111111", "name": "Black", "skus": [{"size": "XS", "barcode": "2000000000000", "sku_identifier": "CA-00000-101-XS"}, {"size": "S", "barcode": "2000000000001", "sku_identifier": "CA-00000-101-S"}, {"size": "M", "barcode": "2000000000002", "sku_identifier": "CA-00000-101-M"}, {"size": "L", "barcode": "2000000000003", "sku_identifier": "CA-00000-101-L"}, {"size": "XL", "barcode": "2000000000004", "sku_identifier": "CA-00000-101-XL"}, {"size": "XXL", "barcode": "2000000000005", "sku_identifier": "CA-00000-101-XXL"}]}, {"hex": "#F3EAD7", "name": "Écru", "skus": [{"size": "XS", "barcode": "2000000000006", "sku_identifier": "CA-00000-102-XS"}, {"size": "S", "barcode": "2000000000007", "sku_identifier": "CA-00000-102-S"}, {"size": "M", "barcode": "2000000000008", "sku_identifier": "CA-00000-102-M"}, {"size": "L", "barcode": "2000000000009", "sku_identifier": "CA-00000-102-L"}, {"size": "XL", "barcode": "2000000000010", "sku_identifier": "CA-00000-102-XL"}, {"size": "XXL", "barcode": "2000000000011", "sku_identifier": "CA-00000-102-XXL"}]}]', '[{"color": "Black", "currency": "USD", "retail_value": "270.00", "wholesale_value": "112.50"}, {"color": "Black", "currency": "EUR", "retail_value": "248.40", "wholesale_value": "103.50"}, {"color": "Écru", "currency": "USD", "retail_value": "270.00", "wholesale_value": "112.50"}, {"color": "Écru", "currency": "EUR", "retail_value": "248.40", "wholesale_value": "103.50"}]', '[{"id": "7000", "name": "Spring/Summer 2027"}, {"id": "6000", "name": "Essentials"}]');
INSERT INTO joor.product_state VALUES ('default', '100004', true, 31, '2027-01-02 17:51:33.817161+00', NULL, '{"parts":[{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":9582914270203903945,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":11909367341189284026,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":64839094611500069,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":16338632951690673767,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":9748513407600591303,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"}],"version_at":"2027-01-02T17:51:33.817161Z","alive_at":"2027-01-02T17:51:36.897903Z","version_from_export":true}', '{"name": "Isla Slim Twill Slip Dress", "categories": ["Women", "Dresses"], "description": "Slim fit in twill, 262 g/m². Made in Japan. Model is 5''10\" & wears the second size.", "order_minimum": 6, "product_identifier": "SL-00003"}', '[{"url": "https://images.example/SL-00003/1.jpg?v=0", "position": 1}]', '[{"hex": "#5C1A2B", "name": "Bordeaux", "skus": [{"size": "0", "barcode": "2000000300000", "sku_identifier": "SL-00003-101-0"}, {"size": "2", "barcode": "2000000300001", "sku_identifier": "SL-00003-101-2"}, {"size": "4", "barcode": "2000000300002", "sku_identifier": "SL-00003-101-4"}, {"size": "6", "barcode": "2000000300003", "sku_identifier": "SL-00003-101-6"}, {"size": "8", "barcode": "2000000300004", "sku_identifier": "SL-00003-101-8"}, {"size": "10", "barcode": "2000000300005", "sku_identifier": "SL-00003-101-10"}]}]', '[{"color": "Bordeaux", "currency": "USD", "retail_value": "340.80", "wholesale_value": "142.00"}, {"color": "Bordeaux", "currency": "EUR", "retail_value": "313.53", "wholesale_value": "130.64"}]', '[{"id": "7002", "name": "Autumn/Winter 2027"}, {"id": "6002", "name": "Best Sellers"}]');
INSERT INTO joor.product_state VALUES ('default', '100005', true, 31, '2027-01-02 17:51:33.817161+00', NULL, '{"parts":[{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":15221015584690130887,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":10797669962482073825,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":13663014850884013559,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":16417233658784462901,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":611936700907266288,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"}],"version_at":"2027-01-02T17:51:33.817161Z","alive_at":"2027-01-02T17:51:36.897903Z","version_from_export":true}', '{"name": "Amélie Boxy Corduroy Blazer", "categories": ["Women", "Tailoring"], "description": "Boxy fit in corduroy, 159 g/m². Made in Japan. Model is 5''10\" & wears the second size.", "order_minimum": 8, "product_identifier": "BL-00004"}', '[{"url": "https://images.example/BL-00004/1.jpg?v=0", "position": 1}, {"url": "https://images.example/BL-00004/2.jpg?v=0", "position": 2}, {"url": "https://images.example/BL-00004/3.jpg?v=0", "position": 3}]', '[{"hex": "#6B6B3A", "name": "Olive", "skus": [{"size": "0", "barcode": "2000000400000", "sku_identifier": "BL-00004-101-0"}, {"size": "2", "barcode": "2000000400001", "sku_identifier": "BL-00004-101-2"}, {"size": "4", "barcode": "2000000400002", "sku_identifier": "BL-00004-101-4"}, {"size": "6", "barcode": "2000000400003", "sku_identifier": "BL-00004-101-6"}, {"size": "8", "barcode": "2000000400004", "sku_identifier": "BL-00004-101-8"}, {"size": "10", "barcode": "2000000400005", "sku_identifier": "BL-00004-101-10"}]}, {"hex": "#C19A6B", "name": "Camel", "skus": [{"size": "0", "barcode": "2000000400006", "sku_identifier": "BL-00004-102-0"}, {"size": "2", "barcode": "2000000400007", "sku_identifier": "BL-00004-102-2"}, {"size": "4", "barcode": "2000000400008", "sku_identifier": "BL-00004-102-4"}, {"size": "6", "barcode": "2000000400009", "sku_identifier": "BL-00004-102-6"}, {"size": "8", "barcode": "2000000400010", "sku_identifier": "BL-00004-102-8"}, {"size": "10", "barcode": "2000000400011", "sku_identifier": "BL-00004-102-10"}]}, {"hex": "#5C1A2B", "name": "Bordeaux", "skus": [{"size": "0", "barcode": "2000000400012", "sku_identifier": "BL-00004-103-0"}, {"size": "2", "barcode": "2000000400013", "sku_identifier": "BL-00004-103-2"}, {"size": "4", "barcode": "2000000400014", "sku_identifier": "BL-00004-103-4"}, {"size": "6", "barcode": "2000000400015", "sku_identifier": "BL-00004-103-6"}, {"size": "8", "barcode": "2000000400016", "sku_identifier": "BL-00004-103-8"}, {"size": "10", "barcode": "2000000400017", "sku_identifier": "BL-00004-103-10"}]}]', '[{"color": "Olive", "currency": "USD", "retail_value": "549.60", "wholesale_value": "229.00"}, {"color": "Olive", "currency": "EUR", "retail_value": "505.63", "wholesale_value": "210.68"}, {"color": "Camel", "currency": "USD", "retail_value": "549.60", "wholesale_value": "229.00"}, {"color": "Camel", "currency": "EUR", "retail_value": "505.63", "wholesale_value": "210.68"}, {"color": "Bordeaux", "currency": "USD", "retail_value": "549.60", "wholesale_value": "229.00"}, {"color": "Bordeaux", "currency": "EUR", "retail_value": "505.63", "wholesale_value": "210.68"}]', '[{"id": "7003", "name": "Resort 2027"}, {"id": "6003", "name": "Carry-over"}]');
INSERT INTO joor.product_state VALUES ('default', '100006', true, 31, '2027-01-02 17:51:33.817161+00', NULL, '{"parts":[{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":3714689316490876644,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":11607977973203479874,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":13719173524120940262,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":442802158122738474,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":9748513407600591303,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"}],"version_at":"2027-01-02T17:51:33.817161Z","alive_at":"2027-01-02T17:51:36.897903Z","version_from_export":true}', '{"name": "Odessa Relaxed Crêpe Blouse", "categories": ["Women", "Tops"], "description": "Relaxed fit in crêpe, 318 g/m². Made in Portugal. Model is 5''10\" & wears the second size.", "order_minimum": 6, "product_identifier": "BL-00005"}', '[{"url": "https://images.example/BL-00005/1.jpg?v=0", "position": 1}, {"url": "https://images.example/BL-00005/2.jpg?v=0", "position": 2}, {"url": "https://images.example/BL-00005/3.jpg?v=0", "position": 3}]', '[{"hex": "#111111", "name": "Black", "skus": [{"size": "XS", "barcode": "2000000500000", "sku_identifier": "BL-00005-101-XS"}, {"size": "S", "barcode": "2000000500001", "sku_identifier": "BL-00005-101-S"}, {"size": "M", "barcode": "2000000500002", "sku_identifier": "BL-00005-101-M"}, {"size": "L", "barcode": "2000000500003", "sku_identifier": "BL-00005-101-L"}, {"size": "XL", "barcode": "2000000500004", "sku_identifier": "BL-00005-101-XL"}, {"size": "XXL", "barcode": "2000000500005", "sku_identifier": "BL-00005-101-XXL"}]}, {"hex": "#F3EAD7", "name": "Écru", "skus": [{"size": "XS", "barcode": "2000000500006", "sku_identifier": "BL-00005-102-XS"}, {"size": "S", "barcode": "2000000500007", "sku_identifier": "BL-00005-102-S"}, {"size": "M", "barcode": "2000000500008", "sku_identifier": "BL-00005-102-M"}, {"size": "L", "barcode": "2000000500009", "sku_identifier": "BL-00005-102-L"}, {"size": "XL", "barcode": "2000000500010", "sku_identifier": "BL-00005-102-XL"}, {"size": "XXL", "barcode": "2000000500011", "sku_identifier": "BL-00005-102-XXL"}]}, {"hex": "#1B2A49", "name": "Navy", "skus": [{"size": "XS", "barcode": "2000000500012", "sku_identifier": "BL-00005-103-XS"}, {"size": "S", "barcode": "2000000500013", "sku_identifier": "BL-00005-103-S"}, {"size": "M", "barcode": "2000000500014", "sku_identifier": "BL-00005-103-M"}, {"size": "L", "barcode": "2000000500015", "sku_identifier": "BL-00005-103-L"}, {"size": "XL", "barcode": "2000000500016", "sku_identifier": "BL-00005-103-XL"}, {"size": "XXL", "barcode": "2000000500017", "sku_identifier": "BL-00005-103-XXL"}]}]', '[{"color": "Black", "currency": "USD", "retail_value": "259.20", "wholesale_value": "108.00"}, {"color": "Black", "currency": "EUR", "retail_value": "238.46", "wholesale_value": "99.36"}, {"color": "Écru", "currency": "USD", "retail_value": "259.20", "wholesale_value": "108.00"}, {"color": "Écru", "currency": "EUR", "retail_value": "238.46", "wholesale_value": "99.36"}, {"color": "Navy", "currency": "USD", "retail_value": "259.20", "wholesale_value": "108.00"}, {"color": "Navy", "currency": "EUR", "retail_value": "238.46", "wholesale_value": "99.36"}]', '[{"id": "7002", "name": "Autumn/Winter 2027"}, {"id": "6002", "name": "Best Sellers"}]');
INSERT INTO joor.product_state VALUES ('default', '100007', true, 31, '2027-01-02 17:51:33.817161+00', NULL, '{"parts":[{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":2883563306618632313,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":11924558603467359273,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":8790992137946974590,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":9441090420531463565,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":16703043078609579308,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"}],"version_at":"2027-01-02T17:51:33.817161Z","alive_at":"2027-01-02T17:51:36.897903Z","version_from_export":true}', '{"name": "Marlow Cropped Twill Blouse", "categories": ["Women", "Tops"], "description": "Cropped fit in twill, 280 g/m². Made in Italy. Model is 5''10\" & wears the second size.", "order_minimum": 2, "product_identifier": "BL-00006"}', '[{"url": "https://images.example/BL-00006/1.jpg?v=0", "position": 1}, {"url": "https://images.example/BL-00006/2.jpg?v=0", "position": 2}, {"url": "https://images.example/BL-00006/3.jpg?v=0", "position": 3}]', '[{"hex": "#8A8A8A", "name": "Salt & Pepper", "skus": [{"size": "XS", "barcode": "2000000600000", "sku_identifier": "BL-00006-101-XS"}, {"size": "S", "barcode": "2000000600001", "sku_identifier": "BL-00006-101-S"}, {"size": "M", "barcode": "2000000600002", "sku_identifier": "BL-00006-101-M"}, {"size": "L", "barcode": "2000000600003", "sku_identifier": "BL-00006-101-L"}, {"size": "XL", "barcode": "2000000600004", "sku_identifier": "BL-00006-101-XL"}, {"size": "XXL", "barcode": "2000000600005", "sku_identifier": "BL-00006-101-XXL"}]}, {"hex": "#111111", "name": "Black", "skus": [{"size": "XS", "barcode": "2000000600006", "sku_identifier": "BL-00006-102-XS"}, {"size": "S", "barcode": "2000000600007", "sku_identifier": "BL-00006-102-S"}, {"size": "M", "barcode": "2000000600008", "sku_identifier": "BL-00006-102-M"}, {"size": "L", "barcode": "2000000600009", "sku_identifier": "BL-00006-102-L"}, {"size": "XL", "barcode": "2000000600010", "sku_identifier": "BL-00006-102-XL"}, {"size": "XXL", "barcode": "2000000600011", "sku_identifier": "BL-00006-102-XXL"}]}, {"hex": "#F3EAD7", "name": "Écru", "skus": [{"size": "XS", "barcode": "2000000600012", "sku_identifier": "BL-00006-103-XS"}, {"size": "S", "barcode": "2000000600013", "sku_identifier": "BL-00006-103-S"}, {"size": "M", "barcode": "2000000600014", "sku_identifier": "BL-00006-103-M"}, {"size": "L", "barcode": "2000000600015", "sku_identifier": "BL-00006-103-L"}, {"size": "XL", "barcode": "2000000600016", "sku_identifier": "BL-00006-103-XL"}, {"size": "XXL", "barcode": "2000000600017", "sku_identifier": "BL-00006-103-XXL"}]}]', '[{"color": "Salt & Pepper", "currency": "USD", "retail_value": "168.00", "wholesale_value": "70.00"}, {"color": "Salt & Pepper", "currency": "EUR", "retail_value": "154.56", "wholesale_value": "64.40"}, {"color": "Black", "currency": "USD", "retail_value": "168.00", "wholesale_value": "70.00"}, {"color": "Black", "currency": "EUR", "retail_value": "154.56", "wholesale_value": "64.40"}, {"color": "Écru", "currency": "USD", "retail_value": "168.00", "wholesale_value": "70.00"}, {"color": "Écru", "currency": "EUR", "retail_value": "154.56", "wholesale_value": "64.40"}]', '[{"id": "7000", "name": "Spring/Summer 2027"}, {"id": "6000", "name": "Essentials"}]');
INSERT INTO joor.product_state VALUES ('default', '100008', true, 31, '2027-01-02 17:51:33.817161+00', NULL, '{"parts":[{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":1549281212708535508,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":676442292647454619,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":3317352438719573425,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":3818510599585417853,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":9748513407600591303,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"}],"version_at":"2027-01-02T17:51:33.817161Z","alive_at":"2027-01-02T17:51:36.897903Z","version_from_export":true}', '{"name": "Harbour Cropped Merino Blazer", "categories": ["Women", "Tailoring"], "description": "Cropped fit in merino, 254 g/m². Made in Peru. Model is 5''10\" & wears the second size.", "order_minimum": 6, "product_identifier": "BL-00007"}', '[{"url": "https://images.example/BL-00007/1.jpg?v=0", "position": 1}, {"url": "https://images.example/BL-00007/2.jpg?v=0", "position": 2}]', '[{"hex": "#36454F", "name": "Charcoal", "skus": [{"size": "0", "barcode": "2000000700000", "sku_identifier": "BL-00007-101-0"}, {"size": "2", "barcode": "2000000700001", "sku_identifier": "BL-00007-101-2"}, {"size": "4", "barcode": "2000000700002", "sku_identifier": "BL-00007-101-4"}, {"size": "6", "barcode": "2000000700003", "sku_identifier": "BL-00007-101-6"}, {"size": "8", "barcode": "2000000700004", "sku_identifier": "BL-00007-101-8"}, {"size": "10", "barcode": "2000000700005", "sku_identifier": "BL-00007-101-10"}]}, {"hex": "#E8C4C4", "name": "Blush", "skus": [{"size": "0", "barcode": "2000000700006", "sku_identifier": "BL-00007-102-0"}, {"size": "2", "barcode": "2000000700007", "sku_identifier": "BL-00007-102-2"}, {"size": "4", "barcode": "2000000700008", "sku_identifier": "BL-00007-102-4"}, {"size": "6", "barcode": "2000000700009", "sku_identifier": "BL-00007-102-6"}, {"size": "8", "barcode": "2000000700010", "sku_identifier": "BL-00007-102-8"}, {"size": "10", "barcode": "2000000700011", "sku_identifier": "BL-00007-102-10"}]}]', '[{"color": "Charcoal", "currency": "USD", "retail_value": "489.60", "wholesale_value": "204.00"}, {"color": "Charcoal", "currency": "EUR", "retail_value": "450.43", "wholesale_value": "187.68"}, {"color": "Blush", "currency": "USD", "retail_value": "489.60", "wholesale_value": "204.00"}, {"color": "Blush", "currency": "EUR", "retail_value": "450.43", "wholesale_value": "187.68"}]', '[{"id": "7002", "name": "Autumn/Winter 2027"}, {"id": "6002", "name": "Best Sellers"}]');
INSERT INTO joor.product_state VALUES ('default', '100009', true, 31, '2027-01-02 17:51:33.817161+00', NULL, '{"parts":[{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":9387871535313026883,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":15988228711681108848,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":11955712559857751250,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":15043499869644000161,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":611936700907266288,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"}],"version_at":"2027-01-02T17:51:33.817161Z","alive_at":"2027-01-02T17:51:36.897903Z","version_from_export":true}', '{"name": "Isla Tailored Merino Crewneck", "categories": ["Women", "Knitwear"], "description": "Tailored fit in merino, 211 g/m². Made in Italy. Model is 5''10\" & wears the second size.", "order_minimum": 8, "product_identifier": "CR-00008"}', '[{"url": "https://images.example/CR-00008/1.jpg?v=0", "position": 1}]', '[{"hex": "#6B6B3A", "name": "Olive", "skus": [{"size": "XS", "barcode": "2000000800000", "sku_identifier": "CR-00008-101-XS"}, {"size": "S", "barcode": "2000000800001", "sku_identifier": "CR-00008-101-S"}, {"size": "M", "barcode": "2000000800002", "sku_identifier": "CR-00008-101-M"}, {"size": "L", "barcode": "2000000800003", "sku_identifier": "CR-00008-101-L"}, {"size": "XL", "barcode": "2000000800004", "sku_identifier": "CR-00008-101-XL"}, {"size": "XXL", "barcode": "2000000800005", "sku_identifier": "CR-00008-101-XXL"}]}]', '[{"color": "Olive", "currency": "USD", "retail_value": "254.40", "wholesale_value": "106.00"}, {"color": "Olive", "currency": "EUR", "retail_value": "234.04", "wholesale_value": "97.52"}]', '[{"id": "7003", "name": "Resort 2027"}, {"id": "6003", "name": "Carry-over"}]');
INSERT INTO joor.product_state VALUES ('default', '100010', true, 31, '2027-01-02 17:51:33.817161+00', NULL, '{"parts":[{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":8516559525781878661,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":11839403592538279560,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":8310079722265518337,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":9858918902536911624,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":14337933172591898839,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"}],"version_at":"2027-01-02T17:51:33.817161Z","alive_at":"2027-01-02T17:51:36.897903Z","version_from_export":true}', '{"name": "Como Oversized Silk Wrap Dress", "categories": ["Women", "Dresses"], "description": "Oversized fit in silk, 289 g/m². Made in Scotland. Model is 5''10\" & wears the second size.", "order_minimum": 4, "product_identifier": "WR-00009"}', '[{"url": "https://images.example/WR-00009/1.jpg?v=0", "position": 1}, {"url": "https://images.example/WR-00009/2.jpg?v=0", "position": 2}]', '[{"hex": "#F3EAD7", "name": "Écru", "skus": [{"size": "0", "barcode": "2000000900000", "sku_identifier": "WR-00009-101-0"}, {"size": "2", "barcode": "2000000900001", "sku_identifier": "WR-00009-101-2"}, {"size": "4", "barcode": "2000000900002", "sku_identifier": "WR-00009-101-4"}, {"size": "6", "barcode": "2000000900003", "sku_identifier": "WR-00009-101-6"}, {"size": "8", "barcode": "2000000900004", "sku_identifier": "WR-00009-101-8"}, {"size": "10", "barcode": "2000000900005", "sku_identifier": "WR-00009-101-10"}]}, {"hex": "#1B2A49", "name": "Navy", "skus": [{"size": "0", "barcode": "2000000900006", "sku_identifier": "WR-00009-102-0"}, {"size": "2", "barcode": "2000000900007", "sku_identifier": "WR-00009-102-2"}, {"size": "4", "barcode": "2000000900008", "sku_identifier": "WR-00009-102-4"}, {"size": "6", "barcode": "2000000900009", "sku_identifier": "WR-00009-102-6"}, {"size": "8", "barcode": "2000000900010", "sku_identifier": "WR-00009-102-8"}, {"size": "10", "barcode": "2000000900011", "sku_identifier": "WR-00009-102-10"}]}]', '[{"color": "Écru", "currency": "USD", "retail_value": "357.60", "wholesale_value": "149.00"}, {"color": "Écru", "currency": "EUR", "retail_value": "328.99", "wholesale_value": "137.08"}, {"color": "Navy", "currency": "USD", "retail_value": "357.60", "wholesale_value": "149.00"}, {"color": "Navy", "currency": "EUR", "retail_value": "328.99", "wholesale_value": "137.08"}]', '[{"id": "7001", "name": "Pre-Fall 2027"}, {"id": "6001", "name": "Runway"}]');
INSERT INTO joor.product_state VALUES ('default', '100011', true, 31, '2027-01-02 17:51:33.817161+00', NULL, '{"parts":[{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":18163282519173426792,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":7360010573033724578,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":13309013558259268549,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":12950907860470629033,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":9748513407600591303,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"}],"version_at":"2027-01-02T17:51:33.817161Z","alive_at":"2027-01-02T17:51:36.897903Z","version_from_export":true}', '{"name": "Amélie Relaxed Twill Midi Skirt", "categories": ["Women", "Bottoms"], "description": "Relaxed fit in twill, 222 g/m². Made in Portugal. Model is 5''10\" & wears the second size.", "order_minimum": 6, "product_identifier": "MI-00010"}', '[{"url": "https://images.example/MI-00010/1.jpg?v=0", "position": 1}]', '[{"hex": "#6B6B3A", "name": "Olive", "skus": [{"size": "0", "barcode": "2000001000000", "sku_identifier": "MI-00010-101-0"}, {"size": "2", "barcode": "2000001000001", "sku_identifier": "MI-00010-101-2"}, {"size": "4", "barcode": "2000001000002", "sku_identifier": "MI-00010-101-4"}, {"size": "6", "barcode": "2000001000003", "sku_identifier": "MI-00010-101-6"}, {"size": "8", "barcode": "2000001000004", "sku_identifier": "MI-00010-101-8"}, {"size": "10", "barcode": "2000001000005", "sku_identifier": "MI-00010-101-10"}]}]', '[{"color": "Olive", "currency": "USD", "retail_value": "244.80", "wholesale_value": "102.00"}, {"color": "Olive", "currency": "EUR", "retail_value": "225.21", "wholesale_value": "93.84"}]', '[{"id": "7002", "name": "Autumn/Winter 2027"}, {"id": "6002", "name": "Best Sellers"}]');
INSERT INTO joor.product_state VALUES ('default', '100012', true, 31, '2027-01-02 17:51:33.817161+00', NULL, '{"parts":[{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":9148012853118855076,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":10794960466530839467,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":10681359066720547931,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":9304909555015794613,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"},{"version_at":"2027-01-02T17:51:33.817161Z","arrived_at":"2027-01-02T17:51:36.897903Z","hash":9748513407600591303,"source":"joorsync:reconcile/default","from_export":true,"named_at":"2027-01-02T17:51:36.897903Z"}],"version_at":"2027-01-02T17:51:33.817161Z","alive_at":"2027-01-02T17:51:36.897903Z","version_from_export":true}', '{"name": "Como Slim Crêpe Wrap Dress", "categories": ["Women", "Dresses"], "description": "Slim fit in crêpe, 290 g/m². Made in Scotland. Model is 5''10\" & wears the second size.", "order_minimum": 6, "product_identifier": "WR-00011"}', '[{"url": "https://images.example/WR-00011/1.jpg?v=0", "position": 1}, {"url": "https://images.example/WR-00011/2.jpg?v=0", "position": 2}]', '[{"hex": "#C66B4E", "name": "Terracotta", "skus": [{"size": "0", "barcode": "2000001100000", "sku_identifier": "WR-00011-101-0"}, {"size": "2", "barcode": "2000001100001", "sku_identifier": "WR-00011-101-2"}, {"size": "4", "barcode": "2000001100002", "sku_identifier": "WR-00011-101-4"}, {"size": "6", "barcode": "2000001100003", "sku_identifier": "WR-00011-101-6"}, {"size": "8", "barcode": "2000001100004", "sku_identifier": "WR-00011-101-8"}, {"size": "10", "barcode": "2000001100005", "sku_identifier": "WR-00011-101-10"}]}, {"hex": "#36454F", "name": "Charcoal", "skus": [{"size": "0", "barcode": "2000001100006", "sku_identifier": "WR-00011-102-0"}, {"size": "2", "barcode": "2000001100007", "sku_identifier": "WR-00011-102-2"}, {"size": "4", "barcode": "2000001100008", "sku_identifier": "WR-00011-102-4"}, {"size": "6", "barcode": "2000001100009", "sku_identifier": "WR-00011-102-6"}, {"size": "8", "barcode": "2000001100010", "sku_identifier": "WR-00011-102-8"}, {"size": "10", "barcode": "2000001100011", "sku_identifier": "WR-00011-102-10"}]}]', '[{"color": "Terracotta", "currency": "USD", "retail_value": "360.00", "wholesale_value": "150.00"}, {"color": "Terracotta", "currency": "EUR", "retail_value": "331.20", "wholesale_value": "138.00"}, {"color": "Charcoal", "currency": "USD", "retail_value": "360.00", "wholesale_value": "150.00"}, {"color": "Charcoal", "currency": "EUR", "retail_value": "331.20", "wholesale_value": "138.00"}]', '[{"id": "7002", "name": "Autumn/Winter 2027"}, {"id": "6002", "name": "Best Sellers"}]');
INSERT INTO joor.product_state VALUES ('default', '2', false, 0, NULL, NULL, '{"parts":[{},{},{},{},{}],"deleted_at":"2027-01-02T17:51:40.525255Z","deleted_by":"deleted"}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO joor.product_state VALUES ('default', '5', true, 1, '2025-03-01 00:00:01+00', NULL, '{"parts":[{"version_at":"2025-03-01T00:00:01Z","arrived_at":"2027-01-02T17:51:41.721417Z","hash":11598693180003714123,"source":"drained","named_at":"2027-01-02T17:51:41.721417Z"},{},{},{},{}],"version_at":"2025-03-01T00:00:01Z","alive_at":"2027-01-02T17:51:41.721417Z"}', '{"name": "drained"}', NULL, NULL, NULL, NULL);
INSERT INTO joor.product_state VALUES ('default', '1', true, 13, '2025-03-01 00:00:03+00', NULL, '{"parts":[{"version_at":"2025-03-01T00:00:03Z","arrived_at":"2027-01-02T17:51:40.549706Z","hash":14790560496775837021,"source":"retried","named_at":"2027-01-02T17:51:40.549706Z"},{},{"version_at":"2025-03-01T00:00:02Z","arrived_at":"2027-01-02T17:51:40.498767Z","hash":9444422325801888874,"source":"created","named_at":"2027-01-02T17:51:40.498767Z"},{"version_at":"2025-03-01T00:00:02Z","arrived_at":"2027-01-02T17:51:40.498767Z","hash":16977058682609153326,"source":"created","named_at":"2027-01-02T17:51:40.498767Z"},{}],"version_at":"2025-03-01T00:00:03Z","alive_at":"2027-01-02T17:51:40.498767Z"}', '{"name": "retried"}', NULL, '[]', '[19.990000000000000001]', NULL);
INSERT INTO joor.reconcile_runs OVERRIDING SYSTEM VALUE VALUES (2, 'default', 'joorsync:reconcile/default', '01a2d787-5359-774f-b284-03608e457e3e', NULL, '', false, '2027-01-02 17:51:39.878312+00', '2027-01-02 17:51:39.985981+00', '2027-01-02 17:51:39.998392+00', 'complete', '', 1, 10, 0, NULL, '{"unchanged":9,"repaired":1,"created":0,"outdated":0,"discrepancies":2,"dismissed":0,"bad":0,"discrepancies_by_kind":{"missing":2},"repaired_ids":["100003"],"discrepancy_ids":["100001","100002"]}', '{"step":"Writing","done":0,"total":3}', '{"from_one":true}', '{"present":15,"filled":15,"objects":15,"fields":{"categories":{"present":15,"filled":15},"collections":{"present":15,"filled":15,"objects":30,"fields":{"id":{"present":30,"filled":30},"name":{"present":30,"filled":30}}},"colors":{"present":15,"filled":15,"objects":29,"fields":{"hex":{"present":29,"filled":29},"name":{"present":29,"filled":29},"skus":{"present":29,"filled":29,"objects":174,"fields":{"barcode":{"present":174,"filled":174},"size":{"present":174,"filled":174},"sku_identifier":{"present":174,"filled":174}}}}},"description":{"present":15,"filled":15},"images":{"present":15,"filled":15,"objects":29,"fields":{"position":{"present":29,"filled":29},"url":{"present":29,"filled":29}}},"name":{"present":15,"filled":15},"order_minimum":{"present":15,"filled":15},"prices":{"present":15,"filled":15,"objects":58,"fields":{"color":{"present":58,"filled":58},"currency":{"present":58,"filled":58},"retail_value":{"present":58,"filled":58},"wholesale_value":{"present":58,"filled":58}}},"product_identifier":{"present":15,"filled":15}}}');
INSERT INTO joor.reconcile_runs OVERRIDING SYSTEM VALUE VALUES (3, 'default', 'joorsync:reconcile/default/2gfopeuel7', '01a2d787-54a3-76c4-8825-18ed74bd1f20', NULL, '', false, '2027-01-02 17:51:40.206254+00', '2027-01-02 17:51:40.290481+00', '2027-01-02 17:51:40.303924+00', 'complete', '', 1, 10, 0, NULL, '{"unchanged":10,"repaired":0,"created":0,"outdated":0,"discrepancies":2,"dismissed":0,"bad":0,"discrepancies_by_kind":{"missing":2},"discrepancy_ids":["100001","100002"]}', '{"step":"Writing","done":0,"total":2}', '{"from_one":true}', '{"present":15,"filled":15,"objects":15,"fields":{"categories":{"present":15,"filled":15},"collections":{"present":15,"filled":15,"objects":30,"fields":{"id":{"present":30,"filled":30},"name":{"present":30,"filled":30}}},"colors":{"present":15,"filled":15,"objects":29,"fields":{"hex":{"present":29,"filled":29},"name":{"present":29,"filled":29},"skus":{"present":29,"filled":29,"objects":174,"fields":{"barcode":{"present":174,"filled":174},"size":{"present":174,"filled":174},"sku_identifier":{"present":174,"filled":174}}}}},"description":{"present":15,"filled":15},"images":{"present":15,"filled":15,"objects":29,"fields":{"position":{"present":29,"filled":29},"url":{"present":29,"filled":29}}},"name":{"present":15,"filled":15},"order_minimum":{"present":15,"filled":15},"prices":{"present":15,"filled":15,"objects":58,"fields":{"color":{"present":58,"filled":58},"currency":{"present":58,"filled":58},"retail_value":{"present":58,"filled":58},"wholesale_value":{"present":58,"filled":58}}},"product_identifier":{"present":15,"filled":15}}}');
INSERT INTO joor.reconcile_runs OVERRIDING SYSTEM VALUE VALUES (1, 'default', 'joorsync:reconcile/default', '01a2d787-47b5-7d65-8d91-e97566d47027', NULL, '', false, '2027-01-02 17:51:36.897903+00', '2027-01-02 17:51:36.981827+00', '2027-01-02 17:51:36.993979+00', 'complete', '', 1, 12, 0, NULL, '{"unchanged":0,"repaired":0,"created":12,"outdated":0,"discrepancies":0,"dismissed":0,"bad":0,"created_ids":["100001","100002","100003","100004","100005","100006","100007","100008","100009","100010","100011","100012"]}', '{"step":"Writing","done":0,"total":12}', '{"from_one":true}', '{"present":12,"filled":12,"objects":12,"fields":{"categories":{"present":12,"filled":12},"collections":{"present":12,"filled":12,"objects":24,"fields":{"id":{"present":24,"filled":24},"name":{"present":24,"filled":24}}},"colors":{"present":12,"filled":12,"objects":24,"fields":{"hex":{"present":24,"filled":24},"name":{"present":24,"filled":24},"skus":{"present":24,"filled":24,"objects":144,"fields":{"barcode":{"present":144,"filled":144},"size":{"present":144,"filled":144},"sku_identifier":{"present":144,"filled":144}}}}},"description":{"present":12,"filled":12},"images":{"present":12,"filled":12,"objects":24,"fields":{"position":{"present":24,"filled":24},"url":{"present":24,"filled":24}}},"name":{"present":12,"filled":12},"order_minimum":{"present":12,"filled":12},"prices":{"present":12,"filled":12,"objects":48,"fields":{"color":{"present":48,"filled":48},"currency":{"present":48,"filled":48},"retail_value":{"present":48,"filled":48},"wholesale_value":{"present":48,"filled":48}}},"product_identifier":{"present":12,"filled":12}}}');
INSERT INTO joor.reconcile_runs OVERRIDING SYSTEM VALUE VALUES (4, 'default', 'joorsync:reconcile/default', '01a2d787-5744-79fd-9dd6-5fe71d4c6617', '{2}', '', false, '2027-01-02 17:51:40.882027+00', '2027-01-02 17:51:40.941507+00', '2027-01-02 17:51:40.95178+00', 'complete', '', 1, 0, 0, NULL, '{"unchanged":0,"repaired":0,"created":0,"outdated":0,"discrepancies":0,"dismissed":0,"bad":0}', '{"step":"Writing","done":0,"total":1}', NULL, NULL);
INSERT INTO joor.repairs OVERRIDING SYSTEM VALUE VALUES (1, 'default', '100003', 'core', '{"name": "Juniper Oversized Twill Trouser", "categories": ["Women", "Bottoms"], "description": "Oversized fit in twill, 291 g/m². Made in Italy. Model is 5''10\" & wears the second size.", "order_minimum": 8, "product_identifier": "TR-00002"}', '{"name": "Juniper Slim Twill Trouser", "categories": ["Women", "Bottoms"], "description": "Slim fit in twill, 292 g/m². Made in Italy. Model is 5''10\" & wears the second size.", "order_minimum": 2, "product_identifier": "TR-00002"}', 'joorsync:reconcile/default', '2027-01-02 17:51:39.989455+00', false);
INSERT INTO joor.repairs OVERRIDING SYSTEM VALUE VALUES (2, 'default', '100001', 'product', '{"id": "100001", "name": "Søren Cropped Twill Cardigan", "colors": [{"hex": "#111111", "name": "Black", "skus": [{"size": "XS", "barcode": "2000000000000", "sku_identifier": "CA-00000-101-XS"}, {"size": "S", "barcode": "2000000000001", "sku_identifier": "CA-00000-101-S"}, {"size": "M", "barcode": "2000000000002", "sku_identifier": "CA-00000-101-M"}, {"size": "L", "barcode": "2000000000003", "sku_identifier": "CA-00000-101-L"}, {"size": "XL", "barcode": "2000000000004", "sku_identifier": "CA-00000-101-XL"}, {"size": "XXL", "barcode": "2000000000005", "sku_identifier": "CA-00000-101-XXL"}]}, {"hex": "#F3EAD7", "name": "Écru", "skus": [{"size": "XS", "barcode": "2000000000006", "sku_identifier": "CA-00000-102-XS"}, {"size": "S", "barcode": "2000000000007", "sku_identifier": "CA-00000-102-S"}, {"size": "M", "barcode": "2000000000008", "sku_identifier": "CA-00000-102-M"}, {"size": "L", "barcode": "2000000000009", "sku_identifier": "CA-00000-102-L"}, {"size": "XL", "barcode": "2000000000010", "sku_identifier": "CA-00000-102-XL"}, {"size": "XXL", "barcode": "2000000000011", "sku_identifier": "CA-00000-102-XXL"}]}], "images": [{"url": "https://images.example/CA-00000/1.jpg?v=0", "position": 1}, {"url": "https://images.example/CA-00000/2.jpg?v=0", "position": 2}], "prices": [{"color": "Black", "currency": "USD", "retail_value": "270.00", "wholesale_value": "112.50"}, {"color": "Black", "currency": "EUR", "retail_value": "248.40", "wholesale_value": "103.50"}, {"color": "Écru", "currency": "USD", "retail_value": "270.00", "wholesale_value": "112.50"}, {"color": "Écru", "currency": "EUR", "retail_value": "248.40", "wholesale_value": "103.50"}], "categories": ["Women", "Knitwear"], "version_at": "2027-01-02T17:51:37.108248+00:00", "collections": [{"id": "7000", "name": "Spring/Summer 2027"}, {"id": "6000", "name": "Essentials"}], "description": "Cropped fit in twill, 160 g/m². Made in Portugal. Model is 5''10\" & wears the second size.", "order_minimum": 2, "product_identifier": "CA-00000"}', NULL, 'joorsync:accept/default/mgsdodlcoy', '2027-01-02 17:51:40.365885+00', true);
INSERT INTO joor.stopped_deliveries VALUES ('01a2d787-5602-7b6f-aace-f65b4ced8c8a', 'default', 'failed', '2027-01-02 17:51:40.554405+00');
INSERT INTO joor.subscriptions VALUES ('default', '2027-01-02 17:51:36.863232+00', 'active', 'active', '2027-01-02 17:51:38.828658+00', 3, '2027-01-02 17:51:43.865228+00', '2027-01-02 17:51:39.850272+00', '2027-01-02 17:51:37.883114+00', 1, '');
SELECT pg_catalog.setval('joor.api_credits_id_seq', 37, true);
SELECT pg_catalog.setval('joor.changes_seq_seq', 19, true);
SELECT pg_catalog.setval('joor.decisions_id_seq', 3, true);
SELECT pg_catalog.setval('joor.export_batches_id_seq', 6, true);
SELECT pg_catalog.setval('joor.mirror_migrations_id_seq', 9, true);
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
ALTER TABLE ONLY joor.ledger
    ADD CONSTRAINT ledger_pkey PRIMARY KEY (account, delivery_id);
ALTER TABLE ONLY joor.mirror_migrations
    ADD CONSTRAINT mirror_migrations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY joor.product_state
    ADD CONSTRAINT product_state_pkey PRIMARY KEY (account, product_id);
ALTER TABLE ONLY joor.reconcile_runs
    ADD CONSTRAINT reconcile_runs_execution_id_key UNIQUE (execution_id);
ALTER TABLE ONLY joor.reconcile_runs
    ADD CONSTRAINT reconcile_runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY joor.repairs
    ADD CONSTRAINT repairs_pkey PRIMARY KEY (id);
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
CREATE INDEX dropped_events_received_at_idx ON joor.dropped_events USING btree (received_at);
CREATE INDEX failed_deliveries_listed_at_idx ON joor.failed_deliveries USING btree (listed_at);
CREATE INDEX ledger_by_product ON joor.ledger USING btree (account, product_id, received_at);
CREATE INDEX ledger_failed ON joor.ledger USING btree (account, received_at) WHERE (outcome = 'failed'::text);
CREATE INDEX ledger_with_body ON joor.ledger USING btree (received_at) WHERE (body IS NOT NULL);
CREATE INDEX ledger_without_body ON joor.ledger USING btree (received_at) WHERE (body IS NULL);
CREATE INDEX product_state_in_doubt ON joor.product_state USING btree (account, doubt_at) WHERE (doubt_at IS NOT NULL);
CREATE INDEX reconcile_runs_by_account ON joor.reconcile_runs USING btree (account, id);
CREATE INDEX reconcile_runs_full ON joor.reconcile_runs USING btree (account, id) WHERE (product_ids IS NULL);
CREATE UNIQUE INDEX reconcile_runs_one_at_a_time ON joor.reconcile_runs USING btree (account) WHERE (ended_at IS NULL);
CREATE INDEX repairs_account_product_id_id_idx ON joor.repairs USING btree (account, product_id, id);
CREATE INDEX repairs_repaired_at_idx ON joor.repairs USING btree (repaired_at);
CREATE INDEX stopped_deliveries_account_stopped_at_idx ON joor.stopped_deliveries USING btree (account, stopped_at);
CREATE INDEX sync_errors_account_id_idx ON joor.sync_errors USING btree (account, id);
CREATE INDEX sync_errors_occurred_at_idx ON joor.sync_errors USING btree (occurred_at);
CREATE TRIGGER check_feed BEFORE INSERT ON joor.changes FOR EACH STATEMENT EXECUTE FUNCTION joor.check_feed_first();
ALTER TABLE ONLY joor.account_secrets
    ADD CONSTRAINT account_secrets_account_fkey FOREIGN KEY (account) REFERENCES joor.accounts(name) ON DELETE CASCADE;
ALTER TABLE ONLY joor.export_batches
    ADD CONSTRAINT export_batches_export_id_fkey FOREIGN KEY (export_id) REFERENCES joor.exports(id) ON DELETE CASCADE;
ALTER TABLE ONLY joor.export_links
    ADD CONSTRAINT export_links_export_id_fkey FOREIGN KEY (export_id) REFERENCES joor.exports(id) ON DELETE CASCADE;
ALTER TABLE ONLY joor.export_listings
    ADD CONSTRAINT export_listings_export_id_fkey FOREIGN KEY (export_id) REFERENCES joor.exports(id) ON DELETE CASCADE;

