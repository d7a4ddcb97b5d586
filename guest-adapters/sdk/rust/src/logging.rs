/// Writes a line to the log that the host keeps for each query. It takes what `format!` takes.
///
/// Use it instead of `eprintln!`, which prints nothing on `wasm32-unknown-unknown`.
#[macro_export]
macro_rules! log {
    ($($arguments:tt)+) => {
        $crate::logging::write_line(::std::format_args!($($arguments)+))
    };
}

#[cfg(all(target_arch = "wasm32", target_os = "unknown"))]
pub fn write_line(line: std::fmt::Arguments<'_>) {
    const LARGEST_WASI_WRITE: usize = 4096;

    let stderr = wasip2::cli::stderr::get_stderr();
    for chunk in format!("{line}\n").as_bytes().chunks(LARGEST_WASI_WRITE) {
        if stderr.blocking_write_and_flush(chunk).is_err() {
            return;
        }
    }
}

#[cfg(not(all(target_arch = "wasm32", target_os = "unknown")))]
pub fn write_line(line: std::fmt::Arguments<'_>) {
    eprintln!("{line}");
}
