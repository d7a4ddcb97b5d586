use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use longarc_benchmarks::longarc::Split;
use longarc_benchmarks::{FieldNames, ImportedPredictions, PredictionFiles, Track};
use longarc_report::wording;
use longarc_runs::{Execution, PredictionSource, Run, Selection, Settings, is_unfinished};

use crate::commands::Exit;
use crate::data_flags::{QueryFlags, QuestionFlags, SuiteFlags, split};
use crate::model_flags::ModelFlags;
use crate::progress::Progress;
use crate::run_flags::{key_and_value, track};
use crate::{adapter_argument, interrupt, results, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// One system's results, in JSON, JSON Lines, Parquet or a table, however they are laid out
    #[arg(long, value_name = "FILE", required = true, num_args = 1..)]
    predictions: Vec<PathBuf>,
    /// Where a record has its `answer`, `citations`, `id` or `question`, if that is unclear
    #[arg(long, value_name = "NAME=KEY", value_parser = key_and_value)]
    field: Vec<(String, String)>,
    /// Leave out the queries that the file lacks, instead of counting them as wrong
    #[arg(long)]
    only_answered: bool,
    /// The dataset that they answer; its format is detected
    #[arg(long, value_name = "PATH", required_unless_present_any = ["split", "suite"])]
    data: Option<PathBuf>,
    #[command(flatten)]
    questions: QuestionFlags,
    #[command(flatten)]
    suite: SuiteFlags,
    /// A split of the built-in suite instead
    #[arg(long, conflicts_with = "data", value_parser = split())]
    split: Option<Split>,
    /// The LongArc track that the system was given, for the record
    #[arg(long, default_value = "structured", value_parser = track())]
    track: Track,
    /// Keep the result as a run folder, to judge or compare it later
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print run.json instead of the tables
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    queries: QueryFlags,
    #[command(flatten)]
    models: ModelFlags,
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        let fields = &FieldNames::new(&self.field)?;
        let mut dataset = self.questions.open_or_builtin(
            self.data.as_deref(),
            &self.suite,
            self.split.unwrap_or(Split::Dev),
        )?;
        let (models, judge, endpoints) = self.models.resolve_for_scoring(&dataset)?;
        let track = self.track.on(dataset.benchmark);
        let mut settings = Settings { track, models, judge, ..self.queries.settings(&dataset)? };
        let (for_reader, cutoffs) = (settings.models.has_reader(), &settings.cutoffs);
        let files = PredictionFiles { paths: &self.predictions, fields, for_reader, cutoffs };
        let predictions = ImportedPredictions::read(&files, &dataset)?;
        ensure!(
            !for_reader || predictions.has_recalled(),
            "the reader has nothing to read; give each prediction a `context` or `cited_event_ids`"
        );
        ensure!(
            !predictions.has_verdicts || settings.judge.is_none(),
            "this file has verdicts of its own; score it with --out, and then use `judge`"
        );
        if let Some(first) = predictions.stray_citations.first() {
            terminal::warn(format_args!(
                "cited ids that name no event earn nothing: {}, such as {first:?}; cite the dataset's own ids, or with exported questions the exported ones",
                predictions.stray_citations.len()
            ));
        }
        let mut notes = predictions.notes.clone();
        if self.only_answered {
            notes.push(keep_answered(&mut settings.selection, &predictions)?);
        }
        if self.json {
            notes.iter().for_each(|note| terminal::note(terminal::printable(note)));
        }
        dataset.notes.append(&mut notes);
        interrupt::exit_as_incomplete(&endpoints.shutdown)?;
        let name = self.predictions[0].file_stem().unwrap_or_default().to_string_lossy();
        let progress = Progress::bar_only();
        let run = Run {
            adapter: &adapter_argument::without_program(
                &name,
                PredictionSource::Imported(Box::new(predictions)),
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

/// Narrows the selection, and says by how much. A query that the file reports as failed stays.
fn keep_answered(selection: &mut Selection, predictions: &ImportedPredictions) -> Result<String> {
    let allows = selection.filter();
    let selected =
        predictions.all_queries().filter(|&names| allows(names)).map(|[.., id]| id.clone());
    let (answered, others): (Vec<_>, Vec<_>) =
        selected.partition(|id| predictions.get(id).is_some());
    drop(allows);
    ensure!(!answered.is_empty(), "the file answers none of the selected queries; select others");
    let [left_out, all] = [others.len(), answered.len() + others.len()].map(|count| count as u64);
    // A name that is misspelt must stay, so that the run refuses it.
    let known: HashSet<_> = predictions.all_queries().map(|[.., id]| id).collect();
    selection.queries.retain(|id| !known.contains(id));
    selection.queries.extend(answered);
    let (left_out, all) = (wording::thousands(left_out), wording::queries(all));
    Ok(format!("--only-answered left out {left_out} of {all}, which the file does not answer."))
}
