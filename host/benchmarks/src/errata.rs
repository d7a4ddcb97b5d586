//! Known errors in an answer key, and the figures that leave those questions out.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::input::{self, Header, Node};
use crate::judging::AGREEMENT;
use crate::query_index::{ID_KEYS, QueryIndex};
use crate::{Benchmark, Column, ColumnKind, Cutoffs, Dataset, Metric, Score, retrieval};

/// The one kind of error that leaves the answer right.
const WRONG_CITATION: &str = "WRONG_CITATION";
const WRONG_ANSWER: &str = "WRONG_ANSWER";
const FAULTY_ANSWER: Column =
    Column::fault("faulty_answer_rate", "errata: wrong answer in the key")
        .meaning("The share of questions whose gold answer the errata call wrong.");
const FAULTY_EVIDENCE: Column =
    Column::fault("faulty_evidence_rate", "errata: wrong evidence in the key")
        .meaning("The share of questions whose evidence alone the errata call wrong.");
const WITHOUT_ERRATA: &str = "_without_errata";

/// The questions whose key is known to be wrong.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Errata {
    /// The audit's kind of error, by query id.
    error_types: BTreeMap<String, String>,
}

impl Errata {
    /// An audit may name questions by position, so each entry's text is checked against `dataset`.
    pub fn read(path: &Path, dataset: &Dataset) -> Result<Self> {
        let index = QueryIndex::of(dataset)?;
        let matches = &|names: &[String]| names.iter().any(|name| ID_KEYS.contains(&&**name));
        let mut error_types = BTreeMap::new();
        for record in input::rows(path, &Header { matches, needs: "`question_id`" })? {
            let record = record?;
            let entry = Node::root(&record)?.members()?;
            let place = (entry.filled(ID_KEYS))
                .ok_or_else(|| record.error("missing field `question_id`"))?;
            let (id, text) = (place.text()?, entry.text(&["question"])?);
            let query = (index.with_id(&id))
                .filter(|&query| text.is_none_or(|text| index.with_text(&text).contains(&query)))
                .ok_or_else(|| {
                    place.error(format!(
                        "{} has no such question at {id:?}; use the file that was audited, whole \
                         and in its order",
                        dataset.name
                    ))
                })?;
            let kind = entry.text(&["error_type"])?.unwrap_or(WRONG_ANSWER.into());
            if error_types.insert(index[query].id.clone(), kind.to_ascii_uppercase()).is_some() {
                return Err(place.error(format!("{id:?} is listed twice")));
            }
        }
        Ok(Self { error_types })
    }

    /// Whether a run has this metric only if it is given errata.
    pub fn are_needed_for(metric: &str) -> bool {
        metric.ends_with(WITHOUT_ERRATA)
            || [FAULTY_ANSWER.key, FAULTY_EVIDENCE.key].contains(&metric)
    }

    /// Marks a faulty question, and counts a sound one towards the `_without_errata` metrics.
    pub fn annotate(&self, benchmark: Benchmark, score: &mut Score) {
        let error_type = self.error_types.get(&score.query_id);
        if let Some(kind) = error_type {
            score.why = format!("{}; the errata list this question as {kind}", score.why);
        }
        let in_citation = error_type.map(|kind| kind == WRONG_CITATION);
        score.measure(FAULTY_ANSWER.key, in_citation == Some(false));
        score.measure(FAULTY_EVIDENCE.key, in_citation == Some(true));
        Self::repeat_measures(benchmark, score);
    }

    /// Copies the measures of a question that errata found sound. It does nothing without errata.
    pub fn repeat_measures(benchmark: Benchmark, score: &mut Score) {
        let is_sound = |fault: Column| score.measures.get(fault.key) == Some(&0.0);
        if !is_sound(FAULTY_ANSWER) {
            return;
        }
        let mut keys = answer_keys(benchmark);
        if is_sound(FAULTY_EVIDENCE) {
            keys.extend(score.measures.keys().filter(|key| rests_on_evidence(key)).cloned());
        }
        for key in keys {
            if let Some(&value) = score.measures.get(&key) {
                score.measure(key + WITHOUT_ERRATA, value);
            }
        }
    }
}

fn rests_on_evidence(key: &str) -> bool {
    (key.starts_with("evidence_recall_") || key.starts_with("citation_"))
        && !key.ends_with(WITHOUT_ERRATA)
}

/// The metrics that say how good the answers are.
fn answer_keys(benchmark: Benchmark) -> Vec<String> {
    let of_retrieval = benchmark.retrieval_metrics(&Cutoffs::default());
    let is_of_answers = |column: &&Column| {
        matches!(column.kind, ColumnKind::Quality | ColumnKind::Judged)
            && column.key != AGREEMENT.key
            && !rests_on_evidence(column.key)
            && of_retrieval.iter().all(|metric| metric.key != column.key)
    };
    benchmark.layout().all_columns().filter(is_of_answers).map(|it| it.key.to_owned()).collect()
}

pub(crate) fn shown_keys(benchmark: Benchmark) -> impl Iterator<Item = String> {
    let repeated = answer_keys(benchmark).into_iter().chain([retrieval::RECALL.key.to_owned()]);
    let faults = [FAULTY_ANSWER, FAULTY_EVIDENCE].map(|column| column.key.to_owned());
    faults.into_iter().chain(repeated.map(|key| key + WITHOUT_ERRATA))
}

pub(crate) fn metric(benchmark: Benchmark, key: &str) -> Option<Metric> {
    let Some(whole) = key.strip_suffix(WITHOUT_ERRATA) else {
        return [FAULTY_ANSWER, FAULTY_EVIDENCE].iter().find(|it| it.key == key).map(Metric::from);
    };
    let is_repeated =
        rests_on_evidence(whole) || answer_keys(benchmark).iter().any(|it| it == whole);
    let whole = is_repeated.then(|| benchmark.metric(whole))??;
    let meaning = "The questions that the errata list are left out.".to_owned();
    let heading = format!("{}, without errata", whole.heading);
    Some(Metric { key: key.to_owned(), heading, kind: ColumnKind::Quality, meaning })
}
