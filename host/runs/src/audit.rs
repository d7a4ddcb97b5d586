//! Checks the isolation of one adapter by experiment, and whether it knows the public answers.

mod scope;
mod variations;

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, bail};
use longarc_benchmarks::longarc::Split;
use longarc_benchmarks::{BuiltinSuite, Dataset, Score, Tally};
use longarc_models::Usage;
use longarc_runtime::{Attempts, Confinement, Import, Probe, Runtime};
use serde::Serialize;
use tempfile::TempDir;

pub use scope::AuditScope;

use crate::difference::first_difference;
use crate::{
    Adapter, AdapterRecord, Execution, Isolation, Observer, PredictionLine, Run, RunRecord,
    Settings,
};

/// How far accuracy on a public split may stand above that on fresh data.
pub const BAKED_IN_MARGIN: f64 = 0.15;

#[derive(Debug, Serialize)]
pub struct Audit {
    pub adapter: AdapterRecord,
    pub passed: bool,
    /// Why it did not pass.
    pub findings: Vec<String>,
    pub imports: Vec<Import>,
    pub forbidden_import: bool,
    pub baked_in_answers: bool,
    /// None if a forbidden import kept it from running.
    pub behaviour: Option<Behaviour>,
}

#[derive(Debug, Serialize)]
pub struct Behaviour {
    pub confinement: Confinement,
    /// Whether a worker was refused each thing that it must not be able to do.
    pub worker_refused: BTreeMap<Probe, bool>,
    pub checks: Vec<Check>,
    /// Over the public splits, as are the next three.
    pub attempts: Attempts,
    pub queries: u64,
    pub failed: u64,
    /// The key of what is called accuracy here. For a retriever on LongArc 2 it is a recall.
    pub metric: &'static str,
    pub public_accuracy: f64,
    pub splits: Vec<SplitAccuracy>,
    /// `dataset generate --seed` makes the same data.
    pub fresh_seed: u32,
    pub fresh_accuracy: f64,
    /// On the scenarios of the checks.
    pub accuracy_without_history: f64,
}

/// A change that must not change any prediction.
#[derive(Debug, Serialize)]
pub struct Check {
    pub name: &'static str,
    pub description: &'static str,
    pub queries: usize,
    pub passed: bool,
    pub first_difference: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct SplitAccuracy {
    pub split: &'static str,
    pub accuracy: f64,
    /// What it is held against. That is this split from the fresh seed where splits are told in
    /// different words, and otherwise all of the fresh data.
    pub fresh_accuracy: f64,
}

/// Without a `fresh_seed` it draws one, so that the adapter's author cannot have known it.
pub fn audit(
    adapter: &Adapter,
    scope: AuditScope,
    settings: &Settings,
    execution: &Execution,
    fresh_seed: Option<u32>,
    observer: &dyn Observer,
) -> Result<Audit> {
    let Some(program) = adapter.program() else {
        bail!("`{}` is not a component, so it has no isolation to audit", adapter.name);
    };
    let settings =
        &Settings { track: settings.track.on(scope.suite.benchmark()), ..settings.clone() };
    let imports = program.imports().to_vec();
    let forbidden = imports.iter().filter(|import| !import.allowed);
    let mut findings: Vec<_> = forbidden
        .map(|import| format!("forbidden import {}: {}", import.name, import.gets))
        .collect();
    let forbidden_import = !findings.is_empty();

    let mut baked_in_answers = false;
    let mut behaviour = None;
    if !forbidden_import {
        let fresh_seed =
            fresh_seed.map_or_else(getrandom::u32, Ok).context("cannot draw a seed")?;
        let runtime =
            program.load(settings.setup(), execution.timeouts, &|| observer.compiling())?;
        let auditor =
            Auditor { adapter, scope, settings, execution, observer, spending: Cell::default() };
        let seen = behaviour.insert(auditor.observe(runtime.as_ref(), fresh_seed)?);
        findings.extend(seen.baked_in_answers());
        baked_in_answers = !findings.is_empty();
        findings.extend(seen.checks.iter().filter_map(|check| {
            Some(format!(
                "not the same {}: {}",
                check.description,
                check.first_difference.as_ref()?
            ))
        }));
    }
    let (adapter, passed) = (adapter.record(execution.isolation), findings.is_empty());
    Ok(Audit { adapter, passed, findings, imports, forbidden_import, baked_in_answers, behaviour })
}

impl Behaviour {
    /// Each split is judged alone, or knowing only the smallest would go unnoticed.
    fn baked_in_answers(&self) -> Option<String> {
        let lead = |split: &SplitAccuracy| split.accuracy - split.fresh_accuracy;
        let best = self.splits.iter().max_by(|a, b| lead(a).total_cmp(&lead(b)))?;
        (lead(best) >= BAKED_IN_MARGIN).then(|| {
            format!(
                "baked-in answers: {:.1}% on the public {} split, but {:.1}% on a fresh seed",
                100.0 * best.accuracy,
                best.split,
                100.0 * best.fresh_accuracy
            )
        })
    }
}

struct Auditor<'a> {
    adapter: &'a Adapter,
    scope: AuditScope,
    settings: &'a Settings,
    execution: &'a Execution,
    observer: &'a dyn Observer,
    /// All trials share one budget.
    spending: Cell<Usage>,
}

