-- LongArc 2's hidden splits follow from their season's seed too. A season that was open before
-- they existed gains them, so they have a table of their own.
CREATE TABLE hidden_tiers (
    season INTEGER NOT NULL REFERENCES seasons,
    tier TEXT NOT NULL,
    histories INTEGER NOT NULL,
    bank TEXT,
    data_hash TEXT NOT NULL,
    PRIMARY KEY (season, tier)
) STRICT;

-- Crashes that other entries may as well have caused.
ALTER TABLE entries ADD COLUMN shared_crashes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE entries ADD COLUMN audit_report TEXT;
-- Set for a whole board of a closed season, before a withdrawal erases one of its results.
ALTER TABLE entries ADD COLUMN final_standing TEXT;
