//! The lines that the host and a process exchange. They mirror `wit/adapter.wit`.

use longarc_timeline::model::{ChatReply, ChatRequest, EmbedRequest, ModelError, RerankRequest};
use longarc_timeline::{Event, Extras, Prediction, Query};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) const VERSION: u32 = 1;
/// As much as a component may pass to the host in one call.
pub(crate) const MAX_LINE_BYTES: usize = 32 << 20;

/// The host asks for something. The process must return before the next call comes.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Call {
    pub id: u64,
    #[serde(flatten)]
    pub function: Function,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "call", rename_all = "snake_case")]
pub(crate) enum Function {
    Configure { protocol: u32, options: Extras, seed: u64 },
    Ingest { event: Event },
    Consolidate,
    Predict { query: Query },
}

/// A line from the process. With `chat`, `embed` or `rerank` it asks a model, and otherwise it returns.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Reply {
    /// That of the current call.
    pub id: u64,
    /// What `predict` returns.
    pub prediction: Option<Prediction>,
    /// Why the call failed.
    pub error: Option<String>,
    pub chat: Option<Vec<ChatRequest>>,
    pub embed: Option<EmbedRequest>,
    pub rerank: Option<RerankRequest>,
}

/// The host's answer to `chat`, `embed` or `rerank`.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ModelAnswer {
    Chat(Vec<Served<ChatReply>>),
    Embed(Served<Vec<Vec<f32>>>),
    Rerank(Served<Vec<f32>>),
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Served<T> {
    Ok(T),
    Error(ModelError),
}

impl<T> From<Result<T, ModelError>> for Served<T> {
    fn from(result: Result<T, ModelError>) -> Self {
        result.map_or_else(Self::Error, Self::Ok)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One line of longarc-host's process protocol, version 1.
    #[derive(JsonSchema)]
    #[serde(untagged)]
    #[expect(dead_code, reason = "only its schema is used")]
    enum Line {
        Call(Call),
        Reply(Reply),
        ModelAnswer(ModelAnswer),
    }

    #[test]
    fn the_published_schema_is_current() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/process-protocol.schema.json");
        let schema = serde_json::to_string_pretty(&schemars::schema_for!(Line)).unwrap() + "\n";
        if std::env::var_os("LONGARC_BLESS").is_some() {
            std::fs::write(path, &schema).unwrap();
        }
        assert!(std::fs::read_to_string(path).unwrap() == schema, "run with LONGARC_BLESS=1");
    }
}
