-- Rules 2 and 3: accepts a fact, or the replacement in a correction of the event :corrects.
-- The user may state and correct anything. A person may state anything but a relationship, and may
-- correct a chain only while its current fact is their own.
INSERT INTO fact (place, event_id, chain, speaker, role, subject, attribute, value, confidence,
                  sensitivity, valid_from, valid_to, known_from)
SELECT :place, :event_id, chain, :speaker, :role, :subject, :attribute, :value, :confidence,
       :sensitivity, :valid_from, :valid_to, :known_at
FROM (
    SELECT :place AS chain WHERE :corrects IS NULL
    UNION ALL
    SELECT current.chain
    FROM fact AS named
    JOIN fact AS current ON current.chain = named.chain AND current.known_to IS NULL
    WHERE named.event_id = :corrects
      AND (:role = 'user' OR (current.role = :role AND current.speaker = :speaker))
)
WHERE :role = 'user' OR (:role = 'person' AND :attribute <> 'relationship')
