use std::collections::BTreeMap;

use longarc_timeline::model::ModelError;
use serde::{Deserialize, Serialize};

use crate::RequestExtras;

pub(crate) const DEFAULT_ALIAS: &str = "default";
const DEFAULT_EXPORT_CALLS: u64 = 2_000;
const DEFAULT_EXPORT_TOKENS: u64 = 20_000_000;

/// All about models that can change a result. It holds no address and no key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelSettings {
    /// The names of the chat models that the adapter may use, by alias.
    pub chat: BTreeMap<String, String>,
    pub embedders: BTreeMap<String, Embedder>,
    /// The names of the rerankers, by alias.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub rerankers: BTreeMap<String, String>,
    pub reader: Option<ReaderSettings>,
    /// By model name, for the chat models and the reader.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub chat_extras: BTreeMap<String, RequestExtras>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub embedder_extras: BTreeMap<String, RequestExtras>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub reranker_extras: BTreeMap<String, RequestExtras>,
    pub export_budget: ExportBudget,
    /// Runs that differ in this number share no chat reply.
    pub repeat: u32,
}

impl ModelSettings {
    pub fn grants_model(&self) -> bool {
        !self.chat.is_empty() || !self.embedders.is_empty() || !self.rerankers.is_empty()
    }

    pub fn has_reader(&self) -> bool {
        self.reader.is_some()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Embedder {
    pub name: String,
    /// Some models, such as E5 and Nomic's, are trained to find the purpose in front of the text.
    pub document_prefix: String,
    pub query_prefix: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReaderSettings {
    pub name: String,
    /// How much of the passages the reader gets to see.
    pub tokens: u64,
    pub prompt_hash: String,
    /// The user's. None for the built-in one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
}

/// What an adapter may use during one call of an export.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExportBudget {
    pub calls: u64,
    pub tokens: u64,
}

impl Default for ExportBudget {
    fn default() -> Self {
        Self { calls: DEFAULT_EXPORT_CALLS, tokens: DEFAULT_EXPORT_TOKENS }
    }
}

/// The model that an adapter means. Where only one is granted, it is also the default.
pub(crate) fn by_alias<'a, T>(
    granted: &'a BTreeMap<String, T>,
    alias: Option<&str>,
) -> Result<&'a T, ModelError> {
    let alias = alias.unwrap_or(DEFAULT_ALIAS);
    let only = granted.values().next().filter(|_| granted.len() == 1 && alias == DEFAULT_ALIAS);
    granted.get(alias).or(only).ok_or(ModelError::NotGranted)
}
