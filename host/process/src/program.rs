//! A command as a [`Program`] and a [`Runtime`].

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result};
use longarc_runtime::{
    AdapterKind, HostFault, Import, Instance, Probe, Program, ProgramInfo, Runtime, RuntimeInfo,
    Setup, Timeouts,
};

use crate::Environment;
use crate::child::Child;
use crate::endpoint::Endpoint;
use crate::instance::ProcessInstance;

#[derive(Clone)]
pub struct ProcessProgram {
    /// The program and its arguments.
    pub command: Vec<OsString>,
    /// Its working folder.
    pub folder: PathBuf,
    /// What `run.json` gives as the adapter's hash.
    pub hash: String,
    pub environment: Environment,
    /// Shows what the process prints, as it comes.
    pub echo: Option<fn(&str)>,
}

impl Program for ProcessProgram {
    fn info(&self) -> ProgramInfo {
        ProgramInfo { kind: AdapterKind::Process, hash: self.hash.clone(), engine: "process" }
    }

    fn bytes(&self) -> Option<&[u8]> {
        None
    }

    fn imports(&self) -> &[Import] {
        &[]
    }

    fn load(&self, setup: Setup, timeouts: Timeouts, _: &dyn Fn()) -> Result<Box<dyn Runtime>> {
        let endpoint = Endpoint::start().context("cannot serve the run's models on loopback")?;
        Ok(Box::new(ProcessRuntime { program: self.clone(), setup, timeouts, endpoint }))
    }
}

struct ProcessRuntime {
    program: ProcessProgram,
    setup: Setup,
    timeouts: Timeouts,
    endpoint: Endpoint,
}

impl Runtime for ProcessRuntime {
    fn info(&self) -> RuntimeInfo {
        RuntimeInfo { confinement: None, can_fork: false, can_share: true, starts_cheaply: false }
    }

    fn start(&self) -> Result<Box<dyn Instance + '_>> {
        let child = Child::start(&self.program, &self.endpoint).map_err(|error| {
            HostFault::new(format!("cannot start the adapter ({error}); try fewer --jobs"))
        })?;
        Ok(Box::new(ProcessInstance::new(child, &self.setup, self.timeouts.watchdog)))
    }

    fn refuses(&self, _: Probe) -> Result<bool> {
        Ok(false)
    }
}
