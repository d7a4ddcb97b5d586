;; One enormous function. The test repeats the marked line until Cranelift needs minutes for it.
(func $misbehave
  (loop $again (br_if $again (i32.load (global.get $free)))) ;; REPEAT
)
