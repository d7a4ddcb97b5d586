//! `--require` and `--junit`, for a user's own CI.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use longarc_benchmarks::Benchmark;
use longarc_report::{Requirement, write_junit};
use longarc_runs::{RunFolder, Settings};

use crate::commands::Exit;
use crate::terminal;

#[derive(clap::Args)]
#[command(next_help_heading = "Checks")]
pub struct CheckFlags {
    /// Exit with 1 unless this holds, such as 'macro_accuracy>=0.9'
    #[arg(long, value_name = "CONDITION")]
    require: Vec<Requirement>,
    /// Write the conditions and the queries as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

impl CheckFlags {
    /// Refuses what would otherwise go wrong only after the run. It creates nothing, since the
    /// JUnit file may belong in the run's folder, which must start empty.
    pub fn check_possible(&self, benchmark: Benchmark, settings: &Settings) -> Result<()> {
        self.require.iter().try_for_each(|it| it.check_possible(benchmark, settings))?;
        let Some(path) = &self.junit else { return Ok(()) };
        ensure!(!path.is_dir(), "{} is a folder; give --junit a file's name", path.display());
        let obstacle = path.ancestors().skip(1).find(|folder| folder.is_file());
        ensure!(
            obstacle.is_none(),
            "{} is not in a folder; choose another --junit",
            path.display()
        );
        Ok(())
    }

    /// Several `runs` are repeats, and each must meet every condition.
    pub fn apply(&self, runs: &[RunFolder]) -> Result<Exit> {
        let mut verdict = Exit::Success;
        for (repeat, run) in runs.iter().enumerate() {
            let place = if runs.len() > 1 { format!(" in repeat {repeat}") } else { String::new() };
            for requirement in &self.require {
                let finding = requirement.test(&run.record.summary);
                let word = if finding.is_met { "passed" } else { "FAILED" };
                terminal::note(format_args!("{word}{place}: {requirement} ({})", finding.observed));
                if !finding.is_met {
                    verdict = Exit::Refused;
                }
            }
        }
        if let Some(path) = &self.junit {
            self.write_junit(runs, path).with_context(|| {
                format!("cannot write {}; choose another --junit, with --resume", path.display())
            })?;
        }
        Ok(verdict)
    }

    fn write_junit(&self, runs: &[RunFolder], path: &Path) -> Result<()> {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = BufWriter::new(File::create(path)?);
        write_junit(runs, &self.require, &mut file)?;
        Ok(file.flush()?)
    }
}
