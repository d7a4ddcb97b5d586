use std::collections::BTreeMap;

use longarc_timeline::Prediction;
use serde::{Deserialize, Serialize};

use crate::{Gold, Question, Scenario};

/// A prediction under the dataset's own event ids, or why there is none, such as `out_of_fuel`.
pub type Attempt<'a> = Result<&'a Prediction, &'a str>;

/// How one query went: a line of `scores.jsonl`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub query_id: String,
    pub scenario_id: String,
    pub family: String,
    pub question: String,
    pub gold: Gold,
    /// From 0 to 1. None where it takes a judge and none was given.
    pub score: Option<f64>,
    pub violations: Vec<String>,
    pub why: String,
    /// This query's part in each metric that it counts towards, by the metric's key.
    pub measures: BTreeMap<String, f64>,
}

impl Score {
    /// A score that counts towards nothing yet.
    pub fn blank(scenario: &Scenario, question: &Question) -> Self {
        Self {
            query_id: question.id.clone(),
            scenario_id: scenario.id.clone(),
            family: question.family.clone(),
            question: question.query.text.clone(),
            gold: question.gold.clone(),
            score: None,
            violations: Vec::new(),
            why: String::new(),
            measures: BTreeMap::new(),
        }
    }

    pub fn measure(&mut self, key: impl Into<String>, value: impl Into<f64>) {
        self.measures.insert(key.into(), value.into());
    }
}
