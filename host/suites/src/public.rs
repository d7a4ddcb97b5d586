//! Importers for the public benchmarks.
//!
//! An importer copies into events and queries only the fields that it names: speaker, role, text
//! and date. All else in a file is gold or is dropped, so an unknown key can never reach an adapter.

mod beam;
pub(crate) mod detect;
pub mod fetch;
mod folder;
mod gold;
mod history;
mod locomo;
mod longmemeval;
#[cfg(test)]
mod tests;
mod touchstone;

pub use gold::{BEAM_EVENT_ORDERING, Gold, LOCOMO_ADVERSARIAL, LOCOMO_REFUSAL, LongMemEvalType};
