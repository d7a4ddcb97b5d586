use std::io::{self, ErrorKind};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Result, anyhow, ensure};

use crate::cache::{self, Artifact};
use crate::channel::Channel;
use crate::compile::compile;
use crate::head_start::new_worker;
use crate::process::Process;
use crate::protocol::{Assignment, MAX_REPORT_BYTES, Order, Report};
use crate::{
    ComponentFile, Confinement, HostFault, Instance, ModelService, Patience, Probe, Setup, platform,
};

/// One compiled adapter, and the workers that run it.
pub struct Sandbox {
    artifact: Artifact,
    pub(crate) setup: Setup,
    pub(crate) patience: Patience,
    confinement: Confinement,
    idle: Mutex<Vec<(Process, Channel)>>,
}

impl Sandbox {
    /// Whether [`Instance::fork`] works on this platform.
    pub const CAN_FORK: bool = platform::CAN_FORK;

    /// If the component is not in the cache, `before_compiling` is called, and may call that off.
    pub fn new(
        component: &ComponentFile,
        setup: Setup,
        patience: Patience,
        before_compiling: impl FnOnce() -> Result<()>,
    ) -> Result<Self> {
        component.check_world()?;
        ensure!(
            setup.options.is_empty() || component.has_lifecycle(),
            "the adapter takes no options, as it does not export `lifecycle`; drop --option, or \
             build it for the `adapter` world"
        );
        let artifact = cache::find_or_compile(component, || {
            before_compiling()?;
            compile(component, patience.compile)
        })?;
        let (confinement, idle) = Default::default();
        let mut sandbox = Self { artifact, setup, patience, confinement, idle };
        let (process, channel) = new_worker(patience)?;
        sandbox.confinement = sandbox.assign(&channel)?;
        sandbox.take_back(process, channel);
        Ok(sandbox)
    }

    pub fn confinement(&self) -> Confinement {
        self.confinement
    }

    /// A fresh, configured instance, whose model requests go to `models`. It runs on the CPUs that
    /// the calling thread may use.
    pub fn instance<M: ModelService>(&self, models: M) -> Result<Instance<'_, M>> {
        let cpus = platform::allowed_cpus();
        let (mut process, channel) = match self.take_idle(&cpus) {
            Some(worker) => worker,
            None => self.start_worker()?,
        };
        process.keep_to(cpus);
        Ok(Instance::fresh(self, process, channel, models))
    }

    /// Has a real worker try what only an escape from Wasmtime could, and says if it was refused.
    pub fn refuses(&self, probe: Probe) -> Result<bool> {
        let (_process, channel) = self.start_worker()?;
        channel.send(&Order::Probe(probe)).map_err(|error| self.lost_worker(&error))?;
        // A worker that did start a program is no longer there to answer.
        Ok(matches!(channel.receive(MAX_REPORT_BYTES), Ok(Report::ProbeRefused(true))))
    }

    pub(crate) fn take_back(&self, process: Process, channel: Channel) {
        self.idle().push((process, channel));
    }

    /// Prefers a worker that is on `cpus` already.
    fn take_idle(&self, cpus: &[usize]) -> Option<(Process, Channel)> {
        let mut idle = self.idle();
        match idle.iter().rposition(|(process, _)| process.is_kept_to(cpus)) {
            Some(index) => Some(idle.swap_remove(index)),
            None => idle.pop(),
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<(Process, Channel)>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn start_worker(&self) -> Result<(Process, Channel)> {
        let (process, channel) = new_worker(self.patience)?;
        self.assign(&channel)?;
        Ok((process, channel))
    }

    fn assign(&self, channel: &Channel) -> Result<Confinement> {
        let assignment =
            Assignment { artifact: self.artifact.path.clone().into(), setup: self.setup.clone() };
        let report = channel.send(&assignment).and_then(|()| channel.receive(MAX_REPORT_BYTES));
        match report.map_err(|error| self.lost_worker(&error))? {
            Report::Ready(confinement) => Ok(confinement),
            report => Err(unexpected(report)),
        }
    }

    pub(crate) fn lost_worker(&self, error: &io::Error) -> anyhow::Error {
        anyhow!(match error.kind() {
            ErrorKind::WouldBlock | ErrorKind::TimedOut => HostFault::overrun(format!(
                "the watchdog ended a call that ran for more than {:?}; raise --watchdog",
                self.patience.watchdog
            )),
            ErrorKind::UnexpectedEof | ErrorKind::BrokenPipe | ErrorKind::ConnectionReset => {
                HostFault::new("a worker died, perhaps for lack of memory; try fewer --jobs")
            }
            _ => HostFault::new(format!(
                "cannot talk to a worker ({error}); try fewer --jobs or --in-flight"
            )),
        })
    }
}

/// The error for a report that ends the conversation.
pub(crate) fn unexpected(report: Report) -> anyhow::Error {
    match report {
        Report::Unfit(reason) => anyhow!(
            "the component does not match the WIT ({reason}); rebuild it against this host's \
             wit/adapter.wit"
        ),
        Report::Fault(reason) => anyhow!(HostFault::new(format!("a worker failed: {reason}"))),
        _ => anyhow!(HostFault::new("a worker broke the protocol")),
    }
}
