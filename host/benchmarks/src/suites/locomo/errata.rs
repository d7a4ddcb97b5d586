//! Known errors in LoCoMo's answer key, from the `errors.json` of dial481/locomo-audit.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::input::{self, Text};
use crate::{Benchmark, Better, Dataset, Score};

/// The one kind of error that leaves the answer right.
const WRONG_CITATION: &str = "WRONG_CITATION";
const FAULTY_ANSWER: &str = "faulty_answer_rate";
const FAULTY_EVIDENCE: &str = "faulty_evidence_rate";
const WITHOUT_ERRATA: &str = "_without_errata";
const ANSWER_METRICS: [&str; 4] =
    ["f1", "answerable_f1", "judge_accuracy", "answerable_judge_accuracy"];
const EVIDENCE_METRICS: [&str; 3] =
    ["evidence_recall_at_1", "evidence_recall_at_5", "evidence_recall_at_10"];

/// The questions whose key is known to be wrong.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Errata {
    /// The audit's kind of error, by query id.
    error_types: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Erratum {
    question_id: Text,
    question: Option<Text>,
    error_type: Text,
}

impl Errata {
    /// The audit names questions by position, so each entry's text is checked against `dataset`.
    pub fn read(path: &Path, dataset: &Dataset) -> Result<Self> {
        ensure!(
            dataset.benchmark == Benchmark::LoCoMo,
            "errata apply to LoCoMo, and this data is {}; leave out --errata",
            dataset.benchmark.title()
        );
        let mut questions = HashMap::new();
        for (sample, scenario) in dataset.scenarios()?.enumerate() {
            for (index, question) in scenario?.questions.into_iter().enumerate() {
                questions.insert(format!("locomo_{sample}_qa{index}"), question);
            }
        }

        let mut error_types = BTreeMap::new();
        for record in input::records(path)? {
            let record = record?;
            let Erratum { question_id: Text(id), question: text, error_type } = record.parse()?;
            let question = (questions.get(id.trim()))
                .filter(|question| {
                    text.is_none_or(|t| letters(&t.0).eq(letters(&question.query.text)))
                })
                .ok_or_else(|| {
                    let problem = format!(
                        "{} has no such question at {id:?}; use the file that was audited, whole \
                         and in its order",
                        dataset.name
                    );
                    record.error_at("question_id", problem)
                })?;
            let kind = error_type.0.trim().to_ascii_uppercase();
            if error_types.insert(question.id.clone(), kind).is_some() {
                return Err(record.error_at("question_id", format!("{id:?} is listed twice")));
            }
        }
        Ok(Self { error_types })
    }

    /// Whether a run has this metric only if it is given errata.
    pub fn are_needed_for(metric: &str) -> bool {
        metric.ends_with(WITHOUT_ERRATA) || [FAULTY_ANSWER, FAULTY_EVIDENCE].contains(&metric)
    }

    /// Marks a faulty question, and counts a sound one towards the `_without_errata` metrics.
    pub fn annotate(&self, score: &mut Score) {
        let error_type = self.error_types.get(&score.query_id);
        if let Some(kind) = error_type {
            score.why = format!("{}; the errata list this question as {kind}", score.why);
        }
        let in_citation = error_type.map(|kind| kind == WRONG_CITATION);
        score.measure(FAULTY_ANSWER, in_citation == Some(false));
        score.measure(FAULTY_EVIDENCE, in_citation == Some(true));
        repeat_measures(score);
    }
}

pub(super) fn retrieval_metrics() -> Vec<(String, Better)> {
    EVIDENCE_METRICS.map(|key| (format!("{key}{WITHOUT_ERRATA}"), Better::Higher)).into()
}

/// What identifies a question, however its spaces, quotes and accents were saved.
fn letters(text: &str) -> impl Iterator<Item = char> {
    text.nfkd().filter(|character| character.is_alphanumeric())
}

/// Copies the measures of a question that errata found sound. It does nothing without errata.
pub(super) fn repeat_measures(score: &mut Score) {
    let is_sound = |fault| score.measures.get(fault) == Some(&0.0);
    let mut keys = Vec::new();
    if is_sound(FAULTY_ANSWER) {
        keys.extend(ANSWER_METRICS);
        if is_sound(FAULTY_EVIDENCE) {
            keys.extend(EVIDENCE_METRICS);
        }
    }
    for key in keys {
        if let Some(&value) = score.measures.get(key) {
            score.measure(format!("{key}{WITHOUT_ERRATA}"), value);
        }
    }
}
