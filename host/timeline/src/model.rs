//! What an adapter may ask of a model, and what it hears back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Extras;

/// One use of the `model`, `openai` or `rerank` import.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ModelRequest {
    Chat(Vec<ChatRequest>),
    Embed(EmbedRequest),
    OpenAi(Vec<ApiRequest>),
    Rerank(RerankRequest),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ModelReply {
    Chat(Vec<Result<ChatReply, ModelError>>),
    Embed(Result<Vec<Vec<f32>>, ModelError>),
    OpenAi(Vec<ApiResponse>),
    Rerank(Result<Vec<f32>, ModelError>),
}

/// An HTTP request to OpenAI's API, which the host serves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ApiRequest {
    pub method: String,
    /// Such as `/v1/embeddings`.
    pub path: String,
    pub body: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ApiResponse {
    pub status: u16,
    pub content_type: String,
    pub body: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ChatRequest {
    /// One of the operator's aliases; none means the default.
    pub model: Option<String>,
    pub messages: Vec<Message>,
    pub format: ReplyFormat,
    pub tools: Vec<Tool>,
    pub max_tokens: Option<u32>,
    pub temperature: Option<f32>,
    pub extras: Extras,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Message {
    pub role: String,
    pub content: String,
    pub tool_calls: Vec<ToolCall>,
    pub tool_call_id: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReplyFormat {
    #[default]
    Text,
    Json,
    JsonSchema(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub parameters_schema: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    pub arguments: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ChatReply {
    pub text: Option<String>,
    pub tool_calls: Vec<ToolCall>,
    pub finish_reason: String,
    pub extras: Extras,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct EmbedRequest {
    pub model: Option<String>,
    pub texts: Vec<String>,
    pub purpose: Purpose,
    pub extras: Extras,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    #[default]
    Document,
    Query,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RerankRequest {
    pub model: Option<String>,
    pub query: String,
    pub documents: Vec<String>,
    pub extras: Extras,
}

/// Only outcomes that repeat on replay. Outages and rate limits never reach the adapter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ModelError {
    NotGranted,
    Refused,
    TooLong,
    BudgetSpent,
    Invalid(String),
}

/// The export that an instance is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Configure,
    Ingest,
    Consolidate,
    Predict,
}

/// One call of an export, which is what a model budget covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExportCall {
    pub phase: Phase,
    /// How many calls the instance had before this one.
    pub number: u64,
}
