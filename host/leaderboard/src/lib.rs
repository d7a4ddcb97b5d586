//! The leaderboard's server, queue and store.
//!
//! A leaderboard is a folder, with a SQLite store that also holds the queue. [`Server`] takes
//! submissions, has its workers measure them, and shows the results. An [`Operator`] changes
//! the same folder from another process, and a [`Client`] submits from afar.
//!
//! Whatever leaves the server is read through `public_view`, which alone decides what is public. The
//! store keeps nothing of a hidden run but a [`HiddenResult`].

mod backup;
mod board;
mod board_set;
mod client;
mod download;
mod entry;
mod export;
mod folder;
mod hidden_split;
mod operator;
mod pages;
mod public_view;
mod refusal;
mod results;
mod season;
mod server;
mod settings;
mod spreadsheet;
mod standing;
mod store;
mod submission;
mod worker;

pub use board::Board;
pub use client::{Client, Upload};
pub use entry::{Entry, EntryDetail, Progress, Stage, State};
pub use operator::Operator;
pub use results::{AuditResult, HiddenResult, PublicResult};
pub use season::{HiddenTier, Season, SecretSeed};
pub use server::Server;
pub use standing::Standing;
pub use store::Token;

/// Takes a line for the operator. Nothing of a hidden run is ever passed to it.
pub type Log = fn(&str);
