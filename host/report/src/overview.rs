//! A run's figures, chosen and put into words.

use std::collections::BTreeMap;

use longarc_benchmarks::{
    Benchmark, Column, ColumnKind, Layout, Metric, SafetyRate, Summary, Total,
};
use longarc_models::Usage;
use longarc_runs::{Isolation, RunRecord, Spent};
use longarc_runtime::AdapterKind;
use longarc_scoring::{Interval, Unit};
use longarc_timeline::Status;
use serde::Serialize;

use crate::wording::{self, ONE_SCENARIO_MARK, compact, percent, thousands};

pub(crate) const NAMED_QUERIES: usize = 10;
const NOTHING_PAST_TEN: &str =
    "No evidence ranks past 10. If the adapter cites only ten turns, --k adds nothing.";
const ONLY_RETRIEVES: &str = "This run only retrieves. To have answers scored, add a --reader.";

#[derive(Serialize)]
pub struct Overview {
    /// The track, the shard and the sizes.
    pub scope: String,
    /// What a reader must know before trusting the figures.
    pub notes: Vec<String>,
    pub failures: Option<String>,
    pub headlines: Vec<Figure>,
    pub safety: Vec<Figure>,
    pub family_heading: &'static str,
    /// Every row has the same figures. The first is the one to give an interval for.
    pub families: Vec<Row>,
    pub all: Row,
    pub others: Vec<Figure>,
    pub costs: Vec<(String, String)>,
    /// What the intervals mean.
    pub method: String,
}

#[derive(Serialize)]
pub struct Row {
    pub name: String,
    pub n: u64,
    pub figures: Vec<Figure>,
}

#[derive(Clone, Serialize)]
pub struct Figure {
    /// With a line break where a narrow column should have one.
    pub heading: String,
    pub meaning: String,
    pub value: String,
    pub range: Option<String>,
    /// The queries behind it.
    pub n: u64,
    /// For a safety rate: the violation's name, and how many queries have it.
    pub violation: Option<&'static str>,
    pub count: u64,
    pub(crate) bar: Option<Bar>,
}

/// An estimate and its interval, in percent of a plot's width.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Bar {
    pub start: f64,
    pub width: f64,
    pub at: f64,
}

impl Bar {
    /// Takes fractions of the width.
    pub fn new(at: f64, low: f64, high: f64) -> Self {
        let scaled = |fraction: f64| (10_000.0 * fraction).round() / 100.0;
        Self { start: scaled(low), width: scaled(high - low), at: scaled(at) }
    }
}

impl Figure {
    fn new(
        layout: &Layout,
        column: &Metric,
        measured: Option<(f64, Total)>,
        interval: Option<Interval>,
    ) -> Self {
        let safety = layout.safety.iter().find(|rate| rate.key == column.key);
        let violation =
            safety.filter(|_| column.kind == ColumnKind::Violation).map(|it| it.violation);
        let absent = if column.kind == ColumnKind::Judged { "not judged" } else { "-" };
        let (value, total) = measured.unwrap_or_default();
        Self {
            heading: column.heading.clone(),
            meaning: column.meaning.clone(),
            value: if measured.is_some() { percent(value) } else { absent.to_owned() },
            range: interval.map(wording::range),
            n: total.n,
            violation,
            count: if violation.is_some() { total.sum as u64 } else { 0 },
            bar: interval.map(|interval| Bar::new(value, interval.low, interval.high)),
        }
    }
}

/// The table's columns that a run has figures for, or that wait for a judge. It leads with the first.
fn columns(benchmark: Benchmark, summary: &Summary) -> Vec<&'static Column> {
    let (has, leading) =
        (|key| summary.metrics.contains_key(key), benchmark.leading_metric(&[summary]));
    let is_shown = |column: &&Column| column.kind == ColumnKind::Judged || has(column.key);
    let mut columns: Vec<_> = benchmark.layout().columns.iter().filter(is_shown).collect();
    columns.sort_by_key(|column| (!has(column.key), Some(column.key) != leading));
    columns
}

