-- +goose Up

-- Every failed call to JOOR: one row for each error entry of the reply, or a
-- single row if there was none.
CREATE TABLE joor.sync_errors (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    account     text NOT NULL,
    occurred_at timestamptz NOT NULL DEFAULT now(),
    call        text NOT NULL,
    kind        text NOT NULL,
    http_status integer NOT NULL, -- 0: no reply
    code        text NOT NULL,
    field       text NOT NULL,
    message     text NOT NULL,
    details     text NOT NULL
);
CREATE INDEX ON joor.sync_errors (account, id);
CREATE INDEX ON joor.sync_errors (occurred_at);

-- API credits that count against an account's budget until they lapse.
CREATE TABLE joor.api_credits (
    account   text NOT NULL,
    lapses_at timestamptz NOT NULL,
    purpose   text NOT NULL,
    credits   integer NOT NULL,
    id        bigint GENERATED ALWAYS AS IDENTITY,
    PRIMARY KEY (account, lapses_at, id)
);

-- After a 429, no worker calls JOOR for the account until the hold ends.
CREATE TABLE joor.api_holds (
    account text PRIMARY KEY,
    ends_at timestamptz NOT NULL
);

-- What the monitor knows of each account.
CREATE TABLE joor.subscriptions (
    account          text PRIMARY KEY,
    watched_since    timestamptz NOT NULL DEFAULT now(),
    status           text NOT NULL DEFAULT '', -- JOOR's word
    state            text NOT NULL DEFAULT '', -- ours: active, suspended, other
    state_since      timestamptz,
    expired_24h      integer,
    checked_at       timestamptz,              -- the last check that read both status and count
    resync_wanted_at timestamptz,              -- the last sign that deliveries were lost
    resumed_at       timestamptz,
    resumes          integer NOT NULL DEFAULT 0, -- since the subscription was last calm
    blocked_by       text NOT NULL DEFAULT ''    -- why a suspended subscription is not resumed yet
);

-- JOOR's record of the deliveries that had a failed attempt.
CREATE TABLE joor.failed_deliveries (
    account         text NOT NULL,
    delivery_id     text NOT NULL,
    attempts        jsonb NOT NULL,
    expired_seen_at timestamptz,          -- when we first saw it expired
    listed_at       timestamptz NOT NULL, -- when JOOR last listed it, to within a day
    PRIMARY KEY (account, delivery_id)
);
CREATE INDEX ON joor.failed_deliveries (listed_at);
