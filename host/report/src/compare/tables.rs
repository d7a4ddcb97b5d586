//! A comparison in words and tables, which the terminal, Markdown and HTML then only lay out.

use std::collections::BTreeMap;

use longarc_benchmarks::{Benchmark, Better, ColumnKind, Cutoffs, Metric};
use longarc_scoring::{Difference, Unit};
use serde::Serialize;

use super::{Answer, Change, ChangedQuery, Compared, Comparison};
use crate::overview::{self, Bar};
use crate::wording::{self, compact, percent, thousands};

const INTERVAL: &str = "95% interval";
/// A run with a longer name does not head a column.
const HEADING_CHARACTERS: usize = 20;

#[derive(Serialize)]
pub struct Table {
    pub title: String,
    pub headings: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// How many columns, from the left, are not numbers.
    pub text_columns: usize,
    /// Rows that were left out.
    pub omitted: usize,
}

#[derive(Serialize)]
pub struct Cell {
    pub text: String,
    pub(crate) tone: &'static str,
    /// Pages draw it after the text. Zero is in the middle.
    bar: Option<Bar>,
}

impl Cell {
    pub(crate) fn toned(text: String, tone: &'static str) -> Self {
        Self { text, tone, bar: None }
    }
}

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self { text: text.into(), tone: "", bar: None }
    }
}

/// One run against the first.
#[derive(Serialize)]
pub struct Section {
    pub title: String,
    /// One sentence that names both runs.
    verdict: String,
    /// The answer to "did it help?", and then how many queries changed.
    pub conclusion: Vec<String>,
    tone: &'static str,
    pub differences: Vec<Table>,
    /// The id and the family of each query come first. A last cell without a heading has the
    /// reason for the first run's value.
    pub queries: Vec<Table>,
}

/// The only metrics that a suite does not declare are the accuracies of a panel's judges.
pub(super) fn lower_is_better(benchmark: Benchmark, key: &str) -> bool {
    benchmark.better(key) == Some(Better::Lower)
}

/// In percentage points.
pub(crate) fn points(fraction: f64) -> String {
    match format!("{:+.1}", 100.0 * fraction) {
        _ if fraction.abs() < 1e-12 => "0.0".to_owned(),
        signed => signed,
    }
}

pub(crate) fn points_range(Difference { interval, .. }: &Difference) -> String {
    format!("{} to {}{}", points(interval.low), points(interval.high), wording::mark(*interval))
}

/// The word for a difference, and its tone.
pub(super) fn reading(
    benchmark: Benchmark,
    key: &str,
    difference: &Difference,
) -> (&'static str, &'static str) {
    match (difference.difference < 0.0) == lower_is_better(benchmark, key) {
        _ if !difference.is_clear() => ("unclear", "muted"),
        true => ("better", "good"),
        false => ("worse", "bad"),
    }
}

impl Comparison {
    pub(super) fn heading(&self, key: &str) -> String {
        self.benchmark.metric(key).map_or_else(|| key.to_owned(), |metric| metric.heading)
    }

    /// Each run's figure, safety and cost.
    pub fn overview(&self) -> Table {
        let columns = self.benchmark.layout().columns.iter();
        let safety: Vec<_> = columns.filter(|it| it.kind == ColumnKind::Violation).collect();
        let has_tokens = self.runs.iter().any(|run| run.tokens_per_query > Some(0.0));
        let mut headings = vec!["run".to_owned()];
        headings
            .extend([&self.heading(&self.metric), INTERVAL].map(|it| it.replacen(' ', "\n", 1)));
        headings.extend(safety.iter().map(|column| column.heading.replace([' ', '-'], "\n")));
        headings.push("fuel per\nquery".to_owned());
        let tokens = ["tokens to\ningest", "tokens per\nquery"].map(String::from);
        headings.extend(tokens.into_iter().filter(|_| has_tokens));
        headings.extend(["peak\nmemory", "predict\np50, no\nmodels", "trust"].map(String::from));

        let row = |run: &Compared| {
            let or_dash = |text: Option<String>| Cell::from(text.unwrap_or_else(|| "-".to_owned()));
            let mut cells = vec![
                Cell::from(&run.name),
                or_dash(run.summary.metrics.get(&self.metric).copied().map(percent)),
                or_dash(run.intervals.metrics.get(&self.metric).copied().map(wording::range)),
            ];
            cells.extend(safety.iter().map(|column| {
                let count = run.summary.totals.get(column.key).map_or(0, |total| total.sum as u64);
                Cell {
                    tone: if count > 0 { "badge alarm" } else { "muted" },
                    ..thousands(count).into()
                }
            }));
            cells.push(or_dash(run.fuel_per_query.map(compact)));
            let tokens =
                [run.ingest_tokens.map(|tokens| tokens as f64), run.query_tokens_per_query];
            let tokens = tokens.map(|tokens| tokens.map_or("unknown".to_owned(), compact).into());
            cells.extend(tokens.into_iter().filter(|_| has_tokens));
            cells.push(or_dash(run.peak_memory_bytes.map(wording::memory)));
            let predict = run.latency_ms.and_then(|latency| latency.predict);
            cells.push(or_dash(predict.map(|times| format!("{} ms", times.p50))));
            cells.push(run.trust.to_owned().into());
            cells
        };
        let rows = self.runs.iter().map(row).collect();
        Table { title: "Runs".to_owned(), headings, rows, text_columns: 1, omitted: 0 }
    }

