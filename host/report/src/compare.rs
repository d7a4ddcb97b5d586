//! Runs side by side, each against the first, on the queries that all of them asked.

pub(crate) mod conditions;
pub(crate) mod csv;
mod gate;
mod html;
pub(crate) mod markdown;
pub(crate) mod tables;

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use longarc_benchmarks::{Benchmark, Layout, Score, Summary, Tally, Track};
use longarc_runs::Latency;
use longarc_runs::RunFolder;
use longarc_runtime::AdapterKind;
use longarc_scoring::{Difference, Intervals, Method, Sample, paired_difference};
use serde::Serialize;

use crate::detail::{self, Basis, Bounds, QueryMetric, reasons};
use crate::wording;
pub use tables::{Cell, Section, Table};

const FORMAT: u32 = 1;

#[derive(Serialize)]
pub struct Comparison {
    format: u32,
    benchmark: Benchmark,
    dataset: String,
    /// The benchmark, or what the user's own data is called.
    #[serde(skip)]
    subject: String,
    track: Track,
    /// Decides which queries were fixed or broken, and is shown by family.
    metric: String,
    /// How many queries all the runs asked. Every figure but the costs is over these.
    queries: u64,
    method: Method,
    /// What differs between the runs besides the adapter.
    notes: Vec<String>,
    runs: Vec<Compared>,
}

#[derive(Serialize)]
struct Compared {
    name: String,
    path: PathBuf,
    digest: String,
    #[serde(flatten)]
    summary: Summary,
    intervals: Intervals,
    /// None unless a component ran.
    fuel_per_query: Option<f64>,
    /// Those of ingest and of the queries together. None where they are not known.
    tokens_per_query: Option<f64>,
    query_tokens_per_query: Option<f64>,
    ingest_tokens: Option<u64>,
    peak_memory_bytes: Option<u64>,
    latency_ms: Option<Latency>,
    trust: &'static str,
    against_first: Option<Change>,
    #[serde(skip)]
    is_no_result: bool,
}

#[derive(Serialize)]
struct Change {
    differences: BTreeMap<String, Difference>,
    /// In the comparison's metric.
    families: BTreeMap<String, Difference>,
    /// The queries whose score rose, and fell, the largest change first.
    fixed: Vec<ChangedQuery>,
    broken: Vec<ChangedQuery>,
    /// Those that break a safety rule which they kept before, even if they were wrong already.
    new_violations: Vec<ChangedQuery>,
}

#[derive(Serialize)]
struct ChangedQuery {
    query_id: String,
    family: String,
    question: String,
    gold: String,
    before: Answer,
    after: Answer,
}

#[derive(Clone, Serialize)]
struct Answer {
    prediction: String,
    score: Option<f64>,
    violations: Vec<String>,
    why: String,
}

/// One query of one run.
struct Asked {
    score: Score,
    prediction: String,
    reasons: BTreeMap<Basis, String>,
}

/// `metric` defaults to the one that the runs lead with.
pub fn compare(runs: &[RunFolder], metric: Option<&str>) -> Result<Comparison> {
    ensure!(runs.len() > 1, "there is nothing to compare with; give two runs or more");
    let names = conditions::names(runs);
    let mut notes = conditions::check(runs, &names)?;
    let asked = shared_queries(runs)?;
    let queries = asked[0].len() as u64;
    notes.extend(conditions::selection_note(runs, &names, queries));

    let inputs = &runs[0].record.inputs;
    let layout = inputs.dataset.benchmark.layout();
    let mut compared: Vec<_> = (runs.iter().zip(names).zip(&asked))
        .map(|((run, name), asked)| Compared::new(run, name, asked, layout))
        .collect();
    let metric = choose_metric(metric, inputs.dataset.benchmark, &compared)?;
    for (run, after) in compared.iter_mut().zip(&asked).skip(1) {
        run.against_first =
            Some(Change::new(&asked[0], after, &run.summary, inputs.dataset.benchmark, &metric));
    }
    Ok(Comparison {
        format: FORMAT,
        benchmark: inputs.dataset.benchmark,
        dataset: inputs.dataset.name.clone(),
        subject: crate::dataset_name(inputs),
        track: inputs.settings.track,
        metric,
        queries,
        method: Method::paired(),
        notes,
        runs: compared,
    })
}

/// For each run, the queries that all have. Folders keep dataset order, so equal places pair up.
fn shared_queries(runs: &[RunFolder]) -> Result<Vec<Vec<Asked>>> {
    let mut all = Vec::new();
    for run in runs {
        let mut asked = Vec::new();
        for finished in run.scenarios()? {
            let finished = finished?;
            asked.extend(finished.scores.into_iter().zip(&finished.predictions).map(
                |(score, line)| Asked {
                    prediction: Bounds::REPORT.start(&detail::predicted(line)),
                    reasons: reasons::by_basis(&score, &line.prediction, true, Bounds::REPORT),
                    score,
                },
            ));
        }
        all.push(asked);
    }
    let ids = |asked: &Vec<Asked>| asked.iter().map(|it| it.score.query_id.clone()).collect();
    let shared = all.iter().map(ids).reduce(|a: HashSet<_>, b| &a & &b).unwrap_or_default();
    ensure!(
        !shared.is_empty(),
        "no query was asked in all of these runs; give them the same selection, and `merge` shards first"
    );
    all.iter_mut().for_each(|asked| asked.retain(|it| shared.contains(&it.score.query_id)));
    let order = |run: usize| all[run].iter().map(|asked| &asked.score.query_id);
    for (index, run) in runs.iter().enumerate() {
        let (first, path) = (runs[0].path.display(), run.path.display());
        ensure!(
            order(index).eq(order(0)),
            "{first} and {path} list their queries in different orders; restore the files, or run again"
        );
    }
    Ok(all)
}

