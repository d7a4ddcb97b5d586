//! Compiles in a child, because Cranelift bounds neither its time nor its memory.

use std::io::ErrorKind;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use longarc_runtime::HostFault;

use crate::limits::COMPILER_MEMORY_BYTES;
use crate::process::Process;
use crate::protocol::Compiled;
use crate::role::Role;

const MAX_ARTIFACT_BYTES: usize = 2 << 30;

pub(crate) fn compile(component: &[u8], deadline: Duration) -> Result<Vec<u8>> {
    let (_process, channel) = Process::start(Role::Compiler, deadline)
        .context(HostFault::new("cannot start the compiler"))?;
    let reply = channel.send(&component).and_then(|()| channel.receive(MAX_ARTIFACT_BYTES));
    match reply {
        Ok(Compiled::Ok(code)) => Ok(code),
        Ok(Compiled::Err(reason)) => bail!(
            "the component is invalid or uses a feature that the sandbox lacks ({reason}); build \
             it without threads, GC, exceptions, relaxed SIMD, 64-bit memory and async"
        ),
        Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => bail!(
            "the component took more than {deadline:?} to compile; make it smaller, or raise \
             --compile-timeout"
        ),
        Err(_) => bail!(
            "the compiler died on this component, which may need more than its {} GiB of memory; \
             make the component smaller",
            COMPILER_MEMORY_BYTES >> 30
        ),
    }
}
