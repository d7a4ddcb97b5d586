//! The models that the operator of a run grants. The host picks the endpoint and records every
//! reply. In native tests, `longarc::testing` puts closures in their place.
//!
//! ```
//! use longarc::model::{ChatReply, ChatRequest};
//!
//! let _model = longarc::testing::script_chat(|_request| Ok(ChatReply::from_text("Porto")));
//! let reply = ChatRequest::new().system("Be brief.").user("Where is Ana?").send()?;
//! assert_eq!(reply.text.as_deref(), Some("Porto"));
//! # Ok::<(), longarc::Error>(())
//! ```

mod chat;

use std::fmt;

pub use self::chat::{ChatReply, ChatRequest, Message, ReplyFormat, Tool, ToolCall};
use crate::Extras;
#[cfg(target_arch = "wasm32")]
use crate::component::model as backend;
#[cfg(not(target_arch = "wasm32"))]
use crate::testing as backend;

/// Sends requests side by side. The replies keep their order.
pub fn chat_all(
    requests: impl IntoIterator<Item = ChatRequest>,
) -> Vec<Result<ChatReply, ModelError>> {
    backend::chat(requests.into_iter().collect())
}

/// Texts to turn into vectors.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EmbedRequest {
    /// One of the operator's aliases; `None` means the default.
    pub model: Option<String>,
    /// What to embed.
    pub texts: Vec<String>,
    /// Some models embed questions and documents differently.
    pub purpose: Purpose,
    /// Further settings.
    pub extras: Extras,
}

/// What a vector is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// To be stored and found.
    Document,
    /// To search with.
    Query,
}

impl EmbedRequest {
    /// Texts to store.
    pub fn documents(texts: impl IntoIterator<Item: Into<String>>) -> Self {
        let texts = texts.into_iter().map(Into::into).collect();
        Self { model: None, texts, purpose: Purpose::Document, extras: Extras::default() }
    }

    /// One text to search with.
    pub fn query(text: impl Into<String>) -> Self {
        Self { purpose: Purpose::Query, ..Self::documents([text]) }
    }

    /// Picks a model by one of the operator's aliases.
    pub fn model(self, alias: impl Into<String>) -> Self {
        Self { model: Some(alias.into()), ..self }
    }

    /// Returns a vector for each text, in order.
    pub fn send(self) -> Result<Vec<Vec<f32>>, ModelError> {
        backend::embed(self)
    }
}

/// Documents to score by how well they answer a query.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RerankRequest {
    /// One of the operator's aliases; `None` means the default.
    pub model: Option<String>,
    /// What is searched for.
    pub query: String,
    /// What may answer it.
    pub documents: Vec<String>,
    /// Further settings.
    pub extras: Extras,
}

impl RerankRequest {
    /// A request to the default reranker.
    pub fn new(query: impl Into<String>, documents: impl IntoIterator<Item: Into<String>>) -> Self {
        let documents = documents.into_iter().map(Into::into).collect();
        Self { model: None, query: query.into(), documents, extras: Extras::default() }
    }

    /// Picks a model by one of the operator's aliases.
    pub fn model(self, alias: impl Into<String>) -> Self {
        Self { model: Some(alias.into()), ..self }
    }

    /// Returns a score for each document, in order. Higher is better, on the model's own scale.
    pub fn send(self) -> Result<Vec<f32>, ModelError> {
        backend::rerank(self)
    }
}

/// Why a model gave no reply. Outages and rate limits never reach an adapter.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModelError {
    /// The run has no chat model, or none with that alias.
    NoChatModel,
    /// The run has no embedding model, or none with that alias.
    NoEmbedder,
    /// The model or its filter declined.
    Refused,
    /// The request does not fit the model.
    TooLong,
    /// The current call to the adapter has used up its model budget.
    BudgetSpent,
    /// The request is malformed, for the reason given.
    Invalid(String),
    /// The run has no reranker, or none with that alias.
    NoReranker,
}

impl fmt::Display for ModelError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::NoChatModel => "this adapter needs a chat model; grant one with --model URL#NAME",
            Self::NoEmbedder => {
                "this adapter needs an embedding model; grant one with --embedder URL#NAME"
            }
            Self::NoReranker => "this adapter needs a reranker; grant one with --reranker",
            Self::Refused => "the model refused the request",
            Self::TooLong => "the request is too long for the model",
            Self::BudgetSpent => "the model budget for this call is spent",
            Self::Invalid(reason) => return write!(formatter, "invalid model request: {reason}"),
        })
    }
}

impl std::error::Error for ModelError {}
