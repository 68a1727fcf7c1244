-- +goose Up

-- Whatever writes a destination's products locks its row here first.
CREATE TABLE joor.destinations (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name          text COLLATE "C" NOT NULL UNIQUE,
    nonce         uuid NOT NULL DEFAULT gen_random_uuid(), -- in each webhook-id
    added_at      timestamptz NOT NULL DEFAULT now(),

    definition    text NOT NULL,
    address       text NOT NULL, -- the URL without what may be secret. The whole one is in destination_secrets
    accounts      text[],        -- null for all
    start_now     boolean NOT NULL,
    edited_at     timestamptz NOT NULL DEFAULT clock_timestamp(), -- a person changed it, or ended its wait
    version       bigint NOT NULL DEFAULT 0, -- a command that queues products raises it, which outdates a round that is under way

    through       bigint NOT NULL, -- the seq of joor.revisions up to which changes have been queued
    restore_seen  bigint NOT NULL, -- joor.restores.through. After a later restore, it is paused
    paused_at     timestamptz,
    pause_reason  text NOT NULL DEFAULT '', -- empty if a person paused it

    -- destination.Pace
    not_before    timestamptz NOT NULL DEFAULT 'epoch',
    next_try      timestamptz NOT NULL DEFAULT 'epoch',
    taken_at      timestamptz,
    failing_since timestamptz,
    failures      integer NOT NULL DEFAULT 0,
    batch_limit   integer NOT NULL DEFAULT 0,
    reason        text NOT NULL DEFAULT '',
    answer        text NOT NULL DEFAULT '',

    -- Only the holder of the lease sends, or two could send one product out of order.
    lease         text,
    lease_until   timestamptz NOT NULL DEFAULT 'epoch',
    expected_at   timestamptz NOT NULL DEFAULT 'epoch' -- when its open workflow will ask for the lease again
);

CREATE TABLE joor.destination_secrets (
    destination text COLLATE "C" NOT NULL REFERENCES joor.destinations (name) ON DELETE CASCADE,
    key         text COLLATE "C" NOT NULL,
    sealed      bytea NOT NULL, -- as in joor.account_secrets
    set_at      timestamptz NOT NULL,
    PRIMARY KEY (destination, key)
);

-- What each destination holds, which is also its queue. It has no content: a revision's
-- number is enough to read that from the history. Most columns are destination.Record.
CREATE TABLE joor.destination_products (
    destination   bigint NOT NULL,
    latest        bigint NOT NULL, -- the last revision that has been queued
    revision      bigint NOT NULL,
    next          bigint NOT NULL,
    seq           bigint NOT NULL DEFAULT 0,
    attempt       bigint NOT NULL DEFAULT 0,
    waiting_since timestamptz, -- null if nothing waits. The history is not pruned past it
    due_at        timestamptz, -- its place in the queue; null if nothing waits
    taken_at      timestamptz,
    failed_at     timestamptz,
    set_aside_at  timestamptz,
    owed          smallint NOT NULL DEFAULT 0,
    held          boolean NOT NULL,
    assumed       boolean NOT NULL DEFAULT false,
    wanted        boolean NOT NULL,
    account       text COLLATE "C" NOT NULL,
    product_id    text COLLATE "C" NOT NULL,
    reason        text NOT NULL DEFAULT '',
    answer        text NOT NULL DEFAULT '',
    PRIMARY KEY (destination, account, product_id)
);
CREATE INDEX destination_queue ON joor.destination_products (destination, due_at) WHERE due_at IS NOT NULL;

-- The rounds that are being sent. Each has what its products' rows are to say if no answer is ever
-- recorded, as when the worker dies. One row for all of them costs far less than writing each twice.
CREATE TABLE joor.destination_rounds (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    destination bigint NOT NULL REFERENCES joor.destinations ON DELETE CASCADE,
    accounts    text[] NOT NULL,
    product_ids text[] NOT NULL,
    held        boolean[] NOT NULL,
    revision    bigint[] NOT NULL,
    owed        smallint[] NOT NULL,
    seq         bigint[] NOT NULL,
    attempt     bigint[] NOT NULL
);
ALTER TABLE joor.destination_rounds -- compressing would take longer than writing
    ALTER accounts SET STORAGE EXTERNAL, ALTER product_ids SET STORAGE EXTERNAL,
    ALTER revision SET STORAGE EXTERNAL, ALTER seq SET STORAGE EXTERNAL, ALTER attempt SET STORAGE EXTERNAL;

-- A change goes ahead of the catalog and of retries, which are due at their real times.
CREATE FUNCTION joor.change_due_at(changed_at timestamptz) RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT changed_at - interval '5000000 hours'
$$;

-- A product whose row was removed by hand begins its revisions again, so nothing can be measured from the old ones.
-- +goose StatementBegin
CREATE FUNCTION joor.forget_sent_revisions() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF TG_OP = 'TRUNCATE' THEN
        UPDATE joor.destination_products SET latest = 0, revision = 0, next = 0, owed = owed | CASE WHEN held THEN 32 ELSE 0 END;
    ELSE
        UPDATE joor.destination_products SET latest = 0, revision = 0, next = 0, owed = owed | CASE WHEN held THEN 32 ELSE 0 END
        WHERE destination = ANY (ARRAY(SELECT id FROM joor.destinations)) AND (account, product_id) = (old.account, old.product_id);
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER delete_forgets_sent AFTER DELETE ON joor.product_state FOR EACH ROW EXECUTE FUNCTION joor.forget_sent_revisions();
CREATE TRIGGER truncate_forgets_sent AFTER TRUNCATE ON joor.product_state EXECUTE FUNCTION joor.forget_sent_revisions();
