//! The judge panel and statistics, for any benchmark.
//!
//! A [`judge::Panel`] grades answers by a suite's rules. A [`Sample`] of scores gives their
//! [`Intervals`], and knows nothing else, so those can be recomputed from a run's `scores.jsonl`.

pub mod judge;
mod statistics;

pub use statistics::{Difference, Interval, Intervals, Method, Sample, Unit, paired_difference};
