-- +goose Up

-- One row: the mirror's accounts and their encrypted values, as a process last
-- read them. It serves a process that starts while the mirror is down.
CREATE TABLE joor.accounts_copy (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    accounts jsonb NOT NULL -- a list of store.Account
);
INSERT INTO joor.accounts_copy (accounts) VALUES ('[]');
