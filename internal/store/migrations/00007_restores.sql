-- +goose Up

-- The feed begins a new epoch whenever the mirror may have gone back in time:
-- after a restore, and after every start of the server, since a copy of its files
-- can look like no more than that. An epoch takes its first seq from the clock,
-- so it is beyond any that a lost future has used.
CREATE TABLE joor.feed_epochs (
    after_seq  bigint PRIMARY KEY,   -- every seq of the epoch is greater
    kept_seq   bigint NOT NULL,      -- the latest seq before it. A cursor between the two is from a lost future
    kept_until timestamptz NOT NULL, -- the time of that change
    began_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    sign       text,                 -- of a restore; null if there was none
    run        text NOT NULL,        -- joor.current_run()
    marks      jsonb NOT NULL        -- joor.current_marks()
);

-- One row, which is never written again. If it belongs to another transaction
-- than before, then a dump has been loaded, be it into the same tables.
CREATE TABLE joor.feed_origin (only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row));
INSERT INTO joor.feed_origin DEFAULT VALUES;

CREATE VIEW joor.restores AS
SELECT began_at AS noticed_at, sign, kept_until, after_seq AS through FROM joor.feed_epochs WHERE sign IS NOT NULL;

-- Cheap to ask, and different after anything that can undo a change.
CREATE FUNCTION joor.current_run() RETURNS text LANGUAGE sql STABLE AS $$
    SELECT concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()), pg_relation_filepath(to_regclass('joor.changes')))
$$;

-- What a restore changes, and a restart or a crash does not, by the name of the sign.
-- +goose StatementBegin
CREATE FUNCTION joor.current_marks() RETURNS jsonb LANGUAGE plpgsql AS $$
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
END $$;
-- +goose StatementEnd

-- Begins an epoch if one is due. On a sign of a restore it also raises
-- changes_pruned.through, which tells every reader to start again.
--
-- seen is a seq that the caller has read before, and replay is a person's word.
-- +goose StatementBegin
CREATE FUNCTION joor.check_feed(seen bigint DEFAULT 0, replay boolean DEFAULT false) RETURNS void LANGUAGE plpgsql AS $$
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
-- +goose StatementEnd

-- As a trigger, the check comes before any seq is taken, by whichever version of
-- joorsync, and even if a pooler has hidden the change of server from it. Writers
-- take turns here, so each server process checks the same table once a second at most.
-- +goose StatementBegin
CREATE FUNCTION joor.check_feed_first() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    table_and_second text := concat(pg_relation_filenode(TG_RELID), ' ', floor(date_part('epoch', now())));
BEGIN
    IF table_and_second IS DISTINCT FROM current_setting('joorsync.feed_checked', true) THEN
        PERFORM joor.check_feed(), set_config('joorsync.feed_checked', table_and_second, false);
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd
REVOKE ALL ON FUNCTION joor.check_feed_first FROM PUBLIC;
CREATE TRIGGER check_feed BEFORE INSERT ON joor.changes EXECUTE FUNCTION joor.check_feed_first();

INSERT INTO joor.feed_epochs (after_seq, kept_seq, kept_until, run, marks) VALUES (0, 0, now(), joor.current_run(), joor.current_marks());
