-- +goose Up

-- What each process alone knows, for status and the other processes.
CREATE TABLE joor.processes (
    id       text PRIMARY KEY, -- new at each start
    facts    json NOT NULL,    -- inbox.Process
    saved_at timestamptz NOT NULL DEFAULT now()
);

-- What each recipient of notices has been told. A process holds the row while it sends.
CREATE TABLE joor.notices (
    recipient  text PRIMARY KEY, -- a short hash, never the URL
    told       json NOT NULL DEFAULT '{}',
    held_by    text NOT NULL,
    held_until timestamptz NOT NULL
);
