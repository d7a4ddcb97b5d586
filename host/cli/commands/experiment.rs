mod estimate;
mod file;
mod plan;

use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use longarc_benchmarks::input;
use longarc_models::{RunBudget, Shutdown, Usage};
use longarc_report::{results_table, wording};
use longarc_runs::experiment::{Cell, ExperimentFolder};
use longarc_runs::{RunFolder, Shard, is_resumable};

use super::table::as_text;
use crate::commands::Exit;
use crate::terminal::{self, printable};
use crate::{interrupt, results, shard};
use file::ExperimentFile;
use plan::Pairing;

const PAGE: &str = "table.html";

#[derive(clap::Args)]
pub struct Args {
    /// A TOML file of adapters, datasets and settings
    file: PathBuf,
    /// The experiment's folder; repeating the command carries on in it
    #[arg(long, short, value_name = "DIR", required_unless_present = "estimate")]
    out: Option<PathBuf>,
    /// Run only small samples, and project the calls, tokens and cost of what is left
    #[arg(long, conflicts_with = "shard")]
    estimate: bool,
    /// Run every Nth cell, from the Ith; `auto` takes both from a Slurm job array
    #[arg(long, value_name = "I/N", value_parser = shard::parse)]
    shard: Option<Shard>,
    /// Print JSON instead of the tables
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        let shown = self.file.display().to_string();
        let file = ExperimentFile::parse(&input::read_text(&self.file)?).context(shown.clone())?;
        let out = self.out.as_deref().map(path::absolute).transpose()?;
        // Every path in the file, and any command, then means the same from anywhere.
        std::env::set_current_dir(path::absolute(&self.file)?.parent().unwrap_or(Path::new("/")))?;
        let pairings = plan::plan(&file).context(shown.clone())?;
        let budget = one_budget(&pairings).context(shown)?;
        let shutdown = &Shutdown::default();
        interrupt::exit_as_incomplete(shutdown)?;
        let Some(out) = out.as_deref().filter(|_| !self.estimate) else {
            estimate::print(&pairings, out.as_deref(), budget, shutdown, self.json)?;
            return Ok(Exit::Success);
        };

        let all = pairings
            .iter()
            .flat_map(|pairing| pairing.cells.iter().map(move |cell| (pairing, cell)));
        let folder =
            &ExperimentFolder::create(out, all.clone().map(|(_, cell)| cell.clone()).collect())?;
        let (index, count) = self.shard.map_or((0, 1), |it| (it.index, it.count.get()));
        let cells: Vec<_> = all.skip(index).step_by(count).collect();
        let mut runner = Runner {
            folder,
            budget: budget.share(count as u64),
            spent: Usage::default(),
            shutdown,
        };
        for (_, cell) in &cells {
            runner.spent += folder.spending(cell)? + folder.earlier_spending(cell)?;
        }

        let (mut errors, mut exit) = (Vec::new(), Exit::Success);
        for (&(pairing, cell), number) in cells.iter().zip(1..) {
            let repeat = if pairing.cells.len() > 1 {
                format!(", repeat {}", cell.repeat)
            } else {
                String::new()
            };
            let title =
                format!("[{number}/{}] {} on {}{repeat}", cells.len(), cell.system, cell.dataset);
            match runner.run(pairing, cell, &title) {
                Ok(run) if matches!(results::check_answered([&run]), Exit::Refused) => {
                    exit = Exit::Refused
                }
                Ok(_) => {}
                Err(error) if shutdown.has_begun() => return Err(error),
                Err(error) => {
                    terminal::warn(printable(&format!("{title} did not finish: {error:#}")));
                    errors.push(error);
                }
            }
        }
        if self.shard.is_none() && errors.len() < cells.len() {
            self.print_table(out)?;
        }
        terminal::note(format_args!("Paid so far: {}", wording::model_use(runner.spent)));
        terminal::note(format_args!(
            "The experiment is in {}",
            self.out.unwrap_or_default().display()
        ));
        let summary = format!(
            "{} of {} cells did not finish, and the same command tries them again",
            errors.len(),
            cells.len()
        );
        match errors.iter().position(is_resumable) {
            Some(at) => Err(errors.swap_remove(at).context(summary)),
            None if errors.is_empty() => Ok(exit),
            None => {
                terminal::note(format_args!("error: {summary}"));
                Ok(Exit::Refused)
            }
        }
    }

    fn print_table(&self, out: &Path) -> Result<()> {
        let table = results_table(&[out.to_owned()], &[])?;
        std::fs::write(out.join(PAGE), table.to_html()?)
            .with_context(|| format!("cannot write {PAGE}"))?;
        if self.json { terminal::print_json(&table) } else { terminal::print(as_text(&table)) }
    }
}

/// A file of models may set a budget too.
fn one_budget(pairings: &[Pairing]) -> Result<RunBudget> {
    let mut budgets = pairings.iter().map(|it| it.budget).filter(|it| *it != RunBudget::default());
    let first = budgets.next().unwrap_or_default();
    ensure!(
        budgets.all(|it| it == first),
        "its files of models set different budgets; set one, at the top of this file"
    );
    Ok(first)
}

struct Runner<'a> {
    folder: &'a ExperimentFolder,
    budget: RunBudget,
    /// By all of its cells, and by the runs that they replaced.
    spent: Usage,
    shutdown: &'a Shutdown,
}

impl Runner<'_> {
    fn run(&mut self, pairing: &Pairing, cell: &Cell, title: &str) -> Result<RunFolder> {
        if let Some(run) = self.folder.run_of(cell)? {
            terminal::note(printable(&format!("{title} is done already")));
            results::add_report(&run);
            return Ok(run);
        }
        if let Some(moved) = self.folder.set_aside_if_outdated(cell)? {
            terminal::note(printable(&format!(
                "{title} has changed, and its earlier run goes to {}",
                moved.display()
            )));
        }
        let mut job = pairing.flags.prepare()?;
        job.settings.models.repeat = cell.repeat;
        let mut endpoints = job.execution.endpoints.clone();
        endpoints = self
            .folder
            .earlier_recordings(cell)
            .into_iter()
            .fold(endpoints, |it, path| it.reading(path));
        // The run counts its own spending, which its recording keeps.
        let elsewhere = self.spent - self.folder.spending(cell)?;
        (endpoints.run_budget, endpoints.spent_elsewhere) = (self.budget, elsewhere);
        endpoints.shutdown = self.shutdown.clone();
        job.execution.endpoints = endpoints;

        let finished = job.run(&job.progress(title)).execute(&self.folder.path_of(cell), true);
        self.spent = elsewhere + self.folder.spending(cell)?;
        finished.inspect(results::add_report)
    }
}
