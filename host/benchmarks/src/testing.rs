//! What the suites' tests share.

pub mod mutation;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use longarc_timeline::Prediction;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::judging::Grade;
use crate::{Benchmark, Cutoffs, Dataset, Question, Scenario, Score, Summary, Tally};

/// A synthetic file or folder in the `samples/` of any suite.
pub fn sample(path: &str) -> PathBuf {
    let suites = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src/suites")).unwrap();
    let mut paths = suites.map(|suite| suite.unwrap().path().join("samples").join(path));
    paths.find(|path| path.exists()).unwrap()
}

pub fn read(path: &Path) -> Result<Vec<Scenario>> {
    Dataset::open(path)?.scenarios()?.collect()
}

pub fn sample_json(file: &str) -> Value {
    serde_json::from_slice(&fs::read(sample(file)).unwrap()).unwrap()
}

pub fn ids_and_sessions(scenario: &Scenario) -> Vec<(&str, u32)> {
    scenario.events.iter().map(|event| (event.event_id.as_str(), event.session)).collect()
}

pub fn saying(answer: &str) -> Option<Prediction> {
    Some(Prediction { answer: Some(answer.into()), ..Prediction::default() })
}

pub fn citing(ids: &str) -> Option<Prediction> {
    let cited_event_ids = ids.split(' ').map(String::from).collect();
    Some(Prediction { cited_event_ids, ..Prediction::default() })
}

/// Scores a dataset. Where `predict` gives None, the attempt failed.
pub fn scores(path: &Path, predict: impl Fn(&Question) -> Option<Prediction>) -> Vec<Score> {
    let dataset = Dataset::open(path).unwrap();
    let scenarios = dataset.scenarios().unwrap().map(Result::unwrap);
    let score = |scenario: Scenario| {
        let predictions: Vec<_> = scenario.questions.iter().map(&predict).collect();
        let attempts: Vec<_> = predictions.iter().map(|p| p.as_ref().ok_or("trap")).collect();
        dataset.benchmark.suite().score(&scenario, &attempts, &Cutoffs::default()).unwrap()
    };
    scenarios.flat_map(score).collect()
}

pub fn summary(scores: &[Score]) -> Summary {
    scores.iter().collect::<Tally>().summary()
}

#[track_caller]
pub fn assert_measures(score: &Score, expected: &[(&str, f64)]) {
    for &(key, value) in expected {
        assert_eq!(score.measures.get(key), Some(&value), "{key}");
    }
}

pub fn public_data(path: &str) -> PathBuf {
    let folder = std::env::var_os("LONGARC_DATA").expect("LONGARC_DATA is not set");
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder).join(path)
}

/// Test vectors that the official scorers produced.
pub fn reference<T: DeserializeOwned>(pointer: &str) -> T {
    let all: Value = crate::input::read_one(&public_data("reference_scores.json")).unwrap();
    serde_json::from_value(all.pointer(pointer).unwrap().clone()).unwrap()
}

pub fn strings(value: &Value) -> Vec<String> {
    serde_json::from_value(value.clone()).unwrap()
}

#[track_caller]
pub fn assert_close(found: f64, expected: &Value, case: &Value) {
    assert!((found - expected.as_f64().unwrap()).abs() < 1e-9, "found {found} for {case}");
}

pub fn record_verdict(benchmark: Benchmark, score: &mut Score, verdict: f64) {
    let grade = Grade { score: verdict, measures: Vec::new(), why: None };
    benchmark.suite().judge(None).unwrap().record(score, grade).unwrap();
    crate::Errata::repeat_measures(benchmark, score);
}
