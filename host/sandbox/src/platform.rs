//! All that differs between operating systems.

#[cfg(not(unix))]
mod portable;
#[cfg(unix)]
mod unix;

#[cfg(not(unix))]
pub(crate) use portable::*;
#[cfg(unix)]
pub(crate) use unix::*;

pub(crate) fn own_executable() -> std::io::Result<std::path::PathBuf> {
    // The link still leads to this very program after an upgrade has replaced its file.
    let link = std::path::PathBuf::from("/proc/self/exe");
    if link.exists() { Ok(link) } else { std::env::current_exe() }
}
