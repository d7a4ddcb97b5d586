-- Rule 5: the moments at which a value may have begun to hold, earliest first.
SELECT DISTINCT valid_from FROM believed
WHERE subject = :subject AND attribute = :attribute AND value = :value AND NOT deleted
ORDER BY valid_from