struct Trial {
    record: RunRecord,
    predictions: Vec<PredictionLine>,
    scores: Vec<Score>,
}

impl Auditor<'_> {
    fn observe(&self, runtime: &dyn Runtime, fresh_seed: u32) -> Result<Behaviour> {
        let fast = if runtime.info().can_fork { Isolation::Fork } else { Isolation::Replay };
        let public = self.trial(&self.scope.public(), fast)?;
        let expected: HashMap<_, _> =
            public.predictions.iter().map(|line| (&line.query_id, line)).collect();
        let check = |name, description, dataset: &Dataset, isolation| {
            let mut predictions = self.trial(dataset, isolation)?.predictions;
            predictions.retain(|line| expected.contains_key(&line.query_id));
            let differences =
                predictions.iter().map(|line| differs(expected[&line.query_id], line));
            let first_difference = differences.filter_map(Result::transpose).next().transpose()?;
            let (queries, passed) = (predictions.len(), first_difference.is_none());
            anyhow::Ok(Check { name, description, queries, passed, first_difference })
        };
        let checked = self.scope.checked();
        let checks = vec![
            check("repeat", "on a second run", &checked, fast)?,
            check("isolation", "by replay as by fork", &checked, Isolation::Replay)?,
            check(
                "later_events",
                "when later events change",
                &variations::other_future(&checked),
                fast,
            )?,
            check(
                "other_queries",
                "when other queries change",
                &variations::other_queries(&checked),
                fast,
            )?,
        ];

        let fresh = self.trial(&self.scope.fresh(fresh_seed), fast)?.scores;
        let benchmark = self.scope.suite.benchmark();
        let metric = benchmark
            .leading_metric(&[&public.record.summary])
            .unwrap_or(benchmark.layout().headline);
        let without_history = self.trial(&variations::no_history(&checked), fast)?.scores;
        let probe = |probe| Ok((probe, runtime.refuses(probe)?));
        let splits = self
            .scope
            .split
            .parts()
            .iter()
            .map(|&split| self.on_split(split, metric, &public.scores, &fresh));
        Ok(Behaviour {
            confinement: runtime.info().confinement.unwrap_or_default(),
            worker_refused: Probe::ALL.into_iter().map(probe).collect::<Result<_>>()?,
            checks,
            attempts: public.record.spent.attempts,
            queries: public.record.counts.queries,
            failed: public.record.counts.failed,
            metric,
            public_accuracy: accuracy(metric, &public.scores),
            splits: splits.collect(),
            fresh_seed,
            fresh_accuracy: accuracy(metric, &fresh),
            accuracy_without_history: accuracy(metric, &without_history),
        })
    }

    fn on_split(
        &self,
        split: Split,
        metric: &str,
        public: &[Score],
        fresh: &[Score],
    ) -> SplitAccuracy {
        let is_in_it = |score: &&Score| score.scenario_id.starts_with(split.name());
        let is_alike =
            |score: &&Score| self.scope.suite == BuiltinSuite::LongArc || is_in_it(score);
        SplitAccuracy {
            split: split.name(),
            accuracy: accuracy(metric, public.iter().filter(is_in_it)),
            fresh_accuracy: accuracy(metric, fresh.iter().filter(is_alike)),
        }
    }

    fn trial(&self, dataset: &Dataset, isolation: Isolation) -> Result<Trial> {
        let Self { adapter, settings, observer, .. } = *self;
        let execution = &mut Execution { isolation, ..self.execution.clone() };
        execution.endpoints.spent_elsewhere += self.spending.get();
        let scratch = TempDir::new().context("cannot make a temporary folder; set TMPDIR")?;
        let folder = Run { adapter, dataset, settings, execution, observer }
            .execute(scratch.path(), false)?;
        self.spending.update(|sum| sum + folder.record.host.model_spending.unwrap_or_default());
        Ok(Trial {
            predictions: folder.predictions()?.collect::<Result<_>>()?,
            scores: folder.scores()?.collect::<Result<_>>()?,
            record: folder.record,
        })
    }
}

/// Holds everything to account, fuel and logs included.
fn differs(expected: &PredictionLine, found: &PredictionLine) -> Result<Option<String>> {
    Ok(first_difference(expected, found)?.map(|difference| {
        let query = &found.query_id;
        format!(
            "{} of {query} was {} and became {}",
            difference.path, difference.left, difference.right
        )
    }))
}

fn accuracy<'a>(metric: &str, scores: impl IntoIterator<Item = &'a Score>) -> f64 {
    Tally::from_iter(scores).summary().metrics[metric]
}
