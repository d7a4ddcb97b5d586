//! The table in words, and as Markdown, CSV and a page.

use anyhow::Result;
use serde::Serialize;

use super::{CellResult, ResultsTable, TableColumn};
use crate::compare::csv::{inert, to_csv};
use crate::compare::markdown::{self, escaped};
use crate::page::{Page, SHARED_SCRIPTS};
use crate::plot::{Measured, Plot};
use crate::wording::{self, amount};
use crate::{Cell, Table, overview};

pub(super) const BEST_MARK: &str = "*";
pub(super) const TIED_MARK: &str = "~";
const COST: &str = "cost per 1,000 queries";

impl CellResult {
    /// In percent, with its interval.
    pub(super) fn figure(&self) -> (String, String) {
        (wording::percent(self.value).replace('%', ""), wording::range(self.interval))
    }

    fn cell(&self) -> Cell {
        let (mark, tone) = match (self.is_best, self.is_tied_with_best) {
            (true, _) => (BEST_MARK, "best"),
            (_, true) => (TIED_MARK, "tied"),
            _ => ("", ""),
        };
        let (value, range) = self.figure();
        Cell::toned(format!("{mark}{value} ({range})"), tone)
    }
}

impl ResultsTable {
    fn results_of(&self, system: usize) -> impl Iterator<Item = (&TableColumn, &CellResult)> {
        self.columns
            .iter()
            .filter_map(move |column| Some((column, column.results[system].as_ref()?)))
    }

    /// The first column of each dataset. The others are of the same runs.
    fn datasets(&self) -> impl Iterator<Item = &TableColumn> {
        self.columns.chunk_by(|a, b| a.dataset == b.dataset).map(|same| &same[0])
    }

    /// Every level that the system's runs have.
    pub(super) fn trust(&self, system: usize) -> String {
        let levels =
            std::collections::BTreeSet::from_iter(self.results_of(system).map(|it| it.1.trust));
        Vec::from_iter(levels).join(", ")
    }

    pub fn scores(&self) -> Table {
        let headings =
            self.columns.iter().map(|it| format!("{}\n{}", it.dataset, it.metric_heading));
        let row = |(at, system): (usize, &String)| {
            let cells = self
                .columns
                .iter()
                .map(|it| it.results[at].as_ref().map_or("-".into(), CellResult::cell));
            [system.into()].into_iter().chain(cells).chain([self.trust(at).into()]).collect()
        };
        Table {
            title: "Scores".into(),
            headings: ["system".into()]
                .into_iter()
                .chain(headings)
                .chain(["trust".into()])
                .collect(),
            rows: self.systems.iter().enumerate().map(row).collect(),
            text_columns: 1,
            omitted: 0,
        }
    }

    pub fn costs(&self) -> Table {
        let shown = |value: Option<f64>| Cell::from(value.map_or("unknown".into(), amount));
        let mut rows = Vec::new();
        for (at, system) in self.systems.iter().enumerate() {
            for (column, result) in
                self.datasets().filter_map(|it| Some((it, it.results[at].as_ref()?)))
            {
                let costs =
                    [result.tokens_per_query, result.cost_per_1000_queries, result.predict_p50_ms];
                let names = [system, &column.dataset].map(Cell::from);
                rows.push(names.into_iter().chain(costs.map(shown)).collect());
            }
        }
        let headings = [
            "system",
            "dataset",
            "tokens\nper query",
            "cost per\n1,000 queries",
            "predict\np50, ms",
        ];
        Table {
            title: "Costs".into(),
            headings: headings.map(String::from).into(),
            rows,
            text_columns: 2,
            omitted: 0,
        }
    }

    pub fn tables(&self) -> Vec<Table> {
        [Some(self.scores()), self.lengths(), Some(self.costs())].into_iter().flatten().collect()
    }

    /// How to read the figures, but for the marks, which differ by format.
    pub(super) fn method(&self) -> Vec<String> {
        let results = || self.columns.iter().flat_map(|column| &column.results).flatten();
        let mut sentences = vec![
            "Figures are in percent, with 95% intervals.".to_owned(),
            "Tokens and cost include ingest and the reader, and latency leaves out models."
                .to_owned(),
        ];
        if let Some(most @ 2..) = results().map(|it| it.repeats.len()).max() {
            sentences.push(format!("A figure is the mean of up to {most} repeats."));
        }
        if results().any(|it| !it.is_sealed) {
            sentences.push(
                "Only sealed results were made in the sandbox. The others are unverified.".into(),
            );
        }
        if results().any(|it| !wording::mark(it.interval).is_empty()) {
            sentences.push(overview::one_scenario_note());
        }
        sentences
    }

