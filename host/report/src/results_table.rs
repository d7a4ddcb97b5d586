//! Systems in rows and benchmarks in columns, from any runs.

mod entries;
mod formats;
mod latex;
mod lengths;
mod result;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use longarc_benchmarks::longarc2::Tier;
use longarc_benchmarks::{Benchmark, Better, Score};
use longarc_runs::RunFolder;
use longarc_scoring::paired_difference;
use serde::Serialize;

use crate::compare::conditions::{self, Circumstance};
use entries::Entry;
pub use entries::dataset_name;
use lengths::LengthEffect;
use result::CellResult;

const FORMAT: u32 = 1;

#[derive(Serialize)]
pub struct ResultsTable {
    format: u32,
    systems: Vec<String>,
    columns: Vec<TableColumn>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    length_effects: Vec<LengthEffect>,
    /// What keeps the figures from being compared, and what is missing.
    pub warnings: Vec<String>,
}

/// One metric on one dataset.
#[derive(Serialize)]
struct TableColumn {
    dataset: String,
    benchmark: Benchmark,
    #[serde(skip_serializing_if = "Option::is_none")]
    tier: Option<Tier>,
    metric: String,
    metric_heading: String,
    /// One for each system. None where it has no figure.
    results: Vec<Option<CellResult>>,
}

/// A path is a run folder, the folder of some repeats, or an experiment's. Each dataset gets a
/// column for each of `metrics` that it has, or else one for its leading metric.
pub fn results_table(paths: &[PathBuf], metrics: &[String]) -> Result<ResultsTable> {
    let (entries, mut warnings) = entries::gather(paths)?;
    let systems = distinct(entries.iter().map(|entry| &entry.system));
    let mut columns = Vec::new();
    for dataset in distinct(entries.iter().map(|entry| &entry.dataset)) {
        let on_it: Vec<_> = entries.iter().filter(|entry| entry.dataset == dataset).collect();
        let benchmark = on_it[0].run.record.inputs.dataset.benchmark;
        let of = |system: &String| {
            Vec::from_iter(on_it.iter().filter(|it| it.system == *system).map(|it| &it.run))
        };
        let runs: Vec<Vec<&RunFolder>> = systems.iter().map(of).collect();
        warnings.extend(differences(&on_it).map(|text| format!("On {dataset}, {text}")));

        let has =
            |key: &&String| on_it.iter().any(|it| it.run.record.summary.metrics.contains_key(*key));
        let mut keys: Vec<&str> = metrics.iter().filter(has).map(String::as_str).collect();
        if keys.is_empty() {
            let summaries: Vec<_> = on_it.iter().map(|it| &it.run.record.summary).collect();
            keys.push(benchmark.leading_metric(&summaries).unwrap_or(benchmark.layout().headline));
        }
        for key in keys {
            let column = TableColumn::new(&dataset, benchmark, key, &runs)?;
            let lacking = (0..systems.len())
                .filter(|&at| !runs[at].is_empty() && column.results[at].is_none());
            warnings.extend(lacking.map(|at| {
                format!("On {dataset}, {} has no {}.", systems[at], column.metric_heading)
            }));
            columns.push(column);
        }
    }
    for metric in metrics {
        let is_used = columns.iter().any(|column| column.metric == *metric);
        ensure!(
            is_used,
            "none of these runs has the metric {metric:?}; choose a key of `metrics` in run.json"
        );
    }
    let length_effects = lengths::effects(&systems, &columns);
    Ok(ResultsTable { format: FORMAT, systems, columns, length_effects, warnings })
}

fn distinct<'a>(names: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    names.filter(|name| seen.insert(*name)).cloned().collect()
}

impl TableColumn {
    /// `runs` has the repeats of each system.
    fn new(
        dataset: &str,
        benchmark: Benchmark,
        key: &str,
        runs: &[Vec<&RunFolder>],
    ) -> Result<Self> {
        let mut results: Vec<_> =
            runs.iter().map(|it| CellResult::of(it, key)).collect::<Result<_>>()?;
        let direction = if benchmark.better(key) == Some(Better::Lower) { -1.0 } else { 1.0 };
        let contenders = results.iter().flatten().filter(|result| result.can_be_best);
        if let Some(best) =
            contenders.max_by(|a, b| (direction * a.value).total_cmp(&(direction * b.value)))
        {
            let (value, scores) = (best.value, best.scores.clone());
            for result in results.iter_mut().flatten().filter(|result| result.can_be_best) {
                result.is_best = (result.value - value).abs() < 1e-12;
                result.is_tied_with_best =
                    !result.is_best && cannot_be_told(key, &scores, &result.scores);
            }
        }
        let tier = runs.iter().flatten().next().and_then(|run| run.record.inputs.dataset.tier);
        if tier.is_none() {
            results.iter_mut().flatten().for_each(|result| result.scores = Vec::new());
        }
        let metric_heading = benchmark.metric(key).map_or(key.to_owned(), |metric| metric.heading);
        Ok(Self {
            dataset: dataset.into(),
            benchmark,
            tier,
            metric: key.into(),
            metric_heading,
            results,
        })
    }
}

/// By their paired difference, on the queries that both asked. With none, nothing tells them apart.
fn cannot_be_told(key: &str, best: &[Score], other: &[Score]) -> bool {
    let by_id: std::collections::HashMap<_, _> =
        other.iter().map(|it| (&it.query_id, it)).collect();
    let pairs = best.iter().filter_map(|score| Some([score, *by_id.get(&score.query_id)?]));
    paired_difference(key, &Vec::from_iter(pairs)).is_none_or(|difference| !difference.is_clear())
}

/// What differs between the runs on one dataset, and what is wrong with any. Each ends a sentence.
fn differences(entries: &[&Entry]) -> impl Iterator<Item = String> + use<> {
    let mut found = Vec::new();
    let circumstances: [Circumstance; 2] = [conditions::JUDGES, conditions::READERS];
    let by_inputs = circumstances.map(|(subject, describe)| {
        (subject, Vec::from_iter(entries.iter().map(|it| describe(&it.run.record.inputs))))
    });
    let selections =
        ("selections", entries.iter().map(|it| conditions::selection(&it.run)).collect());
    for (subject, values) in by_inputs.into_iter().chain([selections]) {
        if values.iter().any(|value| *value != values[0]) {
            let each =
                entries.iter().zip(&values).map(|(it, value)| format!("{} has {value}", it.system));
            let each = distinct(Vec::from_iter(each).iter()).join("; ");
            found.push(format!("the {subject} differ: {each}."));
        }
    }
    for Entry { system, run, .. } in entries {
        let (counts, unjudged) = (run.record.counts, run.record.not_judged.len());
        if !run.record.rejections.is_empty() {
            found.push(format!("{system} is no result: a model rejected every request."));
        } else if counts.failed > 0 {
            found.push(format!(
                "{system} failed {} of {} queries, which count as wrong.",
                counts.failed, counts.queries
            ));
        } else if unjudged > 0 {
            found.push(format!("{system} has answers that were not judged: {unjudged}."));
        }
    }
    distinct(found.iter()).into_iter()
}
