-- Rule 10: the time at the UTC offset that holds.
SELECT strftime('%Y-%m-%dT%H:%M', as_of / 1000.0, 'unixepoch', value)
FROM holding, asked
WHERE value GLOB '[+-][01][0-9]:[0-5][0-9]'
