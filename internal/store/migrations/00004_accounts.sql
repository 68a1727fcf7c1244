-- +goose Up

-- No mirrored row refers to this table: an account's data outlives it.
CREATE TABLE joor.accounts (
    name     text COLLATE "C" PRIMARY KEY,
    added_at timestamptz NOT NULL DEFAULT now()
);
INSERT INTO joor.accounts (name) VALUES ('default');

CREATE TABLE joor.account_secrets (
    account text COLLATE "C" NOT NULL REFERENCES joor.accounts ON DELETE CASCADE,
    key     text COLLATE "C" NOT NULL,
    sealed  bytea NOT NULL,       -- AES-256-GCM under JOORSYNC_MASTER_KEY, bound to account and key
    set_at  timestamptz NOT NULL, -- changes with the value, and not when it is re-encrypted
    PRIMARY KEY (account, key)
);
