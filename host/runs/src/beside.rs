use std::panic::resume_unwind;
use std::thread;

use anyhow::{Context, Result};
use longarc_sandbox::HostFault;

/// Does `aside` on a new thread while this one does `work`, whose error counts first.
pub(crate) fn beside<A: Send, W>(
    aside: impl FnOnce() -> Result<A> + Send,
    work: impl FnOnce() -> Result<W>,
) -> Result<(A, W)> {
    thread::scope(|scope| {
        let spawned = thread::Builder::new().spawn_scoped(scope, aside);
        let aside = spawned.context(HostFault::new("cannot start a thread"))?;
        let worked = work()?;
        Ok((aside.join().unwrap_or_else(|panic| resume_unwind(panic))?, worked))
    })
}
