//! The LongArc suite, importers for public benchmarks, and their answer keys.
//!
//! A [`Dataset`] streams [`Scenario`]s, whatever the file format. A scenario holds gold and the
//! dataset's own ids, so it stays in the coordinator; a [`Delivery`] is the part that an adapter
//! gets.

mod dataset;
mod delivery;
pub mod input;
pub mod longarc;
#[cfg(test)]
mod mutation;
pub mod public;
mod scenario;

pub use dataset::{Dataset, Scenarios};
pub use delivery::{Cutoff, DeliveredQuery, Delivery, Track, UNDELIVERED};
pub use scenario::{Benchmark, Gold, Question, Scenario};
