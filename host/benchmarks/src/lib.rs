//! The benchmarks: their data, their answer keys and their scorers.
//!
//! Each [`Benchmark`] has a [`Suite`] in a folder of its own under `suites/`. The rest of this crate
//! is what they share, and no code outside those folders asks which benchmark it has.
//!
//! A [`Dataset`] streams [`Scenario`]s, whatever the file format. A scenario holds gold and the
//! dataset's own ids, so it stays in the coordinator; a [`Delivery`] is the part that an adapter
//! gets. A suite turns each prediction into a [`Score`] with named measures, and a [`Tally`] adds
//! those up.

mod answer_key;
mod builtin;
mod conversation;
mod dataset;
mod delivery;
mod detect;
pub mod download;
mod errata;
mod export;
mod imported;
pub mod input;
pub mod judging;
mod layout;
mod metric;
mod porter;
mod query_index;
mod reading;
mod retrieval;
mod scenario;
mod score;
mod suite;
mod suites;
pub mod tally;
#[cfg(test)]
mod testing;
mod text_scoring;

pub use answer_key::{AnswerKey, Expected, Reference};
pub use builtin::BuiltinSuite;
pub use dataset::{Dataset, Scenarios};
pub use delivery::{Cutoff, DeliveredQuery, Delivery, Track, UNDELIVERED};
pub use errata::Errata;
pub use export::export;
pub use imported::{FieldNames, ImportedPrediction, ImportedPredictions, PredictionFiles};
pub use layout::{Better, Column, ColumnKind, Layout, SafetyRate};
pub use metric::Metric;
pub use retrieval::Cutoffs;
pub use scenario::{Question, Scenario, SourceEvent, SourceQuery};
pub use score::{Attempt, Score};
pub(crate) use suite::PublishedResults;
pub use suite::{Confidence, Source, Suite, SuiteInfo};
pub use suites::*;
pub use tally::{Family, Summary, Tally, Total};
