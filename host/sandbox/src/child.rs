//! The entry point of the processes that the coordinator starts.

mod compiler;
mod worker;

use crate::channel::Channel;
use crate::platform;
use crate::role::Role;

/// Does the work of a worker or a compiler and exits, if this process was started as one. Call it
/// first in `main`, before any thread is started or file opened.
pub fn become_child_if_asked() {
    let argument = std::env::args_os().nth(1).unwrap_or_default();
    let Some(role) = [Role::Compiler, Role::Worker].into_iter().find(|r| argument == r.argument())
    else {
        return;
    };
    platform::live_as_child(|transport| {
        let ended = match role {
            Role::Compiler => compiler::serve(&Channel(transport)),
            Role::Worker => worker::serve(Channel(transport)),
        };
        // An error here means that the coordinator has hung up, so there is nobody to tell.
        i32::from(ended.is_err())
    })
}
