use std::path::PathBuf;

use anyhow::{Context, Result};
use longarc_benchmarks::longarc::{self, Split};
use longarc_benchmarks::{Dataset, Track, export};

use super::validate::describe;
use crate::commands::Exit;
use crate::run_flags::track;
use crate::terminal::{self, printable};

#[derive(clap::Args)]
pub struct Args {
    /// Any supported dataset
    #[arg(long, value_name = "PATH", required_unless_present = "split")]
    data: Option<PathBuf>,
    /// The built-in LongArc data instead: dev, validation, test or all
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
        let dataset = match &self.data {
            Some(path) => Dataset::open(path)?,
            None => longarc::builtin(self.split.context("give --data or --split")?),
        };
        let counts = describe(export(&dataset, self.track.on(dataset.benchmark), &self.out)?);
        terminal::print(printable(&format!("Wrote {counts} to {}", self.out.display())))?;
        Ok(Exit::Success)
    }
}
