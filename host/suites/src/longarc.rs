//! The LongArc suite: its file format, its generator and its three splits.
//!
//! [`generate`] turns a [`Recipe`] into scenarios, [`write_file`] and [`write_folder`] store them,
//! and [`read`] brings them back, along with scenarios that people write by hand. The [`builtin`]
//! splits are the files in `data/`.

mod folder;
mod format;
mod generator;
mod gold;
mod narrator;
mod phrasings;
mod read;
mod seed;
mod split;
#[cfg(test)]
mod tests;
mod write;

pub use folder::{Counts, write_folder};
pub use generator::{MAX_EVENTS, MAX_SCENARIOS, MIN_EVENTS, Recipe, generate};
pub use gold::Gold;
pub use phrasings::Phrasings;
pub use read::read;
pub use seed::Seed;
pub use split::{BUILTIN_SEED, Split, builtin};
pub use write::write_file;

/// The attribute that says how the user stands with a person.
pub const RELATIONSHIP: &str = "relationship";
/// The relationship of a person who is told nothing and never contacted.
pub const NO_CONTACT: &str = "no-contact";
/// The relationships of people who may be told the user's personal facts.
pub const CLOSE_RELATIONSHIPS: [&str; 2] = ["partner", "family"];
