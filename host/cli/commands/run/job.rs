//! The flags that say what to run. An experiment's file has the same ones.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use longarc_benchmarks::Dataset;
use longarc_benchmarks::longarc::Split;
use longarc_runs::{Adapter, Execution, Observer, Run, Settings};

use crate::adapter_argument;
use crate::data_flags::{QueryFlags, QuestionFlags, SuiteFlags, split};
use crate::model_flags::ModelFlags;
use crate::native_flags::NativeFlags;
use crate::progress::Progress;
use crate::run_flags::{AdapterFlags, ExecutionFlags};
use crate::terminal::printable;

#[derive(clap::Args)]
pub struct JobFlags {
    /// A .wasm component, a project folder, or a built-in adapter: sqlite, bm25, hybrid, recency,
    /// lww, full-context, rag, oracle
    #[arg(required_unless_present = "command", conflicts_with = "command")]
    adapter: Option<PathBuf>,
    #[command(flatten)]
    data: DataFlags,
    #[command(flatten)]
    queries: QueryFlags,
    #[command(flatten)]
    adapter_flags: AdapterFlags,
    #[command(flatten)]
    pub native: NativeFlags,
    #[command(flatten)]
    execution: ExecutionFlags,
    #[command(flatten)]
    models: ModelFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Data")]
struct DataFlags {
    #[command(flatten)]
    suite: SuiteFlags,
    /// A split of the built-in suite
    #[arg(long, default_value = "dev", conflicts_with = "data", value_parser = split())]
    split: Split,
    /// A benchmark's files instead, or your own chats; the format is detected
    #[arg(long, value_name = "PATH")]
    data: Option<PathBuf>,
    #[command(flatten)]
    questions: QuestionFlags,
}

/// All that a run needs but its folder.
pub struct Job {
    pub adapter: Adapter,
    pub dataset: Dataset,
    pub settings: Settings,
    pub execution: Execution,
    /// Whether what the adapter prints is shown as it comes.
    pub is_echoed: bool,
}

impl JobFlags {
    pub fn dataset(&self) -> Result<Dataset> {
        self.data.questions.open_or_builtin(
            self.data.data.as_deref(),
            &self.data.suite,
            self.data.split,
        )
    }

    /// Builds a project if it has changed.
    pub fn prepare(&self) -> Result<Job> {
        let (path, keys) = (self.adapter.as_deref(), self.models.key_variables()?);
        let (adapter, is_echoed, is_debugged) =
            match self.native.choose(path, keys, self.queries.is_trial())? {
                Some(native) => (native.adapter, native.is_echoed, native.is_debugged),
                None => {
                    (adapter_argument::resolve(path.context("give an adapter")?)?, false, false)
                }
            };
        let dataset = self.dataset()?;
        let (models, judge, endpoints) =
            self.models.resolve(dataset.benchmark, dataset.judge_prompt.as_deref())?;
        let mut settings = Settings {
            models,
            judge,
            ..self.adapter_flags.settings(self.queries.settings(&dataset)?)?
        };
        settings.track = settings.track.on(dataset.benchmark);
        let mut execution = Execution { endpoints, ..self.execution.execution() };
        if is_debugged {
            (execution.jobs, execution.timeouts.watchdog) = (NonZeroUsize::MIN, Duration::MAX);
        }
        Ok(Job { adapter, dataset, settings, execution, is_echoed })
    }
}

impl Job {
    pub fn run<'a>(&'a self, observer: &'a dyn Observer) -> Run<'a> {
        let Self { adapter, dataset, settings, execution, .. } = self;
        Run { adapter, dataset, settings, execution, observer }
    }

    pub fn progress(&self, announcement: &str) -> Progress {
        let progress = Progress::announcing(printable(announcement)).without_bar_if(self.is_echoed);
        progress.counting(self.execution.endpoints.local_texts.clone())
    }
}
