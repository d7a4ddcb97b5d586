use anyhow::Result;
use longarc_timeline::Extras;
use serde::{Deserialize, Serialize};

use crate::{Limits, Runtime, Timeouts};

/// An adapter's code, which can be named, kept and inspected without running any of it.
pub trait Program: Send + Sync {
    fn info(&self) -> ProgramInfo;

    /// What a run folder keeps, so that the run can be repeated. None if no file holds it all.
    fn bytes(&self) -> Option<&[u8]>;

    fn imports(&self) -> &[Import];

    /// Calls `on_compile` first if this is going to take long.
    fn load(
        &self,
        setup: Setup,
        timeouts: Timeouts,
        on_compile: &dyn Fn(),
    ) -> Result<Box<dyn Runtime>>;
}

/// What `run.json` says of a program.
#[derive(Clone, Debug)]
pub struct ProgramInfo {
    pub kind: AdapterKind,
    /// BLAKE3 of its bytes, or else of its source or its command, in hexadecimal.
    pub hash: String,
    /// Fuel figures compare only within one engine.
    pub engine: &'static str,
}

/// Where a run's predictions came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AdapterKind {
    /// The sandbox.
    Component,
    /// An ordinary process, outside the sandbox.
    Process,
    /// The dataset's gold.
    Oracle,
    /// A file of predictions.
    #[serde(rename = "elsewhere")]
    Imported,
}

impl AdapterKind {
    /// How far its results can be trusted, in the words of the threat model.
    pub fn trust_level(self) -> &'static str {
        match self {
            Self::Component => "sealed",
            Self::Process => "native",
            Self::Oracle => "gold",
            Self::Imported => "scored from a file",
        }
    }
}

/// One thing that a program asks of the host.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Import {
    pub name: String,
    pub allowed: bool,
    /// What the adapter gets for it, or how to be rid of it if it is not allowed.
    pub gets: &'static str,
}

/// All that an adapter's predictions depend on, besides its events, query and model replies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub options: Extras,
    pub seed: u64,
    pub limits: Limits,
}
