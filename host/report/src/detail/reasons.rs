//! Why a query has the value that it has, which depends on the metric.

use std::collections::BTreeMap;

use longarc_benchmarks::judging::start_of_verdict;
use longarc_benchmarks::{Benchmark, ColumnKind, Cutoffs, Metric, Score, Summary};
use longarc_runs::excerpt;
use longarc_timeline::Prediction;
use serde::Serialize;

use super::Bounds;

/// What a metric's value rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Answer,
    Judge,
    Ranking,
}

/// A metric by which single queries can be told right from wrong.
#[derive(Clone, Serialize)]
pub struct QueryMetric {
    pub key: String,
    pub heading: String,
    pub meaning: String,
    pub basis: Basis,
    /// Evidence that ranks lower does not count.
    pub last_rank: Option<usize>,
}

impl From<Metric> for QueryMetric {
    fn from(metric: Metric) -> Self {
        let basis = match metric.key.contains("judge") {
            true => Basis::Judge,
            false if metric.is_of_ranking() => Basis::Ranking,
            false => Basis::Answer,
        };
        let last_rank = metric.last_rank();
        Self { key: metric.key, heading: metric.heading, meaning: metric.meaning, basis, last_rank }
    }
}

/// Those that a run offers, with its leading one first. There is at least one.
pub(crate) fn query_metrics(
    benchmark: Benchmark,
    summary: &Summary,
    cutoffs: &Cutoffs,
) -> Vec<QueryMetric> {
    let leading = benchmark.leading_metric(&[summary]).unwrap_or(benchmark.layout().headline);
    let columns = benchmark.layout().columns.iter().filter(|it| it.kind != ColumnKind::Violation);
    let is_recall = |key: &str| key.starts_with("evidence_recall_") && !key.ends_with("_errata");
    let recalls = benchmark.further_metrics(cutoffs).into_iter().filter(|it| is_recall(&it.key));
    let mut metrics: Vec<_> =
        columns.filter_map(|it| benchmark.metric(it.key)).chain(recalls).collect();
    metrics.retain(|metric| metric.key == leading || summary.metrics.contains_key(&metric.key));
    metrics.sort_by_key(|metric| metric.key != leading);
    metrics.into_iter().map(QueryMetric::from).collect()
}

/// The rank of each piece of evidence, from 1. None if it was not cited.
pub(crate) fn ranks(evidence: &[String], ranking: &[&str]) -> Vec<Option<usize>> {
    evidence.iter().map(|id| Some(ranking.iter().position(|cited| cited == id)? + 1)).collect()
}

/// The reasons that differ from the score's own `why`.
pub(crate) fn by_basis(
    score: &Score,
    prediction: &Prediction,
    has_ranking: bool,
    bounds: Bounds,
) -> BTreeMap<Basis, String> {
    let mut reasons = BTreeMap::new();
    if let Some(end) = start_of_verdict(&score.why) {
        reasons.insert(Basis::Answer, bounds.start(&score.why[..end]));
        reasons.insert(Basis::Judge, bounds.start(&score.why[end + 2..]));
    }
    if has_ranking {
        let ranks = ranks(score.gold.evidence(), &excerpt::ranking(prediction));
        reasons.insert(Basis::Ranking, bounds.start(&of_ranking(&ranks)));
    }
    reasons
}

fn of_ranking(ranks: &[Option<usize>]) -> String {
    let mut found: Vec<usize> = ranks.iter().flatten().copied().collect();
    found.sort_unstable();
    let missed = ranks.len() - found.len();
    let listed = Vec::from_iter(found.iter().map(usize::to_string)).join(", ");
    let at = format!("found at rank{} {listed}", if found.len() == 1 { "" } else { "s" });
    match (ranks.len(), missed) {
        (0, _) => "The data marks no evidence for this question.".into(),
        (_, 0) => format!("The evidence was {at}."),
        (all, _) if missed == all => "The evidence was missed.".into(),
        (all, _) => format!("Of {all} pieces of evidence, it missed {missed}. The rest was {at}."),
    }
}