    /// Lists at most `most_queries` of each kind.
    pub fn sections(&self, most_queries: usize) -> Vec<Section> {
        let changes = self.runs.iter().filter_map(|run| Some((run, run.against_first.as_ref()?)));
        changes.map(|(run, change)| self.section(run, change, most_queries)).collect()
    }

    fn section(&self, run: &Compared, change: &Change, most_queries: usize) -> Section {
        let first = &self.runs[0];
        let columns = self.benchmark.layout().columns.iter().map(Metric::from);
        let mut metrics: Vec<_> =
            columns.chain(self.benchmark.further_metrics(&Cutoffs::default())).collect();
        let is_listed = metrics.iter().any(|metric| metric.key == self.metric);
        metrics.extend(self.benchmark.metric(&self.metric).filter(|_| !is_listed));
        let overall = metrics.iter().filter_map(|Metric { key, heading, .. }| {
            let values = [first, run].map(|run| &run.summary.metrics);
            Some((heading.clone(), key.as_str(), values, change.differences.get(key)?))
        });
        let by_family = change.families.iter().filter_map(|(name, difference)| {
            let [before, after] = [first, run].map(|run| run.summary.families.get(name));
            Some((
                name.clone(),
                self.metric.as_str(),
                [&before?.metrics, &after?.metrics],
                difference,
            ))
        });
        let family_heading = self.benchmark.layout().family_heading;
        let own_heading =
            self.benchmark.layout().all_columns().find(|column| column.key == self.metric);
        let own_heading =
            own_heading.map_or(self.metric.as_str(), |it| it.heading).replace('\n', " ");
        let whole_names = [first, run].map(|run| run.name.as_str());
        let names = Some(whole_names)
            .filter(|names| names.iter().all(|name| name.chars().count() <= HEADING_CHARACTERS))
            .unwrap_or(["before", "after"]);

        let lists = change.lists().into_iter().filter(|(_, queries)| !queries.is_empty());
        let main = change.differences.get(&self.metric);
        Section {
            title: format!("{} against {}", run.name, first.name),
            verdict: self.verdict(whole_names, main),
            conclusion: self.conclusion(change),
            tone: match main
                .map_or("", |difference| reading(self.benchmark, &self.metric, difference).1)
            {
                tone if tone != "bad" && !change.new_violations.is_empty() => "warn",
                tone => tone,
            },
            differences: vec![
                differences(
                    self.benchmark,
                    "Whole run".to_owned(),
                    "figure",
                    names,
                    overall.collect(),
                ),
                differences(
                    self.benchmark,
                    format!("By {family_heading}: {own_heading}"),
                    family_heading,
                    names,
                    by_family.collect(),
                ),
            ],
            queries: lists.map(|(kind, it)| queries(kind, it, whole_names, most_queries)).collect(),
        }
    }

    fn verdict(&self, [first, name]: [&str; 2], difference: Option<&Difference>) -> String {
        let metric = self.heading(&self.metric);
        let Some(difference) = difference else {
            return format!("{name} and {first} have no {metric} on the same queries.");
        };
        let relation = match reading(self.benchmark, &self.metric, difference).0 {
            "unclear" => "cannot be told from".to_owned(),
            word => format!("is {word} than"),
        };
        let (change, range) = (points(difference.difference), points_range(difference));
        format!("{name} {relation} {first}: {change} points of {metric} ({INTERVAL} {range}).")
    }

