//! BEAM: very long chats, with questions that a judge grades against a rubric.

mod chat;
mod dates;
mod downloads;
mod gold;
mod import;
mod judge;
mod ordering;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Result, bail};

use crate::input::folder::{parent_of, subfolders};
use crate::judging::{AGREEMENT, JUDGED, JudgeRules};
use crate::text_scoring::score_each;
use crate::{
    Attempt, Benchmark, Column, Confidence, Cutoffs, Dataset, Layout, PublishedResults, Scenario,
    Score, Source, Suite, SuiteInfo, retrieval,
};
use downloads::DOWNLOADS;
pub use gold::BeamGold;
use judge::AS_RELEASED;

pub struct Beam;

static INFO: SuiteInfo = SuiteInfo {
    title: "BEAM",
    licence: Some(
        "reported as CC BY-SA 4.0, by Tavakoli, Salemi, Ye, Abdalla, Zamani and Mitchell",
    ),
    layout: LAYOUT,
    retrieval_metrics: retrieval::metrics,
    has_tracks: false,
    is_bitemporal: false,
    opens_with_policy: false,
    has_oracle: false,
    takes_judge: true,
    query_extras: &[],
    reads_many_files: true,
    published: PublishedResults::PLAIN,
    downloads: DOWNLOADS,
};

const LAYOUT: Layout = Layout {
    family_heading: "ability",
    headline: JUDGED.key,
    headline_without_judge: Some(retrieval::RECALL.key),
    columns: &[JUDGED, AS_RELEASED, retrieval::RECALL, retrieval::ANY, retrieval::ALL],
    totals: &[
        Column::quality("verbatim_ordering_tau_norm", "event order (tau), verbatim lines only")
            .meaning("How well the lines that repeat the rubric's words are in its order."),
        Column::quality("verbatim_ordering_f1", "events found (F1), verbatim lines only")
            .meaning("How well the answer's lines and the rubric's events match, word for word."),
        AGREEMENT,
        retrieval::RECALL_AT_1,
        retrieval::RECALL_AT_5,
        retrieval::FIRST_SESSION,
        retrieval::SESSION_RECALL,
        retrieval::SESSION_ANY,
        retrieval::SESSION_ALL,
        retrieval::WHOLE_BY_TURN,
        retrieval::WHOLE_BY_SESSION,
    ],
    safety: &[],
};

impl Suite for Beam {
    fn info(&self) -> &'static SuiteInfo {
        &INFO
    }

    fn detect(&self, source: &Source) -> Result<Option<Confidence>> {
        let Source::Folder(folder) = source else {
            let has_questions = import::ABILITIES.iter().any(|ability| source.has_key(ability));
            let is_ours = is_chat(source) || is_row(source) || has_questions;
            return Ok(is_ours.then_some(Confidence::Likely));
        };
        Ok(has_conversation(folder)?.then_some(Confidence::Certain))
    }

    fn open(&self, source: &Source) -> Result<Dataset> {
        match source {
            Source::Folder(folder) if has_conversation(folder)? => import::open_folder(folder),
            _ if is_row(source) => Dataset::of_records(Benchmark::Beam, source, import::row),
            Source::Folder(_) => Dataset::of_records(Benchmark::Beam, source, import::row),
            Source::File { path, .. } if is_chat(source) => {
                import::open_chat(path, &parent_of(path))
            }
            Source::File { path, .. } => {
                bail!(
                    "{} holds only BEAM's questions; give the conversation's folder",
                    path.display()
                )
            }
        }
    }

    fn score(
        &self,
        scenario: &Scenario,
        attempts: &[Attempt<'_>],
        cutoffs: &Cutoffs,
    ) -> Result<Vec<Score>> {
        score_each(scenario, attempts, cutoffs, |score, gold: &BeamGold, given| {
            if gold.is_ordering() {
                let ordering = given.response.map(|it| ordering::verbatim(&gold.rubric, it));
                let ordering = ordering.unwrap_or_default();
                score.measure("verbatim_ordering_tau_norm", ordering.tau_norm);
                score.measure("verbatim_ordering_f1", ordering.f1);
            }
            given.ranking.measure(score, &gold.evidence);
        })
    }

    fn judge(&self, prompt: Option<&str>) -> Result<Box<dyn JudgeRules>> {
        Ok(Box::new(judge::BeamJudge::new(prompt)?))
    }
}

fn has_conversation(folder: &Path) -> Result<bool> {
    Ok(import::is_conversation(folder)
        || subfolders(folder)?.iter().any(|inner| import::is_conversation(inner)))
}

/// Many chats have `turns`, but only BEAM's are lists of lists, which show no keys of their own.
fn is_chat(source: &Source) -> bool {
    let has_groups = source.has_key("turns") && !source.has_keys_in("turns");
    has_groups || import::CHAT_KEYS.iter().any(|key| source.has_key(key))
}

fn is_row(source: &Source) -> bool {
    source.has_key("chat") && source.has_key(import::QUESTIONS)
}
