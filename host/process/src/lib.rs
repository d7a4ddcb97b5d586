//! The native runtime. An adapter is an ordinary process that speaks JSON Lines, and nothing confines it.
//!
//! A [`ProcessProgram`] says what to start. Each instance is one process, under a supervisor that
//! ends it with the host. Its model calls come over the protocol, or to an endpoint on loopback.

mod child;
mod endpoint;
mod environment;
mod instance;
mod log;
mod program;
mod protocol;
mod supervisor;

pub use environment::Environment;
pub use program::ProcessProgram;
pub use supervisor::become_supervisor_if_asked;
