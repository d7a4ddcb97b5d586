use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use longarc_runs::{MovedData, RunFolder};
use longarc_runtime::AdapterKind;

use crate::commands::Exit;
use crate::native_flags::NativeFlags;
use crate::progress::Progress;
use crate::run_flags::ExecutionFlags;
use crate::terminal::{self, printable};
use crate::{adapter_argument, results};

#[derive(clap::Args)]
pub struct Args {
    /// A run folder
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
        let run = RunFolder::open(&self.run)?;
        let moved = MovedData { path: self.data, questions: self.questions };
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
                let path = self.adapter.unwrap_or_else(|| run.component_path());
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
            &run,
            adapter,
            moved,
            self.execution.execution(),
            &Progress::announcing(format!("Repeating {title}")),
        )?;

        if self.json {
            terminal::print_json(&verification)?;
        } else if let Some(difference) = &verification.first_difference {
            terminal::print(format_args!("Not verified: {}", printable(difference)))?;
        } else {
            terminal::print(format_args!(
                "Verified: {title} gives the same predictions and scores again.\nDigest: {}",
                run.record.digest
            ))?;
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
        Ok(if verification.verified { Exit::Success } else { Exit::Refused })
    }
}
