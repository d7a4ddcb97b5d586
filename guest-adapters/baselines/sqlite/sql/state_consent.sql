-- Rule 2: only the user consents.
INSERT INTO consent (person, place, event_id, subject, attribute, granted, until, known_from)
SELECT :person, :place, :event_id, :subject, :attribute, :granted, :until, :known_at
WHERE :role = 'user'
