//! Predictions that were made elsewhere, in whatever layout their harness wrote.
//!
//! Reading takes four steps, each in a module: find the [`entries`], match each to a query, choose
//! the [`fields`] that hold the prediction, and turn the [`citations`] into the dataset's ids.

mod citations;
mod entries;
mod fields;
mod matching;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use anyhow::Result;
use longarc_timeline::{Prediction, Status};

use crate::judging::Grade;
use crate::query_index::QueryIndex;
use crate::{Cutoffs, Dataset, Score, retrieval};
use entries::{Entry, OwnVerdict};
use fields::Choice;
pub use fields::FieldNames;

const OWN_VERDICTS: &str =
    "Judged accuracy recounts the file's own verdicts. No judge has checked them here.";

/// Files of predictions, and how to read them.
pub struct PredictionFiles<'a> {
    pub paths: &'a [PathBuf],
    pub fields: &'a FieldNames,
    /// A reader will answer, so a line needs only what was recalled.
    pub for_reader: bool,
    pub cutoffs: &'a Cutoffs,
}

/// Files of predictions, checked against a dataset.
pub struct ImportedPredictions {
    index: QueryIndex,
    by_query: HashMap<String, ImportedPrediction>,
    /// Whether the files say what a judge made of their answers.
    pub has_verdicts: bool,
    /// How the files were understood, where that is not plain.
    pub notes: Vec<String>,
    /// The cited ids that name nothing in their scenario, in the dataset's order.
    pub stray_citations: Vec<String>,
    /// The metrics that the files give no ground for.
    groundless: HashSet<String>,
}

/// What a file says about one query.
#[derive(Debug, Default)]
pub struct ImportedPrediction {
    pub status: Status,
    pub prediction: Prediction,
    pub error: Option<String>,
    verdict: Option<OwnVerdict>,
    /// It names its query as [`crate::export`] does, and must name its events so too.
    is_exported: bool,
}

impl ImportedPredictions {
    /// Refuses a record that matches no query, or one that is already answered.
    pub fn read(files: &PredictionFiles, dataset: &Dataset) -> Result<Self> {
        let index = QueryIndex::of(dataset)?;
        let entries = entries::find(files, &index, dataset.benchmark)?;
        let (queries, matching_note) = matching::match_all(&entries, &index, &dataset.name)?;
        let matched: Vec<_> = entries.iter().zip(queries.iter().map(|&it| &index[it])).collect();
        let choice = Choice::make(&matched, files.fields)?;
        let has_verdicts = check_verdicts(&entries)?;

        let mut by_query = HashMap::new();
        for (entry, query) in entries.into_iter().zip(queries) {
            let id = &index[query].id;
            if let Some(prediction) = choice.prediction(entry, id, files.for_reader)? {
                by_query.insert(id.clone(), prediction);
            }
        }
        let mut cited = citations::resolve(&mut by_query, dataset)?;
        let mut notes: Vec<_> = choice.answer_note().into_iter().chain(matching_note).collect();
        if choice.guessed_citations() && cited.turns + cited.sessions == 0 {
            // They are the system's own ids, such as those of its memories.
            by_query.values_mut().for_each(|it| it.prediction.cited_event_ids.clear());
            cited.strays.clear();
        }
        let has_citations = by_query.values().any(|it| it.prediction.event_ids().next().is_some());
        notes.extend(choice.citations_note(has_citations));
        let cites_only_sessions = cited.turns == 0 && cited.sessions > 0;
        if cites_only_sessions {
            notes.push("The file ranks whole sessions, so there are no figures by turn.".into());
        }
        notes.extend(has_verdicts.then(|| OWN_VERDICTS.into()));

        let of_retrieval = dataset.benchmark.retrieval_metrics(files.cutoffs).into_iter();
        let groundless = (of_retrieval.map(|metric| metric.key))
            .filter(|key| !has_citations || cites_only_sessions && retrieval::counts_turns(key))
            .collect();
        let stray_citations = cited.strays;
        Ok(Self { index, by_query, has_verdicts, notes, stray_citations, groundless })
    }

    /// Whether a reader would have anything to read.
    pub fn has_recalled(&self) -> bool {
        self.by_query.values().any(|ImportedPrediction { prediction, .. }| {
            prediction.event_ids().next().is_some()
                || prediction.context.iter().any(|passage| !passage.text.is_empty())
        })
    }

    pub fn get(&self, query_id: &str) -> Option<&ImportedPrediction> {
        self.by_query.get(query_id)
    }

    /// The scenario, the family and the id of each of the dataset's queries.
    pub fn all_queries(&self) -> impl Iterator<Item = [&String; 3]> {
        self.index.queries().iter().map(|query| [&query.scenario_id, &query.family, &query.id])
    }

    /// Adds the file's own verdict, and drops retrieval figures that it gives no ground for.
    pub fn annotate(&self, score: &mut Score) {
        score.measures.retain(|key, _| !self.groundless.contains(key));
        if self.has_verdicts {
            let entry =
                self.by_query.get(&score.query_id).filter(|entry| entry.status == Status::Ok);
            let verdict = entry.and_then(|entry| entry.verdict.as_ref());
            let why = verdict.map(|OwnVerdict { reason, .. }| {
                let reason = reason.as_ref().map_or("no reason given", |reason| &reason.0);
                format!("the file's own verdict: {reason}")
            });
            let passed = verdict.is_some_and(|verdict| verdict.pass);
            Grade { score: passed.into(), measures: Vec::new(), why }.settle(score);
        }
    }
}

/// Whether there are any. An answer without one would count as wrong in silence.
fn check_verdicts(entries: &[Entry]) -> Result<bool> {
    let is_judged = entries.iter().any(|entry| entry.verdict.is_some());
    match entries.iter().find(|it| is_judged && it.verdict.is_none() && it.error.is_none()) {
        Some(entry) => {
            Err(entry.place.error("", "it has no `judge`, unlike others; judge all or none"))
        }
        None => Ok(is_judged),
    }
}
