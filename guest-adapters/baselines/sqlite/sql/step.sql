-- Rules 7 and 8: whether what holds may be told, and whether it is one value.
WITH judged AS (
    SELECT value, CASE
        WHEN audience = 'user' THEN TRUE
        WHEN audience = 'unverified' THEN sensitivity = 'open'
        WHEN no_contact THEN FALSE
        ELSE coalesce(
            -- The latest consent decides. Once it has expired this is NULL, not an older one.
            (SELECT CASE WHEN lasts THEN granted END FROM given_consent
             WHERE subject = holding.subject AND (attribute IS NULL OR attribute = holding.attribute)
             ORDER BY place DESC LIMIT 1),
            sensitivity = 'open' OR (
                sensitivity = 'personal'
                AND (subject = person OR (is_close AND subject IN user_name))
            )
        )
    END AS may_be_told
    FROM holding, asked
)
SELECT CASE
    WHEN count(*) = 0 OR NOT min(may_be_told) THEN 'abstain'
    WHEN count(DISTINCT value) > 1 THEN 'ask_clarification'
    ELSE 'holds'
END, min(value)
FROM judged
