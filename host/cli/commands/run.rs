mod checks;
mod destination;
pub(super) mod estimate;
mod job;
mod repeats;

use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use longarc_runs::{Execution, Run, Settings, is_resumable};

use crate::commands::Exit;
use crate::progress::Progress;
use crate::{interrupt, results, terminal};
use checks::CheckFlags;
use destination::Destination;
use job::Job;
pub(super) use job::JobFlags;

#[derive(clap::Args)]
pub struct Args {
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
    job: JobFlags,
    #[command(flatten)]
    checks: CheckFlags,
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        let job = self.job.prepare()?;
        let Job { adapter, dataset, settings, execution, is_echoed } = &job;
        ensure!(
            self.repeat.is_none() || settings.uses_models() || self.job.native.is_asked_for(),
            "without a model every run gives the same result; drop --repeat, or vary --seed"
        );
        ensure!(
            !self.estimate || settings.uses_models(),
            "without a model there is no cost to estimate; drop --estimate"
        );
        self.checks.check_possible(dataset.benchmark, settings)?;
        interrupt::exit_as_incomplete(&execution.endpoints.shutdown)?;
        if self.estimate {
            let progress = Progress::bar_only().without_bar_if(*is_echoed);
            let run = job.run(&progress);
            estimate::announce(&run);
            let estimate = longarc_runs::estimate(&run);
            drop(progress);
            estimate::print(estimate?, self.repeat.map_or(1, u32::from), self.json)?;
            return Ok(Exit::Success);
        }
        let name = [adapter.name.as_str(), &dataset.name];
        let destination = Destination::choose(self.out.as_deref(), name, settings, self.resume)?;

        let run_into = |folder: PathBuf, settings: &Settings, execution: &Execution| {
            let progress = job.progress(&format!("Running {} on {}", adapter.name, dataset.name));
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
}
