//! What the operator asks for, in a TOML file or by flags, and its resolution.

mod file;
mod local;
mod resolve;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::settings::DEFAULT_ALIAS;
pub use crate::usage::Price;
pub use resolve::{Resolved, user_recording};

/// The fields that are skipped can be set by flags only.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The version of the file's format.
    pub format: Option<u32>,
    /// By alias.
    pub models: BTreeMap<String, Model>,
    pub embedders: BTreeMap<String, Model>,
    pub rerankers: BTreeMap<String, Model>,
    pub reader: Option<Model>,
    pub reader_tokens: Option<u64>,
    pub judges: Vec<Model>,
    /// By model name.
    pub prices: BTreeMap<String, Price>,
    pub in_flight: Option<usize>,
    pub model_timeout: Option<f64>,
    pub model_retries: Option<u32>,
    pub export_budget_calls: Option<u64>,
    pub export_budget_tokens: Option<u64>,
    pub run_budget_calls: Option<u64>,
    pub run_budget_tokens: Option<u64>,
    pub run_budget_cost: Option<f64>,
    /// Each names a key's variable, for one host or else for the only one.
    #[serde(skip)]
    pub key_variables: Vec<(Option<String>, String)>,
    #[serde(skip)]
    pub reader_prompt: Option<String>,
    #[serde(skip)]
    pub offline: bool,
    #[serde(skip)]
    pub recordings: Vec<PathBuf>,
}

impl Config {
    /// The models that an adapter may call.
    pub fn granted(&self) -> impl Iterator<Item = &Model> {
        self.models.values().chain(self.embedders.values()).chain(self.rerankers.values())
    }
}

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    /// A local model needs none.
    #[serde(default)]
    pub name: String,
    /// Not needed offline, or where another entry gives it for the same name.
    pub url: Option<String>,
    pub key_env: Option<String>,
    pub document_prefix: Option<String>,
    pub query_prefix: Option<String>,
    /// Added to the JSON of each request.
    #[serde(default)]
    pub extra_body: Map<String, Value>,
    #[serde(default)]
    pub headers: BTreeMap<String, Header>,
    /// Its token counts can be too low although no prompt was cut.
    #[serde(default)]
    pub may_undercount: bool,
    #[cfg(feature = "local-models")]
    #[serde(skip)]
    local: Option<std::sync::Arc<longarc_inference::LocalModel>>,
}

#[derive(Clone, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "a header is a string, or { env = 'VARIABLE' }")]
pub enum Header {
    Text(String),
    Variable { env: String },
}

impl Model {
    /// The environment variables that hold its secrets.
    pub fn secret_variables(&self) -> impl Iterator<Item = &String> {
        let of_headers = self.headers.values().filter_map(|header| match header {
            Header::Text(_) => None,
            Header::Variable { env } => Some(env),
        });
        self.key_env.iter().chain(of_headers)
    }

    fn has_extras(&self) -> bool {
        !self.extra_body.is_empty() || !self.headers.is_empty()
    }

    /// Reads `URL#NAME`, `NAME`, or where a local model is.
    pub fn parse(text: &str) -> Result<Self> {
        let (url, name) = match text.split_once('#') {
            Some((url, name)) => (Some(url.to_owned()), name),
            None => local::name_at(text).map_or((None, text), |name| (Some(text.to_owned()), name)),
        };
        let name = Some(name.trim()).filter(|name| !name.is_empty() && !name.contains("://"));
        let name = name.context(
            "the model's name is missing; write URL#NAME, such as http://127.0.0.1:8080/v1#smol",
        )?;
        Ok(Self { name: name.to_owned(), url, ..Self::default() })
    }

    /// Reads `[ALIAS=]URL#NAME` or `[ALIAS=]NAME`.
    pub fn parse_with_alias(text: &str) -> Result<(String, Self)> {
        let aliased = text.split_once('=').filter(|(alias, _)| is_alias(alias));
        let (alias, model) = aliased.unwrap_or((DEFAULT_ALIAS, text));
        Ok((alias.to_owned(), Self::parse(model)?))
    }
}

fn is_alias(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
}
