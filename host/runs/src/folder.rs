//! Reading a run folder.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use longarc_benchmarks::Score;
use longarc_runtime::Timings;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::record::FORMAT;
use crate::{Finished, PredictionLine, RunRecord, ScenarioLine};

pub(crate) const RECORD: &str = "run.json";
pub(crate) const PREDICTIONS: &str = "predictions.jsonl";
pub(crate) const SCORES: &str = "scores.jsonl";
pub(crate) const SCENARIOS: &str = "scenarios.jsonl";
pub(crate) const COMPONENT: &str = "adapter.wasm";
pub(crate) const RECORDING: &str = "recording.sqlite";
/// The histograms behind `latency_ms`, which shards need in order to be merged.
pub(crate) const LATENCY: &str = "latency.json";
/// Exists only until the run has finished.
pub(crate) const JOURNAL: &str = "journal.jsonl";

/// A finished run.
#[derive(Clone, Debug)]
pub struct RunFolder {
    pub path: PathBuf,
    pub record: RunRecord,
}

pub fn is_unfinished(folder: &Path) -> bool {
    folder.join(JOURNAL).exists() && !folder.join(RECORD).exists()
}

impl RunFolder {
    /// Takes the folder, or its `run.json`.
    pub fn open(path: &Path) -> Result<Self> {
        let path = match path.parent() {
            Some(folder) if path.ends_with(RECORD) => folder,
            _ => path,
        };
        let (shown, file) = (path.display(), path.join(RECORD));
        let text = match fs::read_to_string(&file) {
            Ok(text) => text,
            Err(_) if is_unfinished(path) => {
                bail!("the run in {shown} has not finished; repeat its command with --resume")
            }
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                bail!(
                    "{shown} is not a run folder, as it has no {RECORD}; give one that `run` wrote"
                )
            }
            Err(error) => return Err(error).context(format!("cannot read {}", file.display())),
        };
        let record = parse_versioned(text.trim_start_matches('\u{feff}'))
            .with_context(|| format!("cannot use {}", file.display()))?;
        Ok(Self { path: path.to_owned(), record })
    }

    pub fn component_path(&self) -> PathBuf {
        self.path.join(COMPONENT)
    }

    /// The file is there only if the run used a model.
    pub fn recording_path(&self) -> PathBuf {
        self.path.join(RECORDING)
    }

    /// Empty if the folder has none, since no result depends on them.
    pub(crate) fn timings(&self) -> Timings {
        let json = fs::read(self.path.join(LATENCY)).unwrap_or_default();
        serde_json::from_slice(&json).unwrap_or_default()
    }

    pub fn predictions(&self) -> Result<impl Iterator<Item = Result<PredictionLine>> + use<>> {
        read_lines(self.path.join(PREDICTIONS))
    }

    pub fn scores(&self) -> Result<impl Iterator<Item = Result<Score>> + use<>> {
        read_lines(self.path.join(SCORES))
    }

    /// The whole run, a scenario at a time, in dataset order.
    pub fn scenarios(&self) -> Result<impl Iterator<Item = Result<Finished>> + use<>> {
        let mut scenarios = read_lines::<ScenarioLine>(self.path.join(SCENARIOS))?;
        let (mut predictions, mut scores) = (self.predictions()?, self.scores()?);
        let folder = self.path.clone();
        let mut next = move || {
            let scenario = scenarios.next().transpose()?;
            let queries = scenario.as_ref().map_or(&[][..], |scenario| &scenario.queries);
            // After the last scenario, any line at all is one too many.
            let count = if scenario.is_some() { queries.len() } else { 1 };
            let predictions: Vec<_> = predictions.by_ref().take(count).collect::<Result<_>>()?;
            let scores: Vec<_> = scores.by_ref().take(count).collect::<Result<_>>()?;

            let asked: Vec<_> = queries.iter().map(|query| &query.query_id).collect();
            let predicted = predictions.iter().map(|line| &line.query_id).collect();
            let scored = scores.iter().map(|score| &score.query_id).collect();
            for (file, found) in [(PREDICTIONS, predicted), (SCORES, scored)] {
                check_ids(&folder.join(file), &asked, found)?;
            }
            let (timings, recorded_replies) = Default::default();
            Ok(scenario.map(|scenario| Finished {
                scenario,
                predictions,
                scores,
                timings,
                recorded_replies,
            }))
        };
        Ok(std::iter::from_fn(move || next().transpose()))
    }
}

fn check_ids(file: &Path, asked: &[&String], found: Vec<&String>) -> Result<()> {
    let place = (0..asked.len().max(found.len())).find(|&at| asked.get(at) != found.get(at));
    let name = |id: Option<&&String>| id.map_or("nothing".into(), |id| format!("query {id:?}"));
    place.map_or(Ok(()), |at| {
        bail!(
            "{} has {} where {} belongs; restore the file, or run again",
            file.display(),
            name(found.get(at)),
            name(asked.get(at))
        )
    })
}

/// Looks at `format` first, so that a newer folder is not reported as a damaged one.
pub(crate) fn parse_versioned<T: DeserializeOwned>(text: &str) -> Result<T> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }
    let damaged = |error| anyhow!("it is damaged ({error}); restore it, or run again");
    let Version { format } = serde_json::from_str(text).map_err(damaged)?;
    ensure!(
        format <= FORMAT,
        "it has format {format}, and this version reads up to {FORMAT}; upgrade longarc-host"
    );
    serde_json::from_str(text).map_err(damaged)
}

fn read_lines<T: DeserializeOwned>(path: PathBuf) -> Result<impl Iterator<Item = Result<T>>> {
    let file = File::open(&path)
        .with_context(|| format!("cannot read {}; restore it, or run again", path.display()))?;
    let lines = (1..).zip(BufReader::new(file).lines());
    let lines = lines.filter(|(_, line)| !line.as_ref().is_ok_and(|line| line.trim().is_empty()));
    Ok(lines.map(move |(number, line)| {
        let parse = || anyhow::Ok(serde_json::from_str(line?.trim_start_matches('\u{feff}'))?);
        parse().map_err(|error| {
            anyhow!("{}:{number} is damaged ({error}); restore it, or run again", path.display())
        })
    }))
}
