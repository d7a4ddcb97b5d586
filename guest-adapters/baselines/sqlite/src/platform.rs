//! What SQLite asks of an operating system. The rules need no clock, zone or randomness, so each
//! call reports that there is none.

const UNAVAILABLE: i32 = -1;

#[unsafe(no_mangle)]
extern "C" fn sqlite_wasm_sleep(_microseconds: u32) {}

#[unsafe(no_mangle)]
extern "C" fn sqlite_wasm_now_ms(_out: *mut i64) -> i32 {
    UNAVAILABLE
}

#[unsafe(no_mangle)]
extern "C" fn sqlite_wasm_random(_buffer: *mut u8, _length: usize) -> i32 {
    UNAVAILABLE
}

#[unsafe(no_mangle)]
extern "C" fn sqlite_wasm_tz_offset(_unix_seconds: i64, _out: *mut i32) -> i32 {
    UNAVAILABLE
}
