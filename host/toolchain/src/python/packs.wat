;; The extension module `_longarc_packs`, through which Python reads the bundled files.
;;
;; They are a passive data segment, so they take none of the guest's memory. componentize-py can
;; save at most 128 MiB of that, and every fork must map all of it.
(module
  (@dylink.0 (mem-info (memory 144 2) (table 2 0)))
  (import "env" "memory" (memory 1))
  (import "env" "__indirect_function_table" (table 2 funcref))
  (import "env" "__memory_base" (global $data i32))
  (import "env" "__table_base" (global $functions i32))
  (import "env" "PyBytes_AsString" (func $PyBytes_AsString (param i32) (result i32)))
  (import "env" "PyBytes_FromStringAndSize" (func $PyBytes_FromStringAndSize (param i32 i32) (result i32)))
  (import "env" "PyLong_AsLong" (func $PyLong_AsLong (param i32) (result i32)))
  (import "env" "PyLong_FromUnsignedLong" (func $PyLong_FromUnsignedLong (param i32) (result i32)))
  (import "env" "PyModuleDef_Init" (func $PyModuleDef_Init (param i32) (result i32)))

  (elem (global.get $functions) $read $memory_size)
  ;; The names are at 0, 15 and 20. A table of PyMethodDef follows at 32, and the PyModuleDef at 80.
  (data (global.get $data) "_longarc_packs\00read\00memory_size\00")

  ;; packs.rs fills in these two.
  (;SEGMENT;)
  (func $copy (param $target i32) (param $start i32) (param $length i32) (;COPY;))

  ;; read(start, length) -> bytes
  (func $read (param $module i32) (param $arguments i32) (param $count i32) (result i32)
    (local $length i32) (local $bytes i32)
    (local.set $length (call $PyLong_AsLong (i32.load offset=4 (local.get $arguments))))
    (local.set $bytes (call $PyBytes_FromStringAndSize (i32.const 0) (local.get $length)))
    (if (local.get $bytes) (then
      (call $copy
        (call $PyBytes_AsString (local.get $bytes))
        (call $PyLong_AsLong (i32.load (local.get $arguments)))
        (local.get $length))))
    (local.get $bytes))

  ;; memory_size() -> int
  (func $memory_size (param i32 i32 i32) (result i32)
    (call $PyLong_FromUnsignedLong (i32.mul (memory.size) (i32.const 0x10000))))

  (func $at (param $offset i32) (result i32)
    (i32.add (global.get $data) (local.get $offset)))

  ;; Sets ml_name, ml_meth, and ml_flags to METH_FASTCALL.
  (func $define (param $method i32) (param $name i32) (param $function i32)
    (i32.store (local.get $method) (local.get $name))
    (i32.store offset=4 (local.get $method) (i32.add (global.get $functions) (local.get $function)))
    (i32.store offset=8 (local.get $method) (i32.const 0x80)))

  (func (export "PyInit__longarc_packs") (result i32)
    (call $define (call $at (i32.const 32)) (call $at (i32.const 15)) (i32.const 0))
    (call $define (call $at (i32.const 48)) (call $at (i32.const 20)) (i32.const 1))
    ;; m_name and m_methods
    (i32.store offset=20 (call $at (i32.const 80)) (call $at (i32.const 0)))
    (i32.store offset=32 (call $at (i32.const 80)) (call $at (i32.const 32)))
    (call $PyModuleDef_Init (call $at (i32.const 80)))))
