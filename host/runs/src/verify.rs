//! Repeats a run from its folder alone, and looks for the first difference.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use longarc_benchmarks::{BuiltinSuite, Dataset};
use longarc_models::{EndpointConfig, NotRecorded, recording};
use longarc_runtime::AdapterKind;
use serde::Serialize;
use tempfile::TempDir;

use crate::difference::first_difference;
use crate::folder::{PREDICTIONS, RECORD, RECORDING, SCENARIOS, SCORES};
use crate::plan::Plan;
use crate::{
    Adapter, DatasetRecord, Execution, Finished, ModelUsage, Observer, Run, RunFolder, RunRecord,
    Selection, Spent,
};

const FIRST_RELEASE: &str = "0.1.0";

/// What the stored run can be held to.
#[derive(Clone, Copy)]
struct Scope<'a> {
    /// Its metrics, if an earlier version made it. Later ones measure more.
    only_metrics: Option<&'a BTreeMap<String, f64>>,
    same_version: bool,
    /// With them come its prices, its spending, its repeats and its rejections.
    has_costs: bool,
}

#[derive(Debug, Serialize)]
pub struct Verification {
    pub verified: bool,
    pub first_difference: Option<String>,
    /// Whether fuel, logs and error texts were compared too, which takes a sealed run of the same
    /// version.
    pub same_version: bool,
    /// Whether costs were compared. A run of 0.1.0 does not keep its prices.
    pub costs_compared: bool,
}

impl Verification {
    /// For a run that could not even be compared.
    pub fn failed(reason: String) -> Self {
        Self {
            verified: false,
            first_difference: Some(reason),
            same_version: false,
            costs_compared: false,
        }
    }
}

impl Scope<'_> {
    fn forget_later_metrics<T>(self, by_key: &mut BTreeMap<String, T>) {
        by_key.retain(|key, _| self.only_metrics.is_none_or(|metrics| metrics.contains_key(key)));
    }
}

/// Paths that stand in for those in the run folder.
#[derive(Default)]
pub struct MovedData {
    pub path: Option<PathBuf>,
    pub questions: Option<PathBuf>,
}

/// An `adapter` that could not be read counts as a difference, since it cannot be the one that ran.
pub fn verify(
    stored: &RunFolder,
    adapter: Result<Adapter>,
    dataset: &Dataset,
    execution: Execution,
    observer: &dyn Observer,
) -> Result<Verification> {
    let RunRecord { inputs, host, .. } = &stored.record;
    let mut endpoints = EndpointConfig::offline(vec![stored.recording_path()]);
    endpoints.prices.clone_from(&inputs.prices);
    let isolation = inputs.adapter.isolation.unwrap_or(execution.isolation);
    let execution = &Execution { endpoints, isolation, keep_going: true, ..execution };
    let same_version = host.version == env!("CARGO_PKG_VERSION")
        && inputs.adapter.kind != AdapterKind::Process
        && adapter.iter().all(|adapter| adapter.engine == inputs.engine);
    let is_earlier = host.version != env!("CARGO_PKG_VERSION");
    let only_metrics = is_earlier.then_some(&stored.record.summary.metrics);
    let scope = Scope { only_metrics, same_version, has_costs: host.version != FIRST_RELEASE };

    let first_difference = match &adapter {
        Ok(adapter) => {
            let run = Run { adapter, dataset, settings: &inputs.settings, execution, observer };
            repeat(stored, &run, scope)?
        }
        Err(error) => Some(format!("the component is not the one that ran: {error:#}")),
    };
    let (verified, costs_compared) = (first_difference.is_none(), scope.has_costs);
    Ok(Verification { verified, first_difference, same_version, costs_compared })
}

/// The data that a run was made from.
pub fn find_dataset(record: &DatasetRecord, moved: MovedData) -> Result<Dataset> {
    let lacking = || format!("cannot find the dataset {}; give it with --data", record.name);
    match moved.path.as_ref().or(record.path.as_ref()) {
        Some(path) => {
            ensure!(path.exists() || moved.path.is_some(), lacking());
            let mut questions = record.questions.clone().unwrap_or_default();
            if let Some(lost) = questions.path.as_ref().filter(|it| !it.exists()) {
                let lost = lost.display();
                ensure!(moved.questions.is_some(), "cannot find {lost}; give it with --questions");
            }
            questions.path = moved.questions.or(questions.path);
            Dataset::open_with(path, &questions)
        }
        None => BuiltinSuite::named(&record.name)
            .map(|(suite, split)| suite.published(split))
            .with_context(lacking),
    }
}

