;; A core module for the `minimal` world, around what Rust cannot express. The tests put one of the
;; other files in this folder at the marker. Each defines $misbehave, which runs on cue.
(module
  (memory (export "memory") 2)
  (global $free (mut i32) (i32.const 1024))

  ;; MISDEED

  (func (export "cabi_realloc") (param i32 i32 i32) (param $size i32) (result i32)
    (global.get $free)
    (global.set $free
      (i32.and (i32.add (global.get $free) (i32.add (local.get $size) (i32.const 7))) (i32.const -8))))

  ;; Both exports return address 0, whose zeros read as `ok` with nothing in it.
  (func (export "longarc:adapter/memory@1.0.0#ingest-event") (param i32) (result i32)
    (i32.const 0))

  ;; The length of the query's text is at offset 36, and only the cue is 9 bytes long.
  (func (export "longarc:adapter/memory@1.0.0#predict") (param $query i32) (result i32)
    (if (i32.eq (i32.load offset=36 (local.get $query)) (i32.const 9))
      (then (call $misbehave)))
    (i32.const 0)))
