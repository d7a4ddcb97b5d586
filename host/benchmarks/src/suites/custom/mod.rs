//! The user's own chats, with a file of questions about them.

mod answers;
mod chats;
mod dates;
mod evidence;
mod exports;
mod gold;
mod histories;
mod questions;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::input::folder::name_of;
use crate::judging::{AGREEMENT, JUDGED, JudgeRules};
use crate::text_scoring::score_each;
use crate::{
    Attempt, Benchmark, Column, Confidence, Cutoffs, Dataset, Layout, PublishedResults, Scenario,
    Score, Source, Suite, SuiteInfo, retrieval,
};
pub(crate) use chats::is_archive;
pub use dates::DateOrder;
pub use gold::CustomGold;

/// All that a run needs, beside the chats, to read its data again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct QuestionFile {
    /// None to look at the chats alone.
    pub path: Option<PathBuf>,
    /// For dates such as 01/02/2024, in the questions and in the chats.
    pub dates: Option<DateOrder>,
}

pub struct Custom;

const F1: Column = Column::quality("f1", "F1")
    .meaning("The overlap between the answer's words and those of the gold.");
const CONTAINS: Column = Column::quality("contains_answer", "contains\nthe answer")
    .meaning("The share of answers that have the gold's words in a row.");

static INFO: SuiteInfo = SuiteInfo {
    title: "Custom",
    licence: None,
    layout: Layout {
        family_heading: "category",
        headline: JUDGED.key,
        headline_without_judge: Some(F1.key),
        columns: &[JUDGED, F1, CONTAINS, retrieval::RECALL],
        totals: &[
            AGREEMENT,
            retrieval::RECALL_AT_1,
            retrieval::RECALL_AT_5,
            retrieval::ANY,
            retrieval::ALL,
            retrieval::SESSION_RECALL,
            retrieval::WHOLE_BY_TURN,
        ],
        safety: &[],
    },
    retrieval_metrics: retrieval::metrics,
    has_tracks: false,
    is_bitemporal: false,
    opens_with_policy: false,
    has_oracle: false,
    takes_judge: true,
    query_extras: &[],
    reads_many_files: true,
    published: PublishedResults::PLAIN,
    downloads: &[],
};

/// Reads all of both, since any question may be about any chat.
pub fn open(chats: &Path, questions: &QuestionFile) -> Result<Dataset> {
    let mut notes = Vec::new();
    let conversations = chats::read(chats, questions, &mut notes)?;
    let asked = match &questions.path {
        Some(path) => questions::read(path, questions.dates, &mut notes)?,
        None => Vec::new(),
    };
    let scenarios = Arc::new(histories::scenarios(&conversations, &asked, &mut notes)?);
    let mut dataset = Dataset::new(Benchmark::Custom, name_of(chats), move || {
        let scenarios = scenarios.clone();
        Ok(Box::new((0..scenarios.len()).map(move |index| Ok(scenarios[index].clone()))))
    });
    (dataset.path, dataset.questions) = (Some(chats.to_owned()), Some(questions.clone()));
    dataset.notes = notes;
    Ok(dataset)
}

impl Suite for Custom {
    fn info(&self) -> &'static SuiteInfo {
        &INFO
    }

    fn detect(&self, source: &Source) -> Result<Option<Confidence>> {
        Ok(match source {
            Source::File { keys, .. } => chats::are_keys_of_chats(keys),
            Source::Folder(folder) => chats::is_folder_of_chats(folder)?,
        }
        .then_some(Confidence::Likely))
    }

    fn open(&self, source: &Source) -> Result<Dataset> {
        open(source.path(), &QuestionFile::default())
    }

    fn score(
        &self,
        scenario: &Scenario,
        attempts: &[Attempt<'_>],
        cutoffs: &Cutoffs,
    ) -> Result<Vec<Score>> {
        score_each(scenario, attempts, cutoffs, |score, gold: &CustomGold, given| {
            let (f1, contains) =
                given.response.map_or((0.0, false), |it| answers::compare(gold, it));
            let verb = if contains { "contains" } else { "does not contain" };
            (score.score, score.why) =
                (Some(f1), format!("token F1 {f1:.3}; it {verb} the answer"));
            score.measure(F1.key, f1);
            score.measure(CONTAINS.key, contains);
            given.ranking.measure(score, &gold.evidence);
        })
    }

    fn judge(&self, prompt: Option<&str>) -> Result<Box<dyn JudgeRules>> {
        Ok(Box::new(gold::CustomJudge::new(prompt)?))
    }
}
