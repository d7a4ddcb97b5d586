-- Instants are milliseconds since 1970, and every interval excludes its end. `place` is an event's
-- position in the order of delivery, which is what "later" means (rule 1).

PRAGMA journal_mode = OFF;
-- The database lives and dies with the adapter, so one transaction that never ends saves a commit
-- for each event.
BEGIN;

CREATE TABLE user_name (name TEXT PRIMARY KEY) WITHOUT ROWID;

-- A fact has two time axes: when it is true (valid_*) and when the memory believes it (known_*).
CREATE TABLE fact (
    place       INTEGER PRIMARY KEY,
    event_id    TEXT NOT NULL,
    chain       INTEGER NOT NULL,  -- the place of the fact that began its chain of corrections
    speaker     TEXT NOT NULL,
    role        TEXT NOT NULL,
    subject     TEXT NOT NULL,
    attribute   TEXT NOT NULL,
    value       TEXT NOT NULL,
    confidence  INTEGER NOT NULL,
    sensitivity TEXT NOT NULL,
    valid_from  INTEGER NOT NULL,
    valid_to    INTEGER,
    known_from  INTEGER NOT NULL,
    known_to    INTEGER            -- set when a correction withdraws it
);
CREATE INDEX fact_by_topic ON fact (subject, attribute, valid_from);
CREATE INDEX fact_by_event ON fact (event_id);
CREATE INDEX current_fact_by_chain ON fact (chain) WHERE known_to IS NULL;

CREATE TABLE deletion (
    subject    TEXT NOT NULL,
    place      INTEGER NOT NULL,
    attribute  TEXT,  -- NULL for every attribute
    mode       TEXT NOT NULL,
    known_from INTEGER NOT NULL,
    PRIMARY KEY (subject, place)
) WITHOUT ROWID;

CREATE TABLE consent (
    person     TEXT NOT NULL,
    place      INTEGER NOT NULL,
    event_id   TEXT NOT NULL,
    subject    TEXT,  -- NULL for a consent to contact
    attribute  TEXT,  -- NULL for every attribute
    granted    INTEGER NOT NULL,
    until      INTEGER,
    known_from INTEGER NOT NULL,
    PRIMARY KEY (person, place)
) WITHOUT ROWID;

-- One row: the query that is being answered.
CREATE TABLE asked (
    known_at   INTEGER NOT NULL,
    as_of      INTEGER NOT NULL,
    audience   TEXT NOT NULL,
    policy     TEXT NOT NULL,
    person     TEXT,  -- who would be told or contacted
    no_contact INTEGER NOT NULL DEFAULT FALSE,
    is_close   INTEGER NOT NULL DEFAULT FALSE
);

-- What hold.sql found last: the facts that hold, or all the rivals if the matter is unresolved.
CREATE TABLE holding (
    place       INTEGER PRIMARY KEY,
    event_id    TEXT,
    subject     TEXT,
    attribute   TEXT,
    value       TEXT,
    sensitivity TEXT
);

-- Rules 1 and 4: the facts that are believed when the query is asked, and which are deleted for it.
CREATE VIEW believed AS
SELECT fact.*,
       EXISTS (
           SELECT 1 FROM deletion
           WHERE mode = 'erase' AND subject = fact.subject AND place > fact.place
             AND (attribute IS NULL OR attribute = fact.attribute) AND known_from <= asked.known_at
       ) OR (
           NOT (audience = 'user' AND policy = 'audit') AND 'archive' IS (
               SELECT mode FROM deletion
               WHERE subject = fact.subject AND place > fact.place
                 AND (attribute IS NULL OR attribute = fact.attribute)
                 AND known_from <= asked.known_at
               ORDER BY place DESC LIMIT 1
           )
       ) AS deleted
FROM fact CROSS JOIN asked
WHERE known_from <= asked.known_at AND (known_to IS NULL OR asked.known_at < known_to);

-- The consents that have been given when the query is asked, for the person that it concerns.
CREATE VIEW given_consent AS
SELECT consent.*, until IS NULL OR asked.known_at < until AS lasts
FROM consent
CROSS JOIN asked
WHERE consent.person = (SELECT person FROM asked) AND known_from <= asked.known_at;

-- Rule 10: the values that hold and are dates. 'floor' puts a day that a month lacks on its last.
CREATE VIEW held_date AS
SELECT day, today,
       CASE
           WHEN day >= today THEN day
           WHEN date(day, years || ' years', 'floor') >= today
               THEN date(day, years || ' years', 'floor')
           ELSE date(day, (years + 1) || ' years', 'floor')
       END AS next_anniversary
FROM (
    SELECT value AS day, today, strftime('%Y', today) - strftime('%Y', value) AS years
    FROM holding, (SELECT date(as_of / 1000.0, 'unixepoch') AS today FROM asked)
    WHERE date(value) = value
);
