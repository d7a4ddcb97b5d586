;; Loops for ever in its start function, before any export is called.
(func $misbehave (loop $again (br $again)))
(start $misbehave)
