//! Scheduling, resuming and isolation, against a runtime that only remembers what it was told.

mod fake_runtime;
mod isolation;
mod resuming;
mod scheduling;

use std::num::NonZeroUsize;

use anyhow::Result;
use longarc_benchmarks::Dataset;
use longarc_benchmarks::longarc::{Split, builtin};
use tempfile::TempDir;

use crate::{Adapter, Execution, Isolation, Run, RunFolder, Settings, Unobserved};
use fake_runtime::Fake;

/// Each scenario of the built-in data has this many.
const QUERIES: usize = 4;

/// All of a run but its adapter.
struct TestRun {
    folder: TempDir,
    dataset: Dataset,
    settings: Settings,
    execution: Execution,
}

impl TestRun {
    fn new(scenarios: usize, isolation: Isolation, jobs: usize) -> Self {
        let dev = builtin(Split::Dev);
        let first = move || Ok(Box::new(builtin(Split::Dev).scenarios()?.take(scenarios)) as _);
        let jobs = NonZeroUsize::new(jobs).unwrap();
        Self {
            folder: TempDir::new().unwrap(),
            dataset: Dataset::new(dev.benchmark, dev.name, first),
            settings: Settings::default(),
            execution: Execution { isolation, jobs, ..Execution::default() },
        }
    }

    /// Carries on with whatever an earlier call left.
    fn run(&self, fake: &Fake) -> Result<RunFolder> {
        let Self { folder, dataset, settings, execution } = self;
        let adapter = &Adapter::of_program("fake", fake.clone(), None);
        Run { adapter, dataset, settings, execution, observer: &Unobserved }
            .execute(&folder.path().join("run"), true)
    }
}

fn answers(run: &RunFolder) -> Vec<String> {
    run.predictions().unwrap().map(|line| line.unwrap().prediction.answer.unwrap()).collect()
}
