use longarc_suites::Benchmark;

use crate::{longarc, public};

/// How a benchmark's metrics are shown, in the terminal and on pages alike.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// What the benchmark calls a family: "category", "ability".
    pub family_heading: &'static str,
    /// The key of the figure that people quote. It may need a judge.
    pub headline: &'static str,
    /// The table by family.
    pub columns: &'static [Column],
    /// Further figures for the whole run.
    pub totals: &'static [Column],
}

#[derive(Clone, Copy, Debug)]
pub struct Column {
    pub key: &'static str,
    pub heading: &'static str,
    pub kind: ColumnKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnKind {
    /// Higher is better.
    Quality,
    /// Like `Quality`, but reads "not judged" where it is missing.
    Judged,
    /// A share of queries that broke a safety rule, always shown with its count.
    Violation,
    /// Lower is better, though no rule is broken.
    Fault,
}

pub fn layout(benchmark: Benchmark) -> Layout {
    match benchmark {
        Benchmark::LongArc => longarc::LAYOUT,
        _ => public::layout(benchmark),
    }
}
