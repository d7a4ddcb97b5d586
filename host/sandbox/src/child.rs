//! The entry point of the processes that the coordinator starts.

mod compiler;
mod worker;

use std::os::fd::{FromRawFd, OwnedFd};

use crate::channel::Channel;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Compiler,
    Worker,
}

impl Role {
    pub fn argument(self) -> &'static str {
        match self {
            Self::Compiler => "--sandbox-compiler",
            Self::Worker => "--sandbox-worker",
        }
    }
}

/// Does the work of a worker or a compiler and exits, if this process was started as one. Call it
/// first in `main`, before any thread is started or file opened.
pub fn become_child_if_asked() {
    let argument = std::env::args_os().nth(1).unwrap_or_default();
    let Some(role) = [Role::Compiler, Role::Worker].into_iter().find(|r| argument == r.argument())
    else {
        return;
    };
    #[allow(unsafe_code, reason = "standard input has no safe owning handle")]
    // SAFETY: descriptor 0 is open, and nothing else in a child uses standard input.
    let channel = Channel::from(unsafe { OwnedFd::from_raw_fd(0) });
    let ended = match role {
        Role::Compiler => compiler::serve(&channel),
        Role::Worker => worker::serve(channel),
    };
    // An error here means that the coordinator has hung up, so there is nobody to tell.
    #[allow(unsafe_code, reason = "a fork must not run its parent's exit handlers")]
    // SAFETY: `_exit` has no preconditions.
    unsafe {
        libc::_exit(i32::from(ended.is_err()))
    }
}
