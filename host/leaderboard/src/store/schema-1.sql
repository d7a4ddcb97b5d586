-- Times are seconds since 1970. Columns of JSON hold the API's types.

CREATE TABLE submitters (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE
) STRICT;

-- The owner of the baselines, who has no token.
INSERT INTO submitters VALUES (0, 'longarc-host');

CREATE TABLE tokens (
    id INTEGER PRIMARY KEY,
    submitter INTEGER NOT NULL REFERENCES submitters,
    hash TEXT NOT NULL UNIQUE,
    issued_at INTEGER NOT NULL,
    revoked_at INTEGER
) STRICT;

CREATE TABLE seasons (
    number INTEGER PRIMARY KEY,
    seed TEXT NOT NULL,
    phrasings TEXT,
    scenarios INTEGER NOT NULL,
    data_hash TEXT NOT NULL,
    opened_at INTEGER NOT NULL,
    closed_at INTEGER
) STRICT;

CREATE TABLE boards (
    season INTEGER NOT NULL REFERENCES seasons,
    id TEXT NOT NULL,
    position INTEGER NOT NULL,
    definition TEXT NOT NULL,
    PRIMARY KEY (season, id)
) STRICT;

-- Rows are never deleted, because the daily limit counts them. There is no time of finishing,
-- which would tell how long the hidden run took.
CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    season INTEGER NOT NULL,
    board TEXT NOT NULL,
    submitter INTEGER NOT NULL REFERENCES submitters,
    submitted_at INTEGER NOT NULL,
    name TEXT NOT NULL,
    component_hash TEXT NOT NULL,
    component_bytes INTEGER NOT NULL,
    options TEXT NOT NULL,
    share_component INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'queued'
        CHECK (state IN ('queued', 'running', 'scored', 'failed', 'withdrawn')),
    crashes INTEGER NOT NULL DEFAULT 0,
    postponements INTEGER NOT NULL DEFAULT 0,
    not_before INTEGER NOT NULL DEFAULT 0,
    failure TEXT,
    audit TEXT,
    public_result TEXT,
    hidden_result TEXT,
    FOREIGN KEY (season, board) REFERENCES boards
) STRICT;

CREATE UNIQUE INDEX one_entry_for_the_same_bytes
    ON entries (season, board, component_hash, options)
    WHERE state IN ('queued', 'running', 'scored');
CREATE INDEX entries_by_state ON entries (state, season, board);
CREATE INDEX entries_by_submitter ON entries (submitter, submitted_at);

-- Counts the changes that show in a ranking, whichever process makes them.
CREATE TABLE revision (number INTEGER NOT NULL) STRICT;
INSERT INTO revision VALUES (0);

CREATE TRIGGER entry_added AFTER INSERT ON entries
    BEGIN UPDATE revision SET number = number + 1; END;
CREATE TRIGGER entry_changed AFTER UPDATE OF state, season, share_component ON entries
    WHEN NEW.state != 'running' OR NEW.share_component != OLD.share_component
    BEGIN UPDATE revision SET number = number + 1; END;
CREATE TRIGGER season_opened AFTER INSERT ON seasons
    BEGIN UPDATE revision SET number = number + 1; END;
