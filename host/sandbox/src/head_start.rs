//! Lets the first worker load its executable while the coordinator is still opening the dataset.

use std::io;
use std::sync::Mutex;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result};

use crate::channel::Channel;
use crate::child::Role;
use crate::process::Process;
use crate::{HostFault, Patience};

type Starting = JoinHandle<io::Result<(Process, Channel)>>;

static EARLY: Mutex<Option<(Duration, Starting)>> = Mutex::new(None);

/// Starts a worker for the next sandbox that has this patience. It knows no adapter until then.
pub fn give_head_start(Patience { watchdog, .. }: Patience) {
    let start = move || Process::start(Role::Worker, watchdog);
    if let (Ok(mut early), Ok(starting)) = (EARLY.lock(), thread::Builder::new().spawn(start)) {
        *early = Some((watchdog, starting));
    }
}

/// A worker that awaits its assignment.
pub(crate) fn new_worker(Patience { watchdog, .. }: Patience) -> Result<(Process, Channel)> {
    let early = EARLY.lock().ok().and_then(|mut it| it.take_if(|early| early.0 == watchdog));
    (early.and_then(|(_, starting)| starting.join().ok()))
        .unwrap_or_else(|| Process::start(Role::Worker, watchdog))
        .context(HostFault::new("cannot start a worker; try fewer --jobs"))
}
