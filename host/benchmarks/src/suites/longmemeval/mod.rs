//! LongMemEval: each question has a chat history of its own, and a judge grades the answer.

mod downloads;
mod gold;
mod import;
mod judge;
mod official_retrieval;
#[cfg(test)]
mod tests;

use anyhow::Result;

use crate::judging::{AGREEMENT, JUDGED, JudgeRules};
use crate::retrieval::{self, Place};
use crate::text_scoring::score_each;
use crate::{
    Attempt, Benchmark, Column, Confidence, Dataset, Layout, Scenario, Score, Source, Suite,
    SuiteInfo,
};
use downloads::DOWNLOADS;
pub use gold::{LongMemEvalGold, QuestionType};

/// How many histories must be without filler for a file to count as the oracle variant.
const ORACLE_SAMPLE: usize = 8;
const ORACLE_NOTE: &str = "This is the oracle variant: its histories hold only the sessions with \
    the answer, so retrieval figures mean nothing here.";

pub struct LongMemEval;

static INFO: SuiteInfo = SuiteInfo {
    title: "LongMemEval",
    layout: LAYOUT,
    retrieval_metrics: || [retrieval::metrics(), official_retrieval::metrics()].concat(),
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
    family_heading: "type",
    headline: JUDGED.key,
    headline_without_judge: Some(retrieval::SHARE.key),
    columns: &[JUDGED, retrieval::SHARE, retrieval::ANY, retrieval::ALL],
    totals: &[
        Column::quality("macro_judge_accuracy", "judged accuracy, mean of the types"),
        Column::quality("abstention_judge_accuracy", "judged accuracy, abstention questions"),
        AGREEMENT,
        retrieval::SHARE_AT_1,
        retrieval::SHARE_AT_5,
        retrieval::FIRST_SESSION,
        retrieval::SESSION_SHARE,
        retrieval::SESSION_ANY,
        retrieval::SESSION_ALL,
        Column::quality("longmemeval_session_recall_all_at_5", "official recall_all@5, sessions"),
        Column::quality("longmemeval_session_ndcg_any_at_5", "official ndcg_any@5, sessions"),
        Column::quality("longmemeval_turn_recall_all_at_10", "official recall_all@10, user turns"),
        Column::quality("longmemeval_turn_ndcg_any_at_10", "official ndcg_any@10, user turns"),
        retrieval::WHOLE_BY_TURN,
        retrieval::WHOLE_BY_SESSION,
    ],
    safety: &[],
};

impl Suite for LongMemEval {
    fn info(&self) -> &'static SuiteInfo {
        &INFO
    }

    fn detect(&self, source: &Source) -> Result<Option<Confidence>> {
        let has = |key| source.has_key(key);
        if has("haystack_sessions") {
            return Ok(Some(Confidence::Certain));
        }
        Ok((has("haystack_dates") || has("haystack_session_ids")).then_some(Confidence::Possible))
    }

    fn open(&self, source: &Source) -> Result<Dataset> {
        let mut dataset = Dataset::of_records(Benchmark::LongMemEval, source, import::scenario)?;
        let mut sample = dataset.scenarios()?.take(ORACLE_SAMPLE);
        if sample.all(|scenario| scenario.is_ok_and(|scenario| has_no_filler(&scenario))) {
            dataset.notes.push(ORACLE_NOTE.into());
        }
        Ok(dataset)
    }

    fn score(&self, scenario: &Scenario, attempts: &[Attempt<'_>]) -> Result<Vec<Score>> {
        score_each(scenario, attempts, |score, gold: &LongMemEvalGold, given| {
            let evidence: Vec<_> = gold.evidence.iter().map(String::as_str).collect();
            let sessions: Vec<_> =
                gold.evidence_sessions.iter().copied().map(Place::Session).collect();
            given.ranking.measure_with_sessions(score, &evidence, &sessions);
            // The official code skips questions without an answer.
            if !gold.abstention {
                official_retrieval::measure(score, &given.ranking, &evidence);
            }
        })
    }

    fn judge(&self, prompt: Option<&str>) -> Result<Box<dyn JudgeRules>> {
        Ok(Box::new(judge::LongMemEvalJudge::new(prompt)?))
    }
}

/// Whether every session of the history is marked as holding the answer.
fn has_no_filler(scenario: &Scenario) -> bool {
    let sessions = scenario.events.last().map_or(0, |event| event.session as usize);
    scenario.questions.iter().all(|question| {
        let gold = <&LongMemEvalGold>::try_from(&question.gold);
        gold.is_ok_and(|gold| gold.evidence_sessions.len() == sessions)
    })
}
