use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use longarc_benchmarks::locomo::Errata;
use longarc_benchmarks::longarc::{self, Split};
use longarc_benchmarks::{Dataset, ImportedPredictions, Track};
use longarc_runs::{Execution, PredictionSource, Run, Settings, is_unfinished};

use crate::commands::Exit;
use crate::model_flags::ModelFlags;
use crate::progress::Progress;
use crate::run_flags::{one_of, track};
use crate::{adapter_argument, interrupt, results, terminal};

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
    #[command(flatten)]
    models: ModelFlags,
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        let mut dataset = match &self.data {
            Some(path) => Dataset::open(path)?,
            None => longarc::builtin(self.split.context("give --data or --split")?),
        };
        let (models, judge, endpoints) = self.models.resolve_for_scoring(&dataset)?;
        let predictions =
            ImportedPredictions::read(&self.predictions, &dataset, models.has_reader())?;
        ensure!(
            !models.has_reader() || predictions.has_recalled(),
            "the reader has nothing to read; give each prediction a `context` or `cited_event_ids`"
        );
        ensure!(
            !predictions.has_verdicts || judge.is_none(),
            "this file has verdicts of its own; score it with --out, and then use `judge`"
        );
        let strays = predictions.stray_citations(&dataset)?;
        if let Some(first) = strays.first() {
            terminal::warn(format_args!(
                "cited ids that name no event earn nothing: {}, such as {first:?}; cite the dataset's own ids, or with exported questions the exported ones",
                strays.len()
            ));
        }
        if predictions.has_verdicts {
            dataset.notes.push(OWN_VERDICTS.into());
        }
        let settings = Settings {
            track: self.track.on(dataset.benchmark),
            errata: self.errata.map(|path| Errata::read(&path, &dataset)).transpose()?,
            models,
            judge,
            ..Settings::default()
        };
        interrupt::exit_as_incomplete(&endpoints.shutdown)?;
        let name = self.predictions.file_stem().unwrap_or_default().to_string_lossy();
        let progress = Progress::bar_only();
        let run = Run {
            adapter: &adapter_argument::without_program(
                &name,
                PredictionSource::Imported(predictions),
            ),
            dataset: &dataset,
            settings: &settings,
            execution: &Execution { endpoints, ..Execution::default() },
            observer: &progress,
        };

        let temporary;
        let folder = match &self.out {
            Some(folder) => folder,
            None => {
                temporary =
                    tempfile::tempdir().context("cannot make a temporary folder; give --out")?;
                temporary.path()
            }
        };
        let was_vacant = fs::read_dir(folder).map_or(true, |entries| entries.count() == 0);
        let finished = run.execute(folder, false);
        drop(progress);
        // The replies so far are recorded elsewhere too, so the same command carries on for free.
        if finished.is_err() && was_vacant && is_unfinished(folder) {
            let _ = fs::remove_dir_all(folder);
        }
        let finished = &finished?;
        results::print(finished, self.json)?;
        if let Some(folder) = &self.out {
            terminal::note(format_args!("The result is in {}", folder.display()));
        }
        Ok(results::check_answered([finished]))
    }
}
