use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use longarc_benchmarks::Dataset;
use longarc_report::Overview;
use longarc_runs::bundle::{self, Damaged, Unpacked};
use longarc_runs::{MovedData, RunFolder, Verification, find_dataset};
use longarc_runtime::AdapterKind;

use super::bundle::describe;
use crate::commands::Exit;
use crate::native_flags::NativeFlags;
use crate::progress::Progress;
use crate::run_flags::ExecutionFlags;
use crate::terminal::{self, printable};
use crate::{adapter_argument, results};

#[derive(clap::Args)]
pub struct Args {
    /// A run folder, or a bundle
    run: PathBuf,
    /// The component, instead of the folder's adapter.wasm; with --native, the project
    #[arg(long, value_name = "PATH", conflicts_with = "command")]
    adapter: Option<PathBuf>,
    /// The dataset, if it is no longer where the run found it
    #[arg(long, value_name = "PATH")]
    data: Option<PathBuf>,
    /// Your own questions, if they are no longer where the run found them
    #[arg(long, value_name = "FILE")]
    questions: Option<PathBuf>,
    /// Unpack a bundle into this new folder, to read its report
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    native: NativeFlags,
    #[command(flatten)]
    execution: ExecutionFlags,
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        if !self.run.is_file() || self.run.ends_with("run.json") {
            ensure!(self.out.is_none(), "a run folder needs no unpacking; drop --out");
            let run = RunFolder::open(&self.run)?;
            return self.verify(&run, &find_dataset(&run.record.inputs.dataset, self.moved())?);
        }
        let scratch = tempfile::tempdir().context("cannot make a temporary folder; set TMPDIR")?;
        if let Some(out) = &self.out {
            fs::create_dir(out)
                .with_context(|| format!("cannot make {}; choose a new --out", out.display()))?;
        }
        let folder = self.out.as_deref().unwrap_or(scratch.path());
        let Unpacked { manifest, run, data } = match bundle::unpack(&self.run, folder) {
            Ok(unpacked) => unpacked,
            Err(error) if error.is::<Damaged>() => {
                return self.refuse(&Verification::failed(error.to_string()));
            }
            Err(error) => return Err(error),
        };
        terminal::note(format_args!("The bundle holds:\n{}", describe(&manifest)));
        // The paths in a stranger's run.json must lead nowhere on this machine.
        let mut record = run.record.inputs.dataset.clone();
        record.path = None;
        record.questions.iter_mut().for_each(|questions| questions.path = None);
        let exit = match data.filter(|_| self.data.is_none()) {
            Some(data) => {
                terminal::note(
                    "The data is the bundle's own. Add --data to hold the run to your copy instead.",
                );
                self.verify(&run, &data)?
            }
            None => self.verify(&run, &find_dataset(&record, self.moved())?)?,
        };
        if self.out.is_some() && matches!(exit, Exit::Success) {
            results::add_report(&run);
            terminal::note(format_args!("The run is in {}", run.path.display()));
        }
        Ok(exit)
    }

    fn moved(&self) -> MovedData {
        MovedData { path: self.data.clone(), questions: self.questions.clone() }
    }

    fn refuse(&self, verification: &Verification) -> Result<Exit> {
        let difference = printable(verification.first_difference.as_deref().unwrap_or_default());
        // A closed pipe must not turn this into a success.
        let _ = match self.json {
            true => terminal::print_json(verification),
            false => terminal::print(format_args!("Not verified: {difference}")),
        };
        Ok(Exit::Refused)
    }

    fn verify(&self, run: &RunFolder, dataset: &Dataset) -> Result<Exit> {
        let kind = run.record.inputs.adapter.kind;
        ensure!(
            kind == AdapterKind::Process || !self.native.is_asked_for(),
            "this is not a native run; drop --native and --command"
        );
        let adapter = match kind {
            AdapterKind::Process => {
                let native = self.native.choose(self.adapter.as_deref(), Vec::new(), false)?;
                Ok(native.context(
                    "this is a native run, and a run folder cannot start a program; give it with \
                     --command CMD, or with --adapter PROJECT --native",
                )?.adapter)
            }
            AdapterKind::Component => {
                let path = self.adapter.clone().unwrap_or_else(|| run.component_path());
                let shown = path.display();
                ensure!(path.exists(), "{shown} is missing; give the component with --adapter");
                adapter_argument::component(&path)
            }
            AdapterKind::Oracle => Ok(adapter_argument::oracle()),
            AdapterKind::Imported => {
                bail!(
                    "these predictions were made elsewhere, so there is no component to run again"
                )
            }
        };
        let title = results::title(&run.record.inputs);
        let verification = longarc_runs::verify(
            run,
            adapter,
            dataset,
            self.execution.execution(),
            &Progress::announcing(format!("Repeating {title}")),
        )?;

        if !verification.verified {
            return self.refuse(&verification);
        }
        if self.json {
            terminal::print_json(&verification)?;
        } else {
            terminal::print(format_args!(
                "Verified: {title} gives the same predictions and scores again.\nDigest: {}",
                run.record.digest
            ))?;
            let figures = Overview::of(&run.record).headlines.into_iter().filter(|it| it.n > 0);
            let figures =
                figures.map(|it| format!("{} {}", it.heading.replace('\n', " "), it.value));
            terminal::print(format_args!("Scores: {}", Vec::from_iter(figures).join(", ")))?;
            if kind == AdapterKind::Process {
                terminal::print(
                    "The run is native, so this shows that it repeats, and not that it saw only the past.",
                )?;
            } else if !verification.same_version {
                terminal::print(
                    "Another version made this run, so fuel and logs were not compared.",
                )?;
            }
            if run.recording_path().exists() {
                if !verification.costs_compared {
                    terminal::print("It does not keep its prices, so costs were not compared.")?;
                }
                terminal::print(
                    "Model replies came from its recording, which is its author's word.",
                )?;
            }
        }
        Ok(Exit::Success)
    }
}