fn choose_metric(chosen: Option<&str>, benchmark: Benchmark, runs: &[Compared]) -> Result<String> {
    let all_have = |key: &str| runs.iter().all(|run| run.summary.metrics.contains_key(key));
    let Some(chosen) = chosen else {
        let summaries: Vec<_> = runs.iter().map(|run| &run.summary).collect();
        return benchmark.leading_metric(&summaries).map(str::to_owned).context(
            "these runs have no figure in common; `judge` each, and compare the folders that it adds",
        );
    };
    let shared = runs[0].summary.metrics.keys().map(String::as_str).filter(|key| all_have(key));
    ensure!(
        all_have(chosen),
        "not all of these runs have the metric {chosen:?}; they have {}",
        shared.collect::<Vec<_>>().join(", ")
    );
    Ok(chosen.to_owned())
}

impl Compared {
    fn new(run: &RunFolder, name: String, asked: &[Asked], layout: &Layout) -> Self {
        let summary = asked.iter().map(|asked| &asked.score).collect::<Tally>().summary();
        let mut sample = Sample::default();
        for scenario in asked.chunk_by(|a, b| a.score.scenario_id == b.score.scenario_id) {
            sample.add_scenario(&scenario.iter().map(|it| it.score.clone()).collect::<Vec<_>>());
        }
        let (spent, kind) = (run.record.spent, run.record.inputs.adapter.kind);
        let per_query = |total: u64| total as f64 / run.record.counts.queries as f64;
        let [ingest, query] =
            [spent.model_usage.ingest, spent.model_usage.query].map(|it| it.tokens());
        let tokens = run.record.system_usage().map(|usage| usage.tokens());
        let is_component = kind == AdapterKind::Component;
        Self {
            name,
            path: run.path.to_string_lossy().into_owned().into(),
            digest: run.record.digest.clone(),
            intervals: sample.intervals(&summary, layout.columns),
            summary,
            fuel_per_query: is_component.then(|| per_query(spent.fuel.total())),
            tokens_per_query: tokens.map(per_query),
            query_tokens_per_query: tokens.map(|_| per_query(query)),
            ingest_tokens: tokens.and(Some(ingest)),
            latency_ms: run.record.latency_ms,
            trust: kind.trust_level(),
            peak_memory_bytes: is_component.then_some(spent.peak_memory_bytes),
            against_first: None,
            is_no_result: !run.record.rejections.is_empty(),
        }
    }
}

impl Change {
    fn new(
        before: &[Asked],
        after: &[Asked],
        summary: &Summary,
        benchmark: Benchmark,
        metric: &str,
    ) -> Self {
        let pairs: Vec<_> = before.iter().zip(after).map(|(a, b)| [&a.score, &b.score]).collect();
        let overall = |key: &String| Some((key.clone(), paired_difference(key, &pairs)?));
        let of_family = |family: &String| {
            let members: Vec<_> =
                pairs.iter().filter(|it| it[0].family == *family).copied().collect();
            Some((family.clone(), paired_difference(metric, &members)?))
        };

        let basis = benchmark.metric(metric).map(|it| QueryMetric::from(it).basis);
        let direction = if tables::lower_is_better(benchmark, metric) { -1.0 } else { 1.0 };
        let value = |asked: &Asked| asked.score.measures.get(metric).copied();
        let gain = |a, b| value(a).zip(value(b)).map_or(0.0, |(a, b)| direction * (b - a));
        let mut gains: Vec<_> = before.iter().zip(after).map(|(a, b)| (gain(a, b), a, b)).collect();
        gains.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
        let answer = |asked: &Asked| Answer {
            prediction: asked.prediction.clone(),
            score: value(asked),
            violations: asked.score.violations.clone(),
            why: Bounds::REPORT
                .start(basis.and_then(|it| asked.reasons.get(&it)).unwrap_or(&asked.score.why)),
        };
        let those = |is_wanted: fn(f64, &Score, &Score) -> bool| {
            let wanted = gains.iter().filter(|(gain, a, b)| is_wanted(*gain, &a.score, &b.score));
            let changed = wanted.map(|&(_, a, b)| ChangedQuery {
                query_id: a.score.query_id.clone(),
                family: a.score.family.clone(),
                question: Bounds::REPORT.start(&a.score.question),
                gold: Bounds::REPORT.start(&detail::gold(&a.score.gold)),
                before: answer(a),
                after: answer(b),
            });
            changed.collect()
        };
        Self {
            differences: summary.metrics.keys().filter_map(overall).collect(),
            families: summary.families.keys().filter_map(of_family).collect(),
            fixed: those(|gain, _, _| gain > 0.0),
            broken: those(|gain, _, _| gain < 0.0),
            new_violations: those(|_, a, b| {
                b.violations.iter().any(|it| !a.violations.contains(it))
            }),
        }
    }

    fn lists(&self) -> [(&'static str, &[ChangedQuery]); 3] {
        [("new_violation", &self.new_violations), ("broken", &self.broken), ("fixed", &self.fixed)]
    }
}

impl Comparison {
    /// Such as `LongArc dev, structured track, 480 queries`.
    pub fn scope(&self) -> String {
        let has_tracks = self.benchmark.info().has_tracks;
        let track = has_tracks.then(|| format!(", {} track", self.track.name()));
        let file = Vec::from_iter((self.dataset != self.subject).then(|| self.dataset.clone()));
        let data = crate::with_details(&self.subject, &file);
        format!("{data}{}, {}", track.unwrap_or_default(), wording::queries(self.queries))
    }

    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}
