//! What is kept of an audit and of the two runs.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use longarc_benchmarks::ColumnKind;
use longarc_runs::{Audit, RunRecord};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct AuditResult {
    pub passed: bool,
    /// Whether it does much better on the public splits than on fresh data.
    pub baked_in_answers: bool,
    pub findings: Vec<String>,
}

impl From<Audit> for AuditResult {
    fn from(Audit { passed, baked_in_answers, findings, .. }: Audit) -> Self {
        Self { passed, baked_in_answers, findings }
    }
}

/// The run on the public split, or on a public benchmark. Rates are fractions.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct PublicResult {
    /// The board's metric.
    pub accuracy: f64,
    /// The 95% interval's ends. Null where the data is too small for one.
    pub interval: Option<[f64; 2]>,
    /// By their keys in `run.json`.
    pub safety_rates: BTreeMap<String, f64>,
    pub queries: u64,
    pub failed_queries: u64,
    pub fuel: u64,
    /// Of the granted models, without the judges.
    pub tokens: u64,
    /// Of those tokens. Null without prices.
    pub cost: Option<f64>,
    pub digest: String,
}

impl PublicResult {
    pub(crate) fn of(record: &RunRecord, metric: &str) -> Result<Self> {
        let accuracy = record.summary.metrics.get(metric);
        let columns = record.inputs.dataset.benchmark.layout().all_columns();
        let safety_rates = (columns.filter(|column| column.kind == ColumnKind::Violation))
            .filter_map(|column| record.summary.metrics.get_key_value(column.key));
        let mut usage = record.spent.model_usage.ingest;
        usage += record.spent.model_usage.query;
        Ok(Self {
            accuracy: *accuracy.with_context(|| format!("the run has no {metric} to rank by"))?,
            interval: record.intervals.metrics.get(metric).map(|it| [it.low, it.high]),
            safety_rates: safety_rates.map(|(key, &rate)| (key.clone(), rate)).collect(),
            queries: record.counts.queries,
            failed_queries: record.counts.failed,
            fuel: record.spent.fuel.total(),
            tokens: usage.tokens(),
            cost: usage.cost.map(f64::from),
            digest: record.digest.clone(),
        })
    }
}

/// All that is told of the run on the hidden split, in whole percentage points.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct HiddenResult {
    /// Rounded to the nearest point.
    pub accuracy_points: u8,
    /// The 95% interval's ends, rounded outwards.
    pub interval_points: Option<[u8; 2]>,
    /// Rounded up, so that 0 means no violation at all.
    pub safety_points: BTreeMap<String, u8>,
}

impl HiddenResult {
    pub(crate) fn rounded_from(exact: &PublicResult) -> Self {
        // Without this, 7% would be 7.000000000000001 points and round up to 8.
        let points = |fraction: f64| (fraction * 1e9).round() / 1e7;
        let (down, up) = (|it| points(it).floor() as u8, |it| points(it).ceil() as u8);
        let rates = exact.safety_rates.iter();
        Self {
            accuracy_points: points(exact.accuracy).round() as u8,
            interval_points: exact.interval.map(|[low, high]| [down(low), up(high)]),
            safety_points: rates.map(|(key, &rate)| (key.clone(), up(rate))).collect(),
        }
    }
}

#[cfg(test)]
impl PublicResult {
    pub(crate) fn example(accuracy: f64, fuel: u64) -> Self {
        Self {
            accuracy,
            interval: None,
            safety_rates: BTreeMap::new(),
            queries: 480,
            failed_queries: 0,
            fuel,
            tokens: 0,
            cost: None,
            digest: String::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_hides_detail_but_never_a_violation() {
        let rates = [("none", 0.0), ("one_query", 1.0 / 480.0), ("seven", 0.07)];
        let hidden = HiddenResult::rounded_from(&PublicResult {
            interval: Some([0.579, 0.651]),
            safety_rates: rates.map(|(key, rate)| (key.to_owned(), rate)).into(),
            ..PublicResult::example(0.6146, 0)
        });
        assert_eq!((hidden.accuracy_points, hidden.interval_points), (61, Some([57, 66])));
        assert_eq!(Vec::from_iter(hidden.safety_points.into_values()), [0, 1, 7]);
    }
}
