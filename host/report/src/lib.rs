//! Reports and comparisons, made from run folders.
//!
//! An [`Overview`] holds a run's figures in words, and a [`QueryDetail`] says what happened to one
//! query. The terminal and [`write_report`] both show those, so the two cannot disagree.
//! [`compare()`] pairs runs query by query, and a [`Requirement`] is a threshold for CI.

mod compare;
mod detail;
mod explain;
mod junit;
mod overview;
mod page;
mod report;
mod requirement;
mod rerun;
pub mod wording;

pub use compare::{Cell, Comparison, Section, Table, compare};
pub use detail::{Call, Correctness, EventView, Ingest, QueryDetail, Trace, Turn};
pub use explain::{Explanation, explain};
pub use junit::write_junit;
pub use overview::{Figure, Overview, Row};
pub use page::STYLESHEET;
pub use report::{REPORT_FILE, content_security_policy, write_report};
pub use requirement::{Finding, Requirement};
