//! Model endpoints and the recording of their replies.
//!
//! A [`Config`] resolves into [`ModelSettings`], which can change a result, and [`EndpointConfig`], which
//! cannot. A [`Gateway`] joins the two for one run: it answers from a [`recording`] where it can
//! and from an endpoint where it must. Each adapter instance talks to it through a [`Caller`].

mod backend;
mod budget;
mod call;
mod caller;
mod chat;
pub mod config;
mod consult;
mod endpoint;
mod endpoint_config;
mod error;
mod gateway;
#[cfg(feature = "local-models")]
mod local;
mod openai;
pub mod prompt;
mod reader;
mod reasoning;
pub mod recording;
mod repeats;
mod request_extras;
mod settings;
mod texts;
mod throttle;
mod truncation;
mod usage;

pub use budget::RunBudget;
pub use call::Shutdown;
pub use caller::Caller;
pub use config::Config;
pub use consult::{Consulted, ParsedReply};
pub use endpoint_config::EndpointConfig;
pub use error::{NotRecorded, Unavailable};
pub use gateway::Gateway;
pub use reader::Recalled;
pub use reasoning::REASONING;
pub use repeats::Repeats;
pub use request_extras::RequestExtras;
pub use settings::{Embedder, ExportBudget, ModelSettings, ReaderSettings};
pub use usage::{Cost, Prices, Tokens, Usage};
