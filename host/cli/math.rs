//! The few functions that the binary would take from the system's math library.
//!
//! With these defined, the linker leaves that library out, and each fork of a worker has five
//! mappings less to copy. A dependency that calls any other brings it back, which costs only speed.

#![allow(unsafe_code, reason = "each name has the signature and the meaning that C gives it")]

#[unsafe(no_mangle)]
extern "C" fn log(x: f64) -> f64 {
    libm::log(x)
}

#[unsafe(no_mangle)]
extern "C" fn log10(x: f64) -> f64 {
    libm::log10(x)
}

#[unsafe(no_mangle)]
extern "C" fn pow(base: f64, exponent: f64) -> f64 {
    libm::pow(base, exponent)
}
