-- Rule 2: only the user deletes.
INSERT INTO deletion (subject, place, attribute, mode, known_from)
SELECT :subject, :place, :attribute, :mode, :known_at
WHERE :role = 'user'
