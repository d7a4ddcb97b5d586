use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use crate::{Benchmark, Scenario, public};

pub type Scenarios = Box<dyn Iterator<Item = Result<Scenario>> + Send>;

/// A source of scenarios that can be read many times, one scenario in memory at a time.
#[derive(Clone)]
pub struct Dataset {
    pub benchmark: Benchmark,
    pub name: String,
    /// None for data that is built in or generated on the spot.
    pub path: Option<PathBuf>,
    /// What a reader of the scores should know about this data.
    pub notes: Vec<String>,
    /// The official judge's prompt, where it comes with the data.
    pub judge_prompt: Option<String>,
    read: Arc<dyn Fn() -> Result<Scenarios> + Send + Sync>,
}

impl Dataset {
    pub fn new(
        benchmark: Benchmark,
        name: impl Into<String>,
        read: impl Fn() -> Result<Scenarios> + Send + Sync + 'static,
    ) -> Self {
        Self {
            benchmark,
            name: name.into(),
            path: None,
            notes: Vec::new(),
            judge_prompt: None,
            read: Arc::new(read),
        }
    }

    /// Opens a file or a folder in any supported format. Only its start is read, so a fault further
    /// on comes up among its scenarios.
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self { path: Some(path.to_owned()), ..public::detect::open(path)? })
    }

    /// Starts again from the first scenario.
    pub fn scenarios(&self) -> Result<Scenarios> {
        (self.read)()
    }
}