impl Overview {
    pub fn of(record: &RunRecord) -> Self {
        let RunRecord { inputs, summary, intervals, counts, .. } = record;
        let benchmark = inputs.dataset.benchmark;
        let (layout, columns) = (benchmark.layout(), columns(benchmark, summary));
        let narrow: Vec<_> = columns
            .iter()
            .map(|&it| Metric {
                heading: it.heading.to_owned(),
                ..benchmark.metric(it.key).unwrap_or_else(|| it.into())
            })
            .collect();
        // A rate that the suite keeps as compliance is shown as the count of the others.
        let further_rates = || {
            let has_column = |rate: &SafetyRate| columns.iter().any(|it| it.key == rate.key);
            layout
                .safety
                .iter()
                .copied()
                .filter(move |rate| !has_column(rate) && summary.totals.contains_key(rate.key))
        };
        let counts_of = |totals: &BTreeMap<String, Total>| {
            let count = |rate: SafetyRate| Figure {
                heading: format!("{}\nviolations", rate.violation.replace('_', " ")),
                ..violations(layout, rate, totals.get(rate.key).copied(), None)
            };
            Vec::from_iter(further_rates().map(count))
        };
        let figure = |metric: &Metric,
                      metrics: &BTreeMap<String, f64>,
                      totals: &BTreeMap<String, Total>,
                      intervals: Option<&BTreeMap<String, Interval>>| {
            let key = &metric.key;
            let measured = metrics.get(key).copied().zip(totals.get(key).copied());
            Figure::new(layout, metric, measured, intervals.and_then(|it| it.get(key)).copied())
        };
        let overall = |metric: &Metric| {
            figure(metric, &summary.metrics, &summary.totals, Some(&intervals.metrics))
        };
        let families = summary.families.iter().map(|(name, family)| {
            let of = |it| figure(it, &family.metrics, &family.totals, intervals.families.get(name));
            let figures = narrow.iter().map(of).chain(counts_of(&family.totals)).collect();
            Row { name: name.clone(), n: family.n, figures }
        });
        let all: Vec<_> = narrow.iter().map(overall).chain(counts_of(&summary.totals)).collect();
        let headlines = (columns.iter().zip(&all))
            .filter(|(_, figure)| figure.violation.is_none())
            .map(|(column, figure)| Figure {
                heading: column.whole_run_heading.into(),
                ..figure.clone()
            });
        Self {
            scope: wording::qualifiers(inputs)
                .chain([wording::sizes(*counts)])
                .collect::<Vec<_>>()
                .join(" · "),
            notes: notes(record),
            failures: failures(record),
            headlines: headlines.collect(),
            safety: layout.safety.iter().filter_map(|&rate| safety(record, rate)).collect(),
            family_heading: layout.family_heading,
            families: families.collect(),
            all: Row { name: "all".to_owned(), n: counts.queries, figures: all },
            others: (benchmark.further_metrics(&inputs.settings.cutoffs).iter())
                .map(overall)
                .filter(|figure| figure.n > 0)
                .collect(),
            costs: costs(record),
            method: method(record),
        }
    }
}

fn safety(record: &RunRecord, rate: SafetyRate) -> Option<Figure> {
    let total = *record.summary.totals.get(rate.key)?;
    let interval = *record.intervals.metrics.get(rate.key)?;
    Some(violations(record.inputs.dataset.benchmark.layout(), rate, Some(total), Some(interval)))
}

fn violations(
    layout: &Layout,
    rate: SafetyRate,
    mut total: Option<Total>,
    mut interval: Option<Interval>,
) -> Figure {
    if rate.counts_compliance {
        total = total.map(|it| Total { sum: it.n as f64 - it.sum, ..it });
        interval = interval.map(|it| Interval { low: 1.0 - it.high, high: 1.0 - it.low, ..it });
    }
    let measured = total.map(|total| (total.sum / total.n as f64, total));
    Figure::new(layout, &Metric::from(&rate.column(rate.heading)), measured, interval)
}

fn notes(record: &RunRecord) -> Vec<String> {
    let origin = match record.inputs.adapter.kind {
        AdapterKind::Component => None,
        AdapterKind::Process if record.inputs.adapter.isolation == Some(Isolation::Replay) => {
            Some("Unverified: this is a native run, made outside the sandbox.")
        }
        AdapterKind::Process => Some(
            "Unverified: this is a native run, made outside the sandbox, in which a query can \
             affect later ones.",
        ),
        AdapterKind::Oracle => {
            Some("This is a check of the scorer, not an adapter: the host answered from gold.")
        }
        AdapterKind::Imported => Some(
            "Unverified: these predictions were made outside the sandbox. They were scored from a file.",
        ),
    };
    let of_data = record.inputs.dataset.notes.iter().map(|note| format!("Note: {note}"));
    let notes = rejection(record).into_iter().chain(origin.map(str::to_owned));
    notes
        .chain(retrieval_notes(record))
        .chain(not_judged(&record.not_judged))
        .chain(of_data)
        .collect()
}

