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
    Attempt, Benchmark, Column, Confidence, Cutoffs, Dataset, Layout, PublishedResults, Scenario,
    Score, Source, Suite, SuiteInfo,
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
    licence: Some("MIT, by Wu, Wang, Yu, Zhang, Chang and Yu"),
    layout: LAYOUT,
    retrieval_metrics: |cutoffs| {
        [retrieval::metrics(cutoffs), official_retrieval::metrics(cutoffs)].concat()
    },
    has_tracks: false,
    is_bitemporal: false,
    opens_with_policy: false,
    has_oracle: false,
    takes_judge: true,
    query_extras: &[],
    reads_many_files: true,
    published: PublishedResults {
        event_id: |event| Some(without_answer(&event.event_id)),
        session_ids: |event| {
            let session = event.event_id.rsplit_once('_').map_or("", |(session, _)| session);
            vec![session.to_owned(), without_answer(session)]
        },
        ..PublishedResults::PLAIN
    },
    downloads: DOWNLOADS,
};

const LAYOUT: Layout = Layout {
    family_heading: "type",
    headline: JUDGED.key,
    headline_without_judge: Some(retrieval::RECALL.key),
    columns: &[JUDGED, retrieval::RECALL, retrieval::ANY, retrieval::ALL],
    totals: &[
        Column::quality("macro_judge_accuracy", "judged accuracy, mean of the types")
            .meaning("Each type of question weighs the same."),
        Column::quality("abstention_judge_accuracy", "judged accuracy, abstention questions")
            .meaning("Over the questions that the history does not answer."),
        AGREEMENT,
        retrieval::RECALL_AT_1,
        retrieval::RECALL_AT_5,
        retrieval::FIRST_SESSION,
        retrieval::SESSION_RECALL,
        retrieval::SESSION_ANY,
        retrieval::SESSION_ALL,
        Column::quality("longmemeval_session_recall_all_at_5", "official recall_all@5, sessions"),
        Column::quality("longmemeval_session_ndcg_any_at_5", "official ndcg_any@5, sessions"),
        Column::quality(
            "longmemeval_turn_to_session_recall_all_at_5",
            "official recall_all@5, turn2session",
        ),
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
        let lists = ["haystack_sessions", "haystack_dates", "haystack_session_ids"];
        Ok(match lists.into_iter().filter(|key| has(key)).count() {
            3 => Some(Confidence::Certain),
            // Other benchmarks borrow these keys for questions with `choices`.
            2 if !has("choices") => Some(Confidence::Possible),
            _ => None,
        })
    }

    fn open(&self, source: &Source) -> Result<Dataset> {
        let mut dataset = Dataset::of_records(Benchmark::LongMemEval, source, import::scenario)?;
        let mut sample = dataset.scenarios()?.take(ORACLE_SAMPLE);
        if sample.all(|scenario| scenario.is_ok_and(|scenario| has_no_filler(&scenario))) {
            dataset.notes.push(ORACLE_NOTE.into());
        }
        Ok(dataset)
    }

    fn score(
        &self,
        scenario: &Scenario,
        attempts: &[Attempt<'_>],
        cutoffs: &Cutoffs,
    ) -> Result<Vec<Score>> {
        score_each(scenario, attempts, cutoffs, |score, gold: &LongMemEvalGold, given| {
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

/// The official retrieval logs rename what is in an evidence session and is no evidence itself.
fn without_answer(id: &str) -> String {
    id.replace("answer", "noans")
}

/// Whether every session of the history is marked as holding the answer.
fn has_no_filler(scenario: &Scenario) -> bool {
    let sessions = scenario.events.last().map_or(0, |event| event.session as usize);
    scenario.questions.iter().all(|question| {
        let gold = <&LongMemEvalGold>::try_from(&question.gold);
        gold.is_ok_and(|gold| gold.evidence_sessions.len() == sessions)
    })
}
