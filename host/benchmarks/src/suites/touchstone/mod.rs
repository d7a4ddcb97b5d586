//! Touchstone: one history in Chinese, with its questions and its judge's prompt beside it.

mod downloads;
mod gold;
mod import;
mod judge;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::input::folder::parent_of;
use crate::judging::{AGREEMENT, JUDGED, JudgeRules};
use crate::text_scoring::score_each;
use crate::{
    Attempt, Confidence, Cutoffs, Dataset, Layout, PublishedResults, Scenario, Score, Source,
    Suite, SuiteInfo,
};
use downloads::DOWNLOADS;
pub use gold::TouchstoneGold;

pub struct Touchstone;

static INFO: SuiteInfo = SuiteInfo {
    title: "Touchstone",
    licence: Some("MIT, by the Sivon Team"),
    layout: LAYOUT,
    retrieval_metrics: crate::retrieval::no_metrics,
    has_tracks: false,
    is_bitemporal: false,
    opens_with_policy: false,
    has_oracle: false,
    takes_judge: true,
    query_extras: &[],
    reads_many_files: false,
    published: PublishedResults { has_verdicts: true, ..PublishedResults::PLAIN },
    downloads: DOWNLOADS,
};

const LAYOUT: Layout = Layout {
    family_heading: "dimension",
    headline: JUDGED.key,
    headline_without_judge: None,
    columns: &[JUDGED],
    totals: &[AGREEMENT],
    safety: &[],
};

impl Suite for Touchstone {
    fn info(&self) -> &'static SuiteInfo {
        &INFO
    }

    fn detect(&self, source: &Source) -> Result<Option<Confidence>> {
        let has = |key| source.has_key(key);
        let is_ours = match source {
            Source::Folder(folder) => data_folder(folder)?.is_some(),
            Source::File { .. } => {
                has("sessions.turns") && has("sessions.date")
                    || has("q") && (has("expect") || has("dim"))
            }
        };
        Ok(is_ours.then_some(Confidence::Certain))
    }

    fn open(&self, source: &Source) -> Result<Dataset> {
        match *source {
            Source::Folder(folder) => {
                import::open(&data_folder(folder)?.context("its history is gone")?, None, None)
            }
            Source::File { path, .. } if source.has_key("sessions") => {
                import::open(&parent_of(path), Some(path), None)
            }
            Source::File { path, .. } => import::open(&parent_of(path), None, Some(path)),
        }
    }

    /// It has no evidence, and nothing can be said of an answer without a judge.
    fn score(
        &self,
        scenario: &Scenario,
        attempts: &[Attempt<'_>],
        cutoffs: &Cutoffs,
    ) -> Result<Vec<Score>> {
        score_each(scenario, attempts, cutoffs, |_, _: &TouchstoneGold, _| {})
    }

    fn judge(&self, prompt: Option<&str>) -> Result<Box<dyn JudgeRules>> {
        Ok(Box::new(judge::TouchstoneJudge::new(prompt)?))
    }
}

/// `folder` or its `data`, whichever has a history.
fn data_folder(folder: &Path) -> Result<Option<PathBuf>> {
    for candidate in [folder.to_owned(), folder.join("data")] {
        if candidate.is_dir() && !import::fixtures(&candidate)?.is_empty() {
            return Ok(Some(candidate));
        }
    }
    Ok(None)
}
