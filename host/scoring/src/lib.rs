//! Metrics, judges and statistics.
//!
//! A scorer turns each prediction into a [`Score`] with named measures. A [`Tally`] turns scores
//! into a [`Summary`], and knows nothing else, so every figure can be recomputed from a run's
//! `scores.jsonl`. So can the [`Intervals`], which come from a [`Sample`].

pub mod judge;
mod layout;
pub mod longarc;
pub mod public;
mod score;
mod statistics;
mod tally;

pub use layout::{Column, ColumnKind, Layout, layout};
pub use score::{Attempt, Score, score_scenario};
pub use statistics::{Difference, Interval, Intervals, Method, Sample, Unit, paired_difference};
pub use tally::{Family, Summary, Tally, Total};
