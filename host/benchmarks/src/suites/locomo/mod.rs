//! LoCoMo: long conversations between two people, scored by token F1.

mod downloads;
mod f1;
mod gold;
mod import;
mod judge;
#[cfg(test)]
mod tests;

use anyhow::Result;

use crate::judging::{AGREEMENT, JUDGED, JudgeRules};
use crate::text_scoring::score_each;
use crate::{
    Attempt, Benchmark, Column, Confidence, Cutoffs, Dataset, Layout, PublishedResults, Scenario,
    Score, Source, SourceEvent, Suite, SuiteInfo, retrieval,
};
use downloads::DOWNLOADS;
use gold::ADVERSARIAL;
pub use gold::LoCoMoGold;

pub struct LoCoMo;

static INFO: SuiteInfo = SuiteInfo {
    title: "LoCoMo",
    licence: Some("CC BY-NC 4.0, by Maharana, Lee, Tulyakov, Bansal, Barbieri and Fang"),
    layout: LAYOUT,
    retrieval_metrics: retrieval::metrics,
    has_tracks: false,
    is_bitemporal: false,
    opens_with_policy: false,
    has_oracle: false,
    takes_judge: true,
    query_extras: &[],
    reads_many_files: true,
    published: PublishedResults {
        query_id: |sample, question| Some(format!("locomo_{sample}_qa{question}")),
        session_ids,
        ..PublishedResults::PLAIN
    },
    downloads: DOWNLOADS,
};

const LAYOUT: Layout = Layout {
    family_heading: "category",
    headline: "f1",
    headline_without_judge: Some("f1"),
    columns: &[
        Column::quality("f1", "F1")
            .meaning("The overlap between the answer's words and those of the gold."),
        retrieval::RECALL,
        retrieval::ANY,
        retrieval::ALL,
        JUDGED,
    ],
    totals: &[
        Column::quality("answerable_f1", "F1, categories 1-4")
            .meaning("Over the questions that have an answer, as most papers report it."),
        Column::quality("adversarial_accuracy", "refusals, category 5")
            .meaning("The share of the trick questions that were refused."),
        Column::quality("answerable_judge_accuracy", "judged accuracy, categories 1-4")
            .meaning("Over the questions that have an answer."),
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

impl Suite for LoCoMo {
    fn info(&self) -> &'static SuiteInfo {
        &INFO
    }

    fn detect(&self, source: &Source) -> Result<Option<Confidence>> {
        let has = |key| source.has_key(key);
        let has_sessions =
            ["conversation.speaker_a", "conversation.session_1", "speaker_a"].map(has);
        Ok(match (has_sessions.contains(&true), has("qa"), has("sample_id")) {
            (true, true, _) => Some(Confidence::Certain),
            (true, _, true) | (_, true, true) => Some(Confidence::Possible),
            _ => None,
        })
    }

    fn open(&self, source: &Source) -> Result<Dataset> {
        Dataset::of_records(Benchmark::LoCoMo, source, import::scenario)
    }

    fn score(
        &self,
        scenario: &Scenario,
        attempts: &[Attempt<'_>],
        cutoffs: &Cutoffs,
    ) -> Result<Vec<Score>> {
        score_each(scenario, attempts, cutoffs, |score, gold: &LoCoMoGold, given| {
            let against = |answer| Some(f1::score(gold.category, answer, given.response?));
            let f1 = gold.reference().accepted_answers().filter_map(against).fold(0.0, f64::max);
            score.score = Some(f1);
            score.why = f1::explain(gold.category, f1);
            score.measure("f1", f1);
            let is_adversarial = gold.category == ADVERSARIAL;
            score
                .measure(if is_adversarial { "adversarial_accuracy" } else { "answerable_f1" }, f1);
            given.ranking.measure(score, &gold.evidence);
        })
    }

    fn judge(&self, prompt: Option<&str>) -> Result<Box<dyn JudgeRules>> {
        Ok(Box::new(judge::LoCoMoJudge::new(prompt)?))
    }
}

/// The official code calls the session of `D3:7` by these names.
fn session_ids(event: &SourceEvent) -> Vec<String> {
    let number = event.event_id.strip_prefix('D').and_then(|rest| rest.split_once(':'));
    number.iter().flat_map(|(n, _)| ["D", "S", "session_"].map(|it| format!("{it}{n}"))).collect()
}
