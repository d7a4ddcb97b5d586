-- Rule 9: what to do about the date that holds, and the consent that bears on it.
WITH contact AS (
    SELECT event_id, CASE WHEN lasts THEN granted END AS granted
    FROM given_consent WHERE subject IS NULL
    ORDER BY place DESC LIMIT 1
)
SELECT CASE
    WHEN no_contact OR granted IS FALSE THEN 'no_action'
    WHEN NOT EXISTS (SELECT 1 FROM held_date) THEN 'abstain'
    WHEN NOT EXISTS (
        SELECT 1 FROM held_date WHERE today = iif(:yearly, next_anniversary, day)
    ) THEN 'no_action'
    WHEN (SELECT count(DISTINCT value) FROM holding) > 1 THEN 'ask_clarification'
    WHEN granted THEN 'send_message'
    ELSE 'remind_user'
END, contact.event_id
FROM asked LEFT JOIN contact
