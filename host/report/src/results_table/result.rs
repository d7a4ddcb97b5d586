//! What one system got on one dataset, over all of its repeats.

use anyhow::{Result, ensure};
use longarc_benchmarks::{Score, Tally};
use longarc_runs::{RunFolder, RunRecord};
use longarc_runtime::AdapterKind;
use longarc_scoring::{Interval, Sample};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct CellResult {
    pub value: f64,
    pub interval: Interval,
    pub is_best: bool,
    /// Its paired difference from the best is not clear.
    pub is_tied_with_best: bool,
    pub queries: u64,
    /// The figure of each repeat.
    pub repeats: Vec<f64>,
    /// With ingest and the reader, and without judges. None where it is not known.
    pub tokens_per_query: Option<f64>,
    /// Of those tokens. None without prices, if there are any.
    pub cost_per_1000_queries: Option<f64>,
    pub predict_p50_ms: Option<f64>,
    pub trust: &'static str,
    pub digests: Vec<String>,
    #[serde(skip)]
    pub is_sealed: bool,
    #[serde(skip)]
    pub can_be_best: bool,
    /// Each query's mean over the repeats, in the one metric.
    #[serde(skip)]
    pub scores: Vec<Score>,
}

impl CellResult {
    /// None unless there are runs, and all have the metric.
    pub fn of(runs: &[&RunFolder], key: &str) -> Result<Option<Self>> {
        let repeats: Option<Vec<f64>> =
            runs.iter().map(|run| run.record.summary.metrics.get(key).copied()).collect();
        let Some(repeats) = repeats.filter(|repeats| !repeats.is_empty()) else { return Ok(None) };
        let scores = mean_scores(runs, key)?;
        let (summary, mut sample) = (Tally::from_iter(&scores).summary(), Sample::default());
        scores
            .chunk_by(|a, b| a.scenario_id == b.scenario_id)
            .for_each(|it| sample.add_scenario(it));
        let intervals = sample.intervals(&summary, &[]).metrics;
        let Some((&value, &interval)) = summary.metrics.get(key).zip(intervals.get(key)) else {
            return Ok(None);
        };

        let mean = |of: fn(&RunRecord) -> Option<f64>| {
            Some(runs.iter().map(|run| of(&run.record)).sum::<Option<f64>>()? / runs.len() as f64)
        };
        let kind = runs[0].record.inputs.adapter.kind;
        Ok(Some(Self {
            value,
            interval,
            is_best: false,
            is_tied_with_best: false,
            queries: runs[0].record.counts.queries,
            repeats,
            tokens_per_query: mean(|run| {
                Some(run.system_usage()?.tokens() as f64 / run.counts.queries as f64)
            }),
            cost_per_1000_queries: mean(|run| {
                let usage = run.system_usage()?;
                let cost = usage.cost.map(f64::from).or((usage.calls == 0).then_some(0.0))?;
                Some(1000.0 * cost / run.counts.queries as f64)
            }),
            predict_p50_ms: mean(|run| Some(run.latency_ms?.predict?.p50)),
            trust: kind.trust_level(),
            digests: runs.iter().map(|run| run.record.digest.clone()).collect(),
            is_sealed: kind == AdapterKind::Component,
            can_be_best: kind != AdapterKind::Oracle
                && runs.iter().all(|run| run.record.rejections.is_empty()),
            scores,
        }))
    }
}

fn mean_scores(runs: &[&RunFolder], key: &str) -> Result<Vec<Score>> {
    let mut scores: Vec<(Score, Vec<f64>)> = Vec::new();
    for run in runs {
        for (at, score) in run.scores()?.enumerate() {
            let mut score = score?;
            let (value, id) = (score.measures.remove(key), score.query_id.clone());
            if at == scores.len() {
                score.measures.clear();
                scores.push((score, Vec::new()));
            }
            let path = run.path.display();
            ensure!(
                scores[at].0.query_id == id,
                "{path} lists other queries than its repeats; restore it, or run again"
            );
            scores[at].1.extend(value);
        }
    }
    let with_mean = |(mut score, values): (Score, Vec<f64>)| {
        if !values.is_empty() {
            score.measure(key, values.iter().sum::<f64>() / values.len() as f64);
        }
        score
    };
    Ok(scores.into_iter().map(with_mean).collect())
}
