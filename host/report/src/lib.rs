//! Reports and comparisons, made from run folders.
//!
//! An [`Overview`] holds a run's figures in words, and an [`Account`] says what happened to one
//! query. The terminal and [`write_report`] both show those, so the two cannot disagree.

mod account;
mod overview;
mod page;
mod report;
pub mod wording;

pub use account::{Account, Call, Happening, Ingest, Trace, Turn, Verdict};
pub use overview::{Figure, Overview, Row};
pub use page::STYLESHEET;
pub use report::{REPORT_FILE, content_security_policy, write_report};
