mod checks;
mod destination;
mod estimate;
mod repeats;

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use longarc_benchmarks::Dataset;
use longarc_benchmarks::longarc::Split;
use longarc_runs::{Execution, Run, Settings, is_resumable};

use crate::commands::Exit;
use crate::data_flags::{QueryFlags, QuestionFlags, split};
use crate::model_flags::ModelFlags;
use crate::native_flags::NativeFlags;
use crate::progress::Progress;
use crate::run_flags::{AdapterFlags, ExecutionFlags};
use crate::terminal::{self, printable};
use crate::{adapter_argument, interrupt, results};
use checks::CheckFlags;
use destination::Destination;

#[derive(clap::Args)]
pub struct Args {
    /// A .wasm component, a project folder, or a built-in adapter: sqlite, bm25, hybrid, recency,
    /// lww, full-context, rag, oracle
    #[arg(required_unless_present = "command", conflicts_with = "command")]
    adapter: Option<PathBuf>,
    /// Where the run folder goes [default: a new folder under runs/]
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Carry on with a run that was stopped
    #[arg(long)]
    resume: bool,
    /// Print run.json instead of the tables
    #[arg(long)]
    json: bool,
    /// Run N times, with fresh model replies each time, and report the spread
    #[arg(long, value_name = "N")]
    repeat: Option<NonZeroU32>,
    /// Run only a small sample, and project the whole run's calls, tokens and cost
    #[arg(long)]
    estimate: bool,
    #[command(flatten)]
    data: DataFlags,
    #[command(flatten)]
    queries: QueryFlags,
    #[command(flatten)]
    adapter_flags: AdapterFlags,
    #[command(flatten)]
    native: NativeFlags,
    #[command(flatten)]
    execution: ExecutionFlags,
    #[command(flatten)]
    models: ModelFlags,
    #[command(flatten)]
    checks: CheckFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Data")]
struct DataFlags {
    /// A split of the built-in LongArc data
    #[arg(long, default_value = "dev", conflicts_with = "data", value_parser = split())]
    split: Split,
    /// A benchmark's files instead, or your own chats; the format is detected
    #[arg(long, value_name = "PATH")]
    data: Option<PathBuf>,
    #[command(flatten)]
    questions: QuestionFlags,
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        let is_trial = self.queries.is_trial();
        let native =
            self.native.choose(self.adapter.as_deref(), self.models.key_variables()?, is_trial)?;
        let (is_echoed, is_debugged) =
            native.as_ref().map_or((false, false), |it| (it.is_echoed, it.is_debugged));
        let adapter = &match native {
            Some(native) => native.adapter,
            None => adapter_argument::resolve(self.adapter.as_deref().context("give an adapter")?)?,
        };
        let dataset =
            &self.data.questions.open_or_builtin(self.data.data.as_deref(), self.data.split)?;
        let (settings, mut execution) = self.settings(dataset)?;
        if is_debugged {
            (execution.jobs, execution.timeouts.watchdog) = (NonZeroUsize::MIN, Duration::MAX);
        }
        let (settings, execution) = (&settings, &execution);
        self.checks.check_possible(dataset.benchmark, settings)?;
        interrupt::exit_as_incomplete(&execution.endpoints.shutdown)?;
        if self.estimate {
            let progress = Progress::bar_only().without_bar_if(is_echoed);
            let run = Run { adapter, dataset, settings, execution, observer: &progress };
            estimate::announce(&run);
            let estimate = longarc_runs::estimate(&run);
            drop(progress);
            estimate::print(estimate?, self.repeat.map_or(1, u32::from), self.json)?;
            return Ok(Exit::Success);
        }
        let name = [adapter.name.as_str(), &dataset.name];
        let destination = Destination::choose(self.out.as_deref(), name, settings, self.resume)?;

        let run_into = |folder: PathBuf, settings: &Settings, execution: &Execution| {
            let announcement = printable(&format!("Running {} on {}", adapter.name, dataset.name));
            let progress = Progress::announcing(announcement).without_bar_if(is_echoed);
            let progress = progress.counting(execution.endpoints.local_texts.clone());
            let run = Run { adapter, dataset, settings, execution, observer: &progress };
            let finished = run.execute(&folder, self.resume);
            drop(progress);
            finished.inspect_err(|error| destination.explain_stop(is_resumable(error)))
        };
        let runs = match self.repeat {
            None => vec![run_into(destination.path.clone(), settings, execution)?],
            Some(count) => repeats::run(count, &destination.path, settings, execution, run_into)?,
        };
        let printed = match self.repeat {
            None => results::print(&runs[0], self.json),
            Some(_) => repeats::print(&runs, self.json),
        };
        terminal::note(format_args!("The run is in {}", destination.path.display()));
        // A closed pipe counts as success, and must not hide a condition that failed.
        match (self.checks.apply(&runs)?, results::check_answered(&runs)) {
            (Exit::Success, Exit::Success) => printed.map(|()| Exit::Success),
            _ => Ok(Exit::Refused),
        }
    }

    fn settings(&self, dataset: &Dataset) -> Result<(Settings, Execution)> {
        let (models, judge, endpoints) =
            self.models.resolve(dataset.benchmark, dataset.judge_prompt.as_deref())?;
        let mut settings = Settings {
            models,
            judge,
            ..self.adapter_flags.settings(self.queries.settings(dataset)?)?
        };
        settings.track = settings.track.on(dataset.benchmark);
        let uses_models = settings.models.grants_model() || settings.models.has_reader();
        ensure!(
            self.repeat.is_none()
                || uses_models
                || settings.judge.is_some()
                || self.native.is_asked_for(),
            "without a model every run gives the same result; drop --repeat, or vary --seed"
        );
        ensure!(
            !self.estimate || uses_models || settings.judge.is_some(),
            "without a model there is no cost to estimate; drop --estimate"
        );
        Ok((settings, Execution { endpoints, ..self.execution.execution() }))
    }
}
