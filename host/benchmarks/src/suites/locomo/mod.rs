//! LoCoMo: long conversations between two people, scored by token F1.

mod downloads;
mod errata;
mod f1;
mod gold;
mod import;
mod judge;
mod porter;
#[cfg(test)]
mod tests;

use anyhow::Result;

use crate::judging::{AGREEMENT, JUDGED, JudgeRules};
use crate::text_scoring::score_each;
use crate::{
    Attempt, Benchmark, Column, Confidence, Dataset, Layout, Scenario, Score, Source, Suite,
    SuiteInfo, retrieval,
};
use downloads::DOWNLOADS;
pub use errata::Errata;
use gold::ADVERSARIAL;
pub use gold::LoCoMoGold;

pub struct LoCoMo;

static INFO: SuiteInfo = SuiteInfo {
    title: "LoCoMo",
    layout: LAYOUT,
    retrieval_metrics: || [retrieval::metrics(), errata::retrieval_metrics()].concat(),
    has_tracks: false,
    is_bitemporal: false,
    has_oracle: false,
    takes_judge: true,
    query_extras: &[],
    reads_many_files: true,
    hidden_split: None,
    results_format: None,
    downloads: DOWNLOADS,
};

const LAYOUT: Layout = Layout {
    family_heading: "category",
    headline: "f1",
    headline_without_judge: Some("f1"),
    columns: &[
        Column::quality("f1", "F1"),
        retrieval::SHARE,
        retrieval::ANY,
        retrieval::ALL,
        JUDGED,
    ],
    totals: &[
        Column::quality("answerable_f1", "F1, categories 1-4"),
        Column::quality("adversarial_accuracy", "refusals, category 5"),
        Column::quality("answerable_judge_accuracy", "judged accuracy, categories 1-4"),
        AGREEMENT,
        retrieval::SHARE_AT_1,
        retrieval::SHARE_AT_5,
        retrieval::FIRST_SESSION,
        retrieval::SESSION_SHARE,
        retrieval::SESSION_ANY,
        retrieval::SESSION_ALL,
        retrieval::WHOLE_BY_TURN,
        retrieval::WHOLE_BY_SESSION,
        Column::fault("faulty_answer_rate", "errata: wrong answer in the key"),
        Column::fault("faulty_evidence_rate", "errata: wrong evidence in the key"),
        Column::quality("f1_without_errata", "F1 without errata"),
        Column::quality("answerable_f1_without_errata", "F1 without errata, categories 1-4"),
        Column::quality("judge_accuracy_without_errata", "judged accuracy without errata"),
        Column::quality(
            "answerable_judge_accuracy_without_errata",
            "judged accuracy without errata, categories 1-4",
        ),
        Column::quality("evidence_recall_at_10_without_errata", "evidence share@10 without errata"),
    ],
    safety: &[],
};

impl Suite for LoCoMo {
    fn info(&self) -> &'static SuiteInfo {
        &INFO
    }

    fn detect(&self, source: &Source) -> Result<Option<Confidence>> {
        let has = |key| source.has_key(key);
        if has("conversation") && has("qa") {
            return Ok(Some(Confidence::Certain));
        }
        Ok((has("qa") || has("sample_id")).then_some(Confidence::Possible))
    }

    fn open(&self, source: &Source) -> Result<Dataset> {
        Dataset::of_records(Benchmark::LoCoMo, source, import::scenario)
    }

    fn score(&self, scenario: &Scenario, attempts: &[Attempt<'_>]) -> Result<Vec<Score>> {
        score_each(scenario, attempts, |score, gold: &LoCoMoGold, given| {
            let f1 = given.response.map_or(0.0, |it| f1::score(gold.category, &gold.answer, it));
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
