//! Model endpoints and the recording of their replies.
//!
//! A [`Config`] resolves into [`ModelSettings`], which can change a result, and [`Access`], which
//! cannot. A [`Gateway`] joins the two for one run: it answers from a [`recording`] where it can
//! and from an endpoint where it must. Each adapter instance talks to it through a [`Caller`].

mod access;
mod caller;
mod chat;
pub mod config;
mod consult;
mod embed;
mod endpoint;
mod error;
mod gateway;
pub mod prompt;
mod reader;
pub mod recording;
mod settings;
mod traffic;
mod usage;

pub use access::Access;
pub use caller::Caller;
pub use config::Config;
pub use consult::Consulted;
pub use error::{NotRecorded, Unavailable};
pub use gateway::Gateway;
pub use settings::{Embedder, ExportBudget, ModelSettings, ReaderSettings};
pub use usage::{Cost, Tokens, Usage};
