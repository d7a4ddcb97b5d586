//! Reports and comparisons, made from run folders.
//!
//! An [`Overview`] holds a run's figures in words, and a [`QueryDetail`] says what happened to one
//! query. The terminal and [`write_report`] both show those, so the two cannot disagree.
//! [`compare()`] pairs runs query by query, and a [`Requirement`] is a threshold for CI.
//! A [`ResultsTable`] sets many systems against many benchmarks.

mod compare;
mod detail;
mod explain;
mod junit;
mod names;
mod overview;
mod page;
mod plot;
mod report;
mod requirement;
mod rerun;
mod results_table;
pub mod wording;

pub use compare::{Cell, Comparison, Section, Table, compare};
pub use detail::{
    Basis, Call, Correctness, EventView, Ingest, QueryDetail, QueryMetric, Trace, Turn,
};
pub use explain::{Explanation, explain};
pub use junit::write_junit;
pub use names::with_details;
pub use overview::{Figure, Overview, Row};
pub use page::STYLESHEET;
pub use report::{REPORT_FILE, add_link_back, write_report};
pub use requirement::{Finding, Requirement};
pub use results_table::{ResultsTable, dataset_name, results_table};
