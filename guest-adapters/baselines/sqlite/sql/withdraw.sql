-- Rule 3: if the replacement at :place was accepted, the chain's fact before it is believed no more.
UPDATE fact SET known_to = :known_at
WHERE chain = (SELECT chain FROM fact WHERE place = :place) AND known_to IS NULL AND place < :place