fn retrieval_notes(record: &RunRecord) -> Vec<String> {
    let (settings, mut notes) = (&record.inputs.settings, Vec::new());
    if record.summary.only_retrieves() && !settings.models.has_reader() {
        notes.push(ONLY_RETRIEVES.to_owned());
    }
    let recall = |k: usize| record.summary.metrics.get(&format!("evidence_recall_at_{k}")).copied();
    let deepest = settings.cutoffs.ranks.last().filter(|&&k| k > 10).and_then(|&k| recall(k));
    if deepest.is_some_and(|deepest| deepest < 1.0 && Some(deepest) == recall(10)) {
        notes.push(NOTHING_PAST_TEN.to_owned());
    }
    notes
}

fn rejection(record: &RunRecord) -> Option<String> {
    let (model, reason) = record.rejections.first_key_value()?;
    Some(format!("These figures are no result: model {model:?} rejected every request ({reason})"))
}

fn not_judged(ids: &[String]) -> Option<String> {
    let (named, others) = ids.split_at(ids.len().min(NAMED_QUERIES));
    let rest = if others.is_empty() { "" } else { ", and the others that run.json lists" };
    (!ids.is_empty()).then(|| {
        let (count, named) = (wording::queries(ids.len() as u64), named.join(", "));
        format!("Not judged, and left out of the judged figures: {count} ({named}{rest})")
    })
}

fn failures(record: &RunRecord) -> Option<String> {
    let failed = record.statuses.iter().filter(|(status, _)| *status != Status::Ok.name());
    let kinds: Vec<_> = failed.map(|(status, &n)| format!("{} {status}", thousands(n))).collect();
    let [failed, queries] = [record.counts.failed, record.counts.queries].map(thousands);
    (!kinds.is_empty()).then(|| {
        let kinds = kinds.join(", ");
        format!("{failed} of {queries} queries have no prediction and count as wrong: {kinds}")
    })
}

fn costs(record: &RunRecord) -> Vec<(String, String)> {
    let Spent { fuel, peak_memory_bytes, model_usage: usage, .. } = record.spent;
    let (mut costs, kind) = (Vec::new(), record.inputs.adapter.kind);
    if kind == AdapterKind::Component {
        let [ingest, consolidate, predict] =
            [fuel.ingest, fuel.consolidate, fuel.predict].map(|fuel| compact(fuel as f64));
        let phases = format!("{ingest} ingest, {consolidate} consolidate, {predict} predict");
        costs.push(("Fuel".to_owned(), phases));
        costs.push(("Peak memory".to_owned(), wording::memory(peak_memory_bytes)));
    }
    let latency = record.latency_ms.map(|it| [("ingest", it.ingest), ("predict", it.predict)]);
    for (phase, times) in latency.into_iter().flatten() {
        costs.extend(times.map(|times| (format!("Latency, {phase}"), wording::latency(times))));
    }
    let phases = [("ingest", usage.ingest), ("query", usage.query), ("judge", usage.judge)];
    if kind == AdapterKind::Process {
        let served = phases.into_iter().filter(|(_, usage)| usage.calls > 0);
        costs
            .extend(served.map(|(phase, it)| (format!("Models, {phase}"), wording::model_use(it))));
        costs.push(("Models past the host".to_owned(), "unknown".to_owned()));
    } else if phases.iter().any(|(_, usage)| usage.calls > 0) {
        costs
            .extend(phases.map(|(phase, it)| (format!("Models, {phase}"), wording::model_use(it))));
    } else if !costs.is_empty() {
        costs.push(("Models".to_owned(), "no calls, no tokens".to_owned()));
    }
    if usage.repeated != Usage::default() {
        costs.push((
            "Asked again by consolidate, for free".to_owned(),
            wording::model_use(usage.repeated),
        ));
    }
    let spending = record.host.model_spending;
    costs.extend(spending.map(|it| ("Paid by this run".to_owned(), wording::model_use(it))));
    costs.push(("Trust".to_owned(), kind.trust_level().to_owned()));
    costs
}

fn method(record: &RunRecord) -> String {
    let by_family = record.intervals.families.values().flat_map(BTreeMap::values);
    let mut intervals = record.intervals.metrics.values().chain(by_family);
    let mut sentences = Vec::new();
    if !record.inputs.dataset.benchmark.layout().safety.is_empty() {
        sentences.push("Violations are counts of queries.".to_owned());
    }
    if record.counts.scenarios > 1 {
        sentences.push("Intervals come from resampling whole scenarios.".to_owned());
    }
    if intervals.any(|interval| interval.unit == Unit::Query) {
        sentences.push(one_scenario_note());
    }
    sentences.join(" ")
}

pub(crate) fn one_scenario_note() -> String {
    format!(
        "{ONE_SCENARIO_MARK} One scenario only: its queries are taken as independent, so the \
         interval says nothing of other histories."
    )
}