    pub fn legend(&self) -> Vec<String> {
        let marks = format!(
            "{BEST_MARK} marks the best, and {TIED_MARK} those that a paired test cannot tell from it."
        );
        [vec![marks], self.method()].concat()
    }

    pub fn to_markdown(&self) -> String {
        let warnings =
            self.warnings.iter().map(|warning| format!("> Warning: {}", escaped(warning)));
        let tables = self.tables().into_iter().map(|table| markdown::table(&table));
        let blocks = tables.chain([escaped(&self.legend().join(" "))]).chain(warnings);
        Vec::from_iter(blocks).join("\n\n")
    }

    /// A row for each result, and then for each warning.
    pub fn to_csv(&self) -> Result<String> {
        let mut lines = Vec::new();
        for (at, system) in self.systems.iter().enumerate() {
            for (column, result) in self.results_of(at) {
                lines.push(Line {
                    system: inert(system),
                    dataset: inert(&column.dataset),
                    metric: inert(&column.metric),
                    value: Some(result.value),
                    low: Some(result.interval.low),
                    high: Some(result.interval.high),
                    is_best: Some(result.is_best),
                    is_tied_with_best: Some(result.is_tied_with_best),
                    queries: Some(result.queries),
                    repeats: Some(result.repeats.len()),
                    tokens_per_query: result.tokens_per_query,
                    cost_per_1000_queries: result.cost_per_1000_queries,
                    predict_p50_ms: result.predict_p50_ms,
                    trust: result.trust,
                    warning: String::new(),
                });
            }
        }
        let warning = |text: &String| Line { warning: inert(text), ..Line::default() };
        to_csv(lines.into_iter().chain(self.warnings.iter().map(warning)))
    }

    pub fn to_html(&self) -> Result<String> {
        let meaning = |it: &TableColumn| {
            Some((it.metric_heading.clone(), it.benchmark.metric(&it.metric)?.meaning))
        };
        let content = Content {
            scope: format!(
                "{} on {}",
                wording::counted(self.systems.len() as u64, "system", "systems"),
                wording::counted(self.datasets().count() as u64, "dataset", "datasets")
            ),
            warnings: &self.warnings,
            scores: self.scores(),
            lengths: self.lengths(),
            length_plots: self.length_plots(),
            costs: self.costs(),
            meanings: Vec::from_iter(std::collections::BTreeSet::from_iter(
                self.columns.iter().filter_map(meaning),
            )),
            legend: self.legend().join(" "),
            plots: self.columns.iter().filter_map(|column| self.plot(column)).collect(),
        };
        let template = include_str!("../../templates/table.html");
        let page =
            Page::new(template, &[include_str!("../../assets/comparison.css")], &SHARED_SCRIPTS);
        page.render(&content.scope, &content)
    }

    /// Against money if that is known, else tokens, and for systems without models, time.
    fn plot(&self, column: &TableColumn) -> Option<Plot> {
        type Cost = (&'static str, fn(&CellResult) -> Option<f64>);
        let costs: [Cost; 3] = [
            (COST, |it| it.cost_per_1000_queries),
            ("tokens per query", |it| it.tokens_per_query),
            ("milliseconds per query", |it| it.predict_p50_ms),
        ];
        costs.into_iter().find_map(|(name, cost)| {
            let measured = self.systems.iter().zip(&column.results).filter_map(|(name, result)| {
                let result = result.as_ref()?;
                Some(Measured {
                    name,
                    cost: cost(result)?,
                    value: result.value,
                    interval: result.interval,
                })
            });
            Plot::new(
                &format!("{}: {}", column.dataset, column.metric_heading),
                name,
                &Vec::from_iter(measured),
            )
        })
    }
}

#[derive(Default, Serialize)]
struct Line {
    system: String,
    dataset: String,
    metric: String,
    value: Option<f64>,
    low: Option<f64>,
    high: Option<f64>,
    is_best: Option<bool>,
    is_tied_with_best: Option<bool>,
    queries: Option<u64>,
    repeats: Option<usize>,
    tokens_per_query: Option<f64>,
    cost_per_1000_queries: Option<f64>,
    predict_p50_ms: Option<f64>,
    trust: &'static str,
    warning: String,
}

#[derive(Serialize)]
struct Content<'a> {
    scope: String,
    warnings: &'a [String],
    scores: Table,
    lengths: Option<Table>,
    length_plots: Vec<Plot>,
    costs: Table,
    meanings: Vec<(String, String)>,
    legend: String,
    plots: Vec<Plot>,
}
