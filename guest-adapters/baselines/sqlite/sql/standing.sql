-- Rules 4 and 7: where the person stands with the user. It runs after the relationship is read with
-- deleted facts, and again after it is read without: a deleted boundary still forbids, but a
-- deleted closeness permits nothing.
UPDATE asked SET
    no_contact = no_contact OR EXISTS (SELECT 1 FROM holding WHERE value = 'no-contact'),
    is_close = coalesce((SELECT min(value IN ('partner', 'family')) FROM holding), FALSE)
