//! The worker processes of one adapter.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use longarc_runtime::{Confinement, HostFault, Setup};
use parking_lot::Mutex;

use crate::channel::Channel;
use crate::process::Process;
use crate::protocol::{Assignment, MAX_RESPONSE_BYTES, Response, lost_worker};
use crate::role::Role;

/// A worker is used for one instance after another, since starting it costs far more.
pub(crate) struct WorkerPool {
    pub assignment: Assignment,
    pub watchdog: Duration,
    idle: Mutex<Vec<(Process, Channel)>>,
}

impl WorkerPool {
    pub fn new(artifact: &Path, setup: Setup, watchdog: Duration) -> Self {
        let assignment = Assignment { artifact: artifact.into(), setup };
        Self { assignment, watchdog, idle: Mutex::default() }
    }

    pub fn take(&self) -> Result<(Process, Channel)> {
        let idle = self.idle.lock().pop();
        idle.map_or_else(|| self.start().map(|(process, channel, _)| (process, channel)), Ok)
    }

    pub fn put_back(&self, process: Process, channel: Channel) {
        self.idle.lock().push((process, channel));
    }

    /// A new worker that has loaded the adapter and given up its privileges.
    pub fn start(&self) -> Result<(Process, Channel, Confinement)> {
        let (process, channel) = Process::start(Role::Worker, self.watchdog)
            .context(HostFault::new("cannot start a worker; try fewer --jobs"))?;
        let response =
            channel.send(&self.assignment).and_then(|()| channel.receive(MAX_RESPONSE_BYTES));
        match response.map_err(|error| lost_worker(&error, self.watchdog))? {
            Response::Ready(confinement) => Ok((process, channel, confinement)),
            response => Err(response.into_error()),
        }
    }
}
