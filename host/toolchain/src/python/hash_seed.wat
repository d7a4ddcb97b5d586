;; Makes every build hash strings alike, so that a `set` keeps its order from one build to the next.
;;
;; Python draws its hash secret as it starts, which is at build time, and componentize-py passes it
;; no environment. But it links every extension module that it finds, and runs their constructors
;; first. This one calls putenv("PYTHONHASHSEED=0").
(module
  (@dylink.0 (mem-info (memory 17 0)))
  (import "env" "memory" (memory 1))
  (import "env" "__memory_base" (global $data i32))
  (import "env" "putenv" (func $putenv (param i32) (result i32)))
  (data (global.get $data) "PYTHONHASHSEED=0\00")
  (func (export "__wasm_call_ctors")
    (drop (call $putenv (global.get $data)))))