fn repeat(stored: &RunFolder, run: &Run, scope: Scope) -> Result<Option<String>> {
    if let Some(difference) = changed_input(stored, run)? {
        return Ok(Some(difference));
    }
    let scratch = TempDir::new().context("cannot make a temporary folder; set TMPDIR")?;
    let repeated = match run.execute(scratch.path(), false) {
        Err(error) if error.is::<NotRecorded>() => {
            return Ok(Some(format!("{RECORDING} lacks a reply: {error:#}")));
        }
        repeated => repeated?,
    };
    if let Some(difference) = changed_line(stored, &repeated, scope)? {
        return Ok(Some(difference));
    }
    let (before, after) = (stored.recording_path(), repeated.recording_path());
    if let Some(difference) = recording::first_difference(&before, &after)? {
        return Ok(Some(format!("{RECORDING}: {difference}")));
    }
    let (claimed, recorded) = (stored.record.host.model_spending, recording::spending(&before)?);
    if scope.has_costs && claimed != recorded {
        return Ok(Some(format!("{RECORD}: host.model_spending is not what {RECORDING} has")));
    }
    let comparable = |run: &RunFolder| {
        let mut record = run.record.clone();
        record.inputs = record.inputs.essence();
        record.inputs.engine.clear();
        (record.host, record.latency_ms) = (stored.record.host.clone(), None);
        forget_circumstances(&mut record.spent, scope);
        record.rejections.retain(|_, _| scope.has_costs);
        let (summary, intervals) = (&mut record.summary, &mut record.intervals);
        let of_families = summary.families.values_mut().map(|it| (&mut it.metrics, &mut it.totals));
        for (metrics, totals) in of_families.chain([(&mut summary.metrics, &mut summary.totals)]) {
            scope.forget_later_metrics(metrics);
            scope.forget_later_metrics(totals);
        }
        let all_intervals = intervals.families.values_mut().chain([&mut intervals.metrics]);
        all_intervals.for_each(|intervals| scope.forget_later_metrics(intervals));
        record
    };
    differs(RECORD, &comparable(stored), &comparable(&repeated))
}

/// These take no run to find.
fn changed_input(stored: &RunFolder, run: &Run) -> Result<Option<String>> {
    let RunRecord { inputs, recording_digest, .. } = &stored.record;
    let recording = match recording::digest(&stored.recording_path()) {
        Ok(digest) => digest,
        Err(error) => return Ok(Some(format!("{RECORDING} cannot be read: {error:#}"))),
    };
    let dataset = Plan::new(run.dataset, &Selection::default(), None)?.dataset_hash;
    let component = run.adapter.record(run.execution.isolation).hash.unwrap_or_default();
    let adapter = if inputs.adapter.kind == AdapterKind::Process { "adapter" } else { "component" };
    let hashes = [
        (adapter, component, inputs.adapter.hash.as_deref().unwrap_or_default()),
        ("dataset", dataset, &inputs.dataset.hash),
        ("recording", recording, recording_digest),
    ];
    Ok(hashes.into_iter().find(|(_, found, claimed)| found != claimed).map(|(what, found, claimed)| {
        format!("the {what} is not the one of this run: its hash is {found}, and {RECORD} has {claimed}")
    }))
}

fn changed_line(stored: &RunFolder, repeated: &RunFolder, scope: Scope) -> Result<Option<String>> {
    let unreadable = |error| Ok(Some(format!("{error:#}")));
    let mut stored_scenarios = match stored.scenarios() {
        Ok(scenarios) => scenarios,
        Err(error) => return unreadable(error),
    };
    for after in repeated.scenarios()? {
        let after = comparable(after?, scope);
        let id = &after.scenario.scenario_id;
        let before = match stored_scenarios.next() {
            Some(Ok(before)) => comparable(before, scope),
            Some(Err(error)) => return unreadable(error),
            None => return Ok(Some(format!("{SCENARIOS} lacks scenario {id}"))),
        };
        let predictions = (before.predictions.iter().zip(&after.predictions))
            .map(|(a, b)| differs(&format!("{PREDICTIONS}, query {}", b.query_id), a, b));
        let scores = (before.scores.iter().zip(&after.scores))
            .map(|(a, b)| differs(&format!("{SCORES}, query {}", b.query_id), a, b));
        let scenario =
            differs(&format!("{SCENARIOS}, scenario {id}"), &before.scenario, &after.scenario);
        if let Some(difference) =
            predictions.chain(scores).chain([scenario]).find_map(Result::transpose)
        {
            return difference.map(Some);
        }
    }
    match stored_scenarios.next() {
        Some(Ok(extra)) => {
            Ok(Some(format!("{SCENARIOS} has an extra scenario, {}", extra.scenario.scenario_id)))
        }
        Some(Err(error)) => unreadable(error),
        None => Ok(None),
    }
}

fn comparable(mut finished: Finished, scope: Scope) -> Finished {
    forget_circumstances(&mut finished.scenario.spent, scope);
    finished.scores.iter_mut().for_each(|score| scope.forget_later_metrics(&mut score.measures));
    if !scope.has_costs {
        finished.predictions.iter_mut().for_each(|line| line.model_usage.cost = None);
    }
    if !scope.same_version {
        for line in &mut finished.predictions {
            (line.fuel, line.error, line.log) = Default::default();
        }
        finished.scores.iter_mut().for_each(|score| score.why.clear());
        (finished.scenario.cutoffs, finished.scenario.excerpt) = Default::default();
    }
    finished
}

fn forget_circumstances(spent: &mut Spent, scope: Scope) {
    if !scope.has_costs {
        let ModelUsage { ingest, repeated, query, judge } = &mut spent.model_usage;
        *ingest += std::mem::take(repeated);
        [ingest, query, judge].into_iter().for_each(|usage| usage.cost = None);
    }
    if !scope.same_version {
        spent.fuel = Default::default();
    }
}

fn differs<T: Serialize + PartialEq>(
    place: &str,
    stored: &T,
    repeated: &T,
) -> Result<Option<String>> {
    Ok(first_difference(stored, repeated)?.map(|difference| {
        format!(
            "{place}: {} is {}, but running again gives {}",
            difference.path, difference.left, difference.right
        )
    }))
}
