//! All that differs between operating systems.

mod affinity;
#[cfg(not(unix))]
mod portable;
#[cfg(unix)]
mod unix;

pub(crate) use affinity::{allowed_cpus, current_cpu, keep_to};
#[cfg(not(unix))]
pub(crate) use portable::*;
#[cfg(unix)]
pub(crate) use unix::*;