    fn conclusion(&self, change: &Change) -> Vec<String> {
        let [fixed, broken, unsafe_now] =
            [&change.fixed, &change.broken, &change.new_violations].map(|it| it.len() as u64);
        let mut counts = format!("{} fixed, {} broken", wording::queries(fixed), thousands(broken));
        if unsafe_now > 0 {
            counts += &format!(", {} with a new safety violation", thousands(unsafe_now));
        }
        counts.push('.');
        let Some(difference) = change.differences.get(&self.metric) else { return vec![counts] };
        let verdict = match reading(self.benchmark, &self.metric, difference).0 {
            "better" => "Better",
            "worse" => "Worse",
            _ => "No clear difference",
        };
        let summary = format!(
            "{verdict}: {} points of {} ({INTERVAL} {}).",
            points(difference.difference),
            self.heading(&self.metric),
            points_range(difference),
        );
        vec![summary, counts]
    }

    /// How to read the differences.
    pub fn method(&self) -> String {
        let changes = self.runs.iter().filter_map(|run| run.against_first.as_ref());
        let mut all = changes.flat_map(|it| it.differences.values().chain(it.families.values()));
        let method = "Changes are paired by query, in percentage points, and unclear if the \
                      interval includes zero.\nAbout one in twenty rows without a real change \
                      will still look clear.";
        if all.any(|difference| difference.interval.unit == Unit::Query) {
            return format!("{method}\n{}", overview::one_scenario_note());
        }
        method.to_owned()
    }
}

/// A row's name, its metric, where to find that before and after, and the difference.
type Line<'a> = (String, &'a str, [&'a BTreeMap<String, f64>; 2], &'a Difference);

fn differences(
    benchmark: Benchmark,
    title: String,
    heading: &str,
    names: [&str; 2],
    lines: Vec<Line>,
) -> Table {
    let ends = lines.iter().flat_map(|(.., it)| [it.interval.low.abs(), it.interval.high.abs()]);
    let reach = ends.fold(f64::EPSILON, f64::max);
    let place = |fraction: f64| 0.5 + fraction / reach / 2.0;
    let row = |(name, key, metrics, difference): Line| {
        let [before, after] =
            metrics.map(|it| it.get(key).map_or("-".to_owned(), |&it| percent(it)));
        let (word, tone) = reading(benchmark, key, difference);
        let Difference { difference: value, interval } = *difference;
        let bar = Some(Bar::new(place(value), place(interval.low), place(interval.high)));
        let change = Cell { text: points(value), tone, bar };
        let range = Cell { tone: "muted", ..points_range(difference).into() };
        vec![name.into(), before.into(), after.into(), change, range, Cell { tone, ..word.into() }]
    };
    let headings =
        [heading, names[0], names[1], "change", INTERVAL, "verdict"].map(str::to_owned).into();
    Table {
        title,
        headings,
        rows: lines.into_iter().map(row).collect(),
        text_columns: 1,
        omitted: 0,
    }
}

fn queries(kind: &str, queries: &[ChangedQuery], names: [&str; 2], most: usize) -> Table {
    let answer = |Answer { prediction, score, violations, .. }: &Answer| {
        let partial = score.filter(|score| 0.0 < *score && *score < 1.0);
        let remarks = (partial.map(|score| format!("score {score:.2}")).into_iter())
            .chain(violations.iter().map(|it| format!("{} violation", it.replace('_', " "))));
        let text = remarks.fold(prediction.clone(), |text, remark| format!("{text} [{remark}]"));
        Cell { tone: if violations.is_empty() { "" } else { "bad" }, ..text.into() }
    };
    let row = |query: &ChangedQuery| {
        let texts = [&query.query_id, &query.family, &query.question, &query.gold].map(Cell::from);
        let answers = [&query.before, &query.after].map(answer);
        let reasons = [&query.after.why, &query.before.why].map(Cell::from);
        texts.into_iter().chain(answers).chain(reasons).collect()
    };
    let title = match kind {
        "fixed" => "Fixed",
        "broken" => "Broken",
        _ => "New violations",
    };
    Table {
        title: format!("{title} ({})", thousands(queries.len() as u64)),
        headings: ["query", "family", "question", "gold", names[0], names[1], "why"]
            .map(str::to_owned)
            .into(),
        rows: queries.iter().take(most).map(row).collect(),
        text_columns: 7,
        omitted: queries.len().saturating_sub(most),
    }
}
