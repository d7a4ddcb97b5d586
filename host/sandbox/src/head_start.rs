//! Lets the first worker load its executable while the coordinator reads its flags and its dataset.

use std::sync::Mutex;

use anyhow::{Context, Result};

use crate::channel::Channel;
use crate::child::Role;
use crate::process::Process;
use crate::{HostFault, Patience, platform};

static EARLY: Mutex<Option<(Process, Channel)>> = Mutex::new(None);

/// A worker for the next sandbox. It knows no adapter until then, and ends with this if none came.
pub struct HeadStart(());

impl HeadStart {
    pub fn give() -> Self {
        if let Ok(mut early) = EARLY.lock() {
            *early = Process::start(Role::Worker, Patience::DEFAULT.watchdog).ok();
        }
        Self(())
    }
}

impl Drop for HeadStart {
    fn drop(&mut self) {
        drop(take_early());
    }
}

fn take_early() -> Option<(Process, Channel)> {
    EARLY.lock().ok()?.take()
}

/// A worker that awaits its assignment.
pub(crate) fn new_worker(Patience { watchdog, .. }: Patience) -> Result<(Process, Channel)> {
    let worker = match take_early() {
        Some((process, mut channel)) => {
            platform::set_timeout(&mut channel.0, watchdog).map(|()| (process, channel))
        }
        None => Process::start(Role::Worker, watchdog),
    };
    worker.context(HostFault::new("cannot start a worker; try fewer --jobs"))
}
