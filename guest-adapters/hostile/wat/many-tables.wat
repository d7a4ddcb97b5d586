;; Grows four tables by 24 MB each, so that only their sum passes a limit of 64 MiB.
(table $a 0 funcref) (table $b 0 funcref) (table $c 0 funcref) (table $d 0 funcref)
(func $misbehave
  (if (i32.lt_s (table.grow $a (ref.null func) (i32.const 3000000)) (i32.const 0))
    (then unreachable))
  (if (i32.lt_s (table.grow $b (ref.null func) (i32.const 3000000)) (i32.const 0))
    (then unreachable))
  (if (i32.lt_s (table.grow $c (ref.null func) (i32.const 3000000)) (i32.const 0))
    (then unreachable))
  (if (i32.lt_s (table.grow $d (ref.null func) (i32.const 3000000)) (i32.const 0))
    (then unreachable)))
