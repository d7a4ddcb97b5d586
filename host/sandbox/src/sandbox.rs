//! The sandbox as a [`Program`] and a [`Runtime`].

use anyhow::{Result, ensure};
use longarc_runtime::{
    AdapterKind, Import, Instance, Probe, Program, ProgramInfo, Runtime, RuntimeInfo, Setup,
    Timeouts,
};

use crate::cache::{self, Artifact};
use crate::compile::compile;
use crate::component_file::ComponentFile;
use crate::engine::ENGINE_VERSION;
use crate::instance::WorkerInstance;
use crate::platform;
use crate::pool::WorkerPool;
use crate::protocol::{MAX_RESPONSE_BYTES, Request, Response, lost_worker};

/// Up to this size, instantiating a component costs less than forking its process.
const CHEAP_COMPONENT_BYTES: usize = 512 << 10;

impl Program for ComponentFile {
    fn info(&self) -> ProgramInfo {
        ProgramInfo { kind: AdapterKind::Component, hash: self.hash(), engine: ENGINE_VERSION }
    }

    fn bytes(&self) -> Option<&[u8]> {
        Some(self.bytes())
    }

    fn imports(&self) -> &[Import] {
        self.imports()
    }

    fn load(
        &self,
        setup: Setup,
        timeouts: Timeouts,
        on_compile: &dyn Fn(),
    ) -> Result<Box<dyn Runtime>> {
        self.check_world()?;
        ensure!(
            setup.options.is_empty() || self.has_lifecycle(),
            "the adapter takes no options, as it does not export `lifecycle`; drop --option, or \
             build it for the `adapter` world"
        );
        let artifact = cache::find_or_compile(self, || {
            on_compile();
            compile(self.bytes(), timeouts.compile)
        })?;
        let workers = WorkerPool::new(&artifact.path, setup, timeouts.watchdog);
        let (process, channel, confinement) = workers.start()?;
        workers.put_back(process, channel);
        let starts_cheaply = self.bytes().len() <= CHEAP_COMPONENT_BYTES;
        let info = RuntimeInfo {
            confinement: Some(confinement),
            can_fork: platform::CAN_FORK,
            can_share: false,
            starts_cheaply,
        };
        Ok(Box::new(Sandbox { info, workers, _artifact: artifact }))
    }
}

/// One compiled adapter, and the workers that run it.
struct Sandbox {
    info: RuntimeInfo,
    workers: WorkerPool,
    _artifact: Artifact,
}

impl Runtime for Sandbox {
    fn info(&self) -> RuntimeInfo {
        self.info
    }

    fn start(&self) -> Result<Box<dyn Instance + '_>> {
        Ok(Box::new(WorkerInstance::start(&self.workers)?))
    }

    /// A real worker tries what only an escape from Wasmtime could.
    fn refuses(&self, probe: Probe) -> Result<bool> {
        let (_process, channel, _) = self.workers.start()?;
        let sent = channel.send(&Request::Probe(probe));
        sent.map_err(|error| lost_worker(&error, self.workers.watchdog))?;
        // A worker that did start a program is no longer there to answer.
        Ok(matches!(channel.receive(MAX_RESPONSE_BYTES), Ok(Response::ProbeRefused(true))))
    }
}
