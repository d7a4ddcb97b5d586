-- Rules 5 and 6: what holds for :subject's :attribute at the valid time :at.
WITH covering AS NOT MATERIALIZED (
    SELECT * FROM believed
    WHERE subject = :subject AND attribute = :attribute
      AND valid_from <= :at AND (valid_to IS NULL OR :at < valid_to)
      AND (:even_deleted OR NOT deleted)
),
-- Each speaker's latest, among the facts that began last. SQLite takes the other columns from the
-- row that has the maximum.
counted AS MATERIALIZED (
    SELECT max(place) AS place, event_id, value, confidence, sensitivity
    FROM covering
    WHERE valid_from = (SELECT valid_from FROM covering ORDER BY valid_from DESC LIMIT 1)
    GROUP BY speaker
),
leader AS (
    SELECT value, confidence FROM counted ORDER BY confidence DESC LIMIT 1
)
INSERT INTO holding (place, event_id, subject, attribute, value, sensitivity)
SELECT place, event_id, :subject, :attribute, counted.value, sensitivity
FROM counted, leader
WHERE counted.value = leader.value OR EXISTS (
    SELECT 1 FROM counted AS rival
    WHERE rival.value <> leader.value AND leader.confidence - rival.confidence < 20
)
