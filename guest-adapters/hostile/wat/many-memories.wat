;; Grows four memories by 24 MiB each, so that only their sum passes a limit of 64 MiB.
(memory $a 0) (memory $b 0) (memory $c 0) (memory $d 0)
(func $misbehave
  (if (i32.lt_s (memory.grow $a (i32.const 384)) (i32.const 0)) (then unreachable))
  (if (i32.lt_s (memory.grow $b (i32.const 384)) (i32.const 0)) (then unreachable))
  (if (i32.lt_s (memory.grow $c (i32.const 384)) (i32.const 0)) (then unreachable))
  (if (i32.lt_s (memory.grow $d (i32.const 384)) (i32.const 0)) (then unreachable)))
