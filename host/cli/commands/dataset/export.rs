use std::path::PathBuf;

use anyhow::Result;
use longarc_benchmarks::longarc::Split;
use longarc_benchmarks::{Track, export};

use super::validate::describe;
use crate::commands::Exit;
use crate::data_flags::{QuestionFlags, SuiteFlags};
use crate::run_flags::track;
use crate::terminal::{self, printable};

#[derive(clap::Args)]
pub struct Args {
    /// Any supported dataset
    #[arg(long, value_name = "PATH", required_unless_present_any = ["split", "suite"])]
    data: Option<PathBuf>,
    #[command(flatten)]
    questions: QuestionFlags,
    #[command(flatten)]
    suite: SuiteFlags,
    /// A split of the built-in suite instead: dev, validation, test or all
    #[arg(long, conflicts_with = "data")]
    split: Option<Split>,
    /// With `text`, LongArc's statements and requests are left out
    #[arg(long, default_value = "structured", value_parser = track())]
    track: Track,
    /// A new folder for events.jsonl and questions.jsonl
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        let dataset = self.questions.open_or_builtin(
            self.data.as_deref(),
            &self.suite,
            self.split.unwrap_or(Split::Dev),
        )?;
        let counts = describe(export(&dataset, self.track.on(dataset.benchmark), &self.out)?);
        terminal::print(printable(&format!("Wrote {counts} to {}", self.out.display())))?;
        Ok(Exit::Success)
    }
}
