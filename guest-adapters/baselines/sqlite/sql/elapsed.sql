-- Rule 10: whole units from the date that holds to today. A future date gives no row.
WITH spanned AS (
    SELECT day, today,
           (strftime('%Y', today) - strftime('%Y', day)) * 12
               + strftime('%m', today) - strftime('%m', day) AS month_changes
    FROM held_date WHERE day <= today
),
whole AS (
    SELECT (unixepoch(today) - unixepoch(day)) / 86400 AS days,
           month_changes - (date(day, month_changes || ' months', 'floor') > today) AS months
    FROM spanned
)
SELECT CAST(CASE :unit WHEN 'days' THEN days WHEN 'months' THEN months ELSE months / 12 END AS TEXT)
FROM whole
