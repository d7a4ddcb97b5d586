use std::path::PathBuf;

use anyhow::{Context, Result};
use longarc_benchmarks::locomo::Errata;
use longarc_benchmarks::longarc::{self, Split};
use longarc_benchmarks::{Dataset, ImportedPredictions, Track};
use longarc_runs::{Execution, PredictionSource, Run, Settings};

use crate::commands::Exit;
use crate::run_flags::{one_of, track};
use crate::{adapter_argument, results, terminal};

const OWN_VERDICTS: &str =
    "Judged accuracy recounts the file's own verdicts. No judge has checked them here.";

#[derive(clap::Args)]
pub struct Args {
    /// Our predictions.jsonl, LongMemEval's hypotheses, or a Touchstone results file
    #[arg(long, value_name = "FILE")]
    predictions: PathBuf,
    /// The dataset that they answer; its format is detected
    #[arg(long, value_name = "PATH", required_unless_present = "split")]
    data: Option<PathBuf>,
    /// A split of the built-in LongArc data instead
    #[arg(long, conflicts_with = "data", value_parser = one_of(
        [Split::Dev, Split::Validation, Split::Test, Split::All].map(|split| (split.name(), split))
    ))]
    split: Option<Split>,
    /// The LongArc track that the system was given, for the record
    #[arg(long, default_value = "structured", value_parser = track())]
    track: Track,
    /// The LoCoMo audit's errors.json, to also score without the faulty questions
    #[arg(long, value_name = "FILE")]
    errata: Option<PathBuf>,
    /// Keep the result as a run folder, to judge or compare it later
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print run.json instead of the tables
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        let mut dataset = match &self.data {
            Some(path) => Dataset::open(path)?,
            None => longarc::builtin(self.split.context("give --data or --split")?),
        };
        let predictions = ImportedPredictions::read(&self.predictions, &dataset)?;
        let strays = predictions.stray_citations(&dataset)?;
        if let Some(first) = strays.first() {
            terminal::warn(format_args!(
                "cited ids that name no event earn nothing: {}, such as {first:?}; cite the dataset's own ids",
                strays.len()
            ));
        }
        if predictions.has_verdicts {
            dataset.notes.push(OWN_VERDICTS.into());
        }
        let settings = Settings {
            track: self.track.on(dataset.benchmark),
            errata: self.errata.map(|path| Errata::read(&path, &dataset)).transpose()?,
            ..Settings::default()
        };
        let name = self.predictions.file_stem().unwrap_or_default().to_string_lossy();
        let run = Run {
            adapter: &adapter_argument::without_program(
                &name,
                PredictionSource::Imported(predictions),
            ),
            dataset: &dataset,
            settings: &settings,
            execution: &Execution::default(),
            observer: &longarc_runs::Unobserved,
        };

        if let Some(folder) = &self.out {
            results::print(&run.execute(folder, false)?, self.json)?;
            terminal::note(format_args!("The result is in {}", folder.display()));
        } else {
            let folder =
                tempfile::tempdir().context("cannot make a temporary folder; give --out")?;
            results::print(&run.execute(folder.path(), false)?, self.json)?;
        }
        Ok(Exit::Success)
    }
}
