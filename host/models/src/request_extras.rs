//! What the operator adds to each request of a model.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ureq::http::{HeaderName, HeaderValue};

use crate::config::{Header, Model};
use crate::endpoint::read_secret;

const HOSTS_FIELDS: [&str; 7] =
    ["model", "messages", "input", "query", "documents", "tools", "stream"];
const HOSTS_HEADERS: [&str; 4] = ["content-length", "content-type", "host", "transfer-encoding"];
const SECRET_WORDS: [&str; 8] =
    ["key", "token", "secret", "password", "authorization", "cookie", "credential", "signature"];
const SECRET_PREFIXES: [&str; 3] = ["Bearer ", "Basic ", "sk-"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RequestExtras {
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub extra_body: Map<String, Value>,
    /// By lowercase name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
}

impl RequestExtras {
    /// All but the secrets. It can change a reply, so `run.json` and the recording's keys have it.
    pub(crate) fn public(model: &Model) -> Result<Self> {
        if let Some(name) = HOSTS_FIELDS.iter().find(|name| model.extra_body.contains_key(**name)) {
            anyhow::bail!("`extra_body` cannot set `{name}`, which is the host's; remove it");
        }
        let mut extras = Self { extra_body: model.extra_body.clone(), ..Self::default() };
        take_secrets(&mut extras.extra_body, &mut Vec::new());
        for (name, header) in &model.headers {
            let name = name.to_lowercase();
            ensure!(
                HeaderName::try_from(&name).is_ok() && !HOSTS_HEADERS.contains(&name.as_str()),
                "`headers` cannot set {name:?}; remove it"
            );
            if let Header::Text(value) = header
                && !is_secret_header(&name, value)
            {
                extras.headers.insert(name, value.clone());
            }
        }
        Ok(extras)
    }

    /// All that is sent, and the secrets in it.
    pub(crate) fn whole(
        model: &Model,
        environment: &dyn Fn(&str) -> Option<String>,
    ) -> Result<(Self, Vec<String>)> {
        let (mut headers, mut secrets) = (BTreeMap::new(), Vec::new());
        take_secrets(&mut model.extra_body.clone(), &mut secrets);
        for (name, header) in &model.headers {
            let name = name.to_lowercase();
            let (value, is_secret) = match header {
                Header::Text(value) => (value.clone(), is_secret_header(&name, value)),
                Header::Variable { env } => {
                    let unset = || format!("{env} is not set; put the header {name} in it");
                    (read_secret(env, environment)?.with_context(unset)?, true)
                }
            };
            ensure!(
                HeaderValue::try_from(&value).is_ok(),
                "the header {name} holds a line break or another control character; remove that"
            );
            // An endpoint may echo the part after "Bearer" alone.
            secrets.extend(value.split(' ').filter(|_| is_secret).map(str::to_owned));
            headers.insert(name, value);
        }
        Ok((Self { extra_body: model.extra_body.clone(), headers }, secrets))
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Its part of a recording's key. The JSON has its keys in order.
    pub fn to_json(&self) -> String {
        serde_json::json!(self).to_string()
    }

    /// As the fields of a model in the models file, each after a comma.
    pub fn to_toml_fields(&self) -> String {
        let table = toml::Table::try_from(self).unwrap_or_default();
        table.iter().map(|(name, value)| format!(", {name} = {value}")).collect()
    }
}

fn is_secret_header(name: &str, value: &str) -> bool {
    SECRET_WORDS.iter().chain(&["auth"]).any(|word| name.contains(word))
        || SECRET_PREFIXES.iter().any(|prefix| value.starts_with(prefix))
}

fn take_secrets(fields: &mut Map<String, Value>, secrets: &mut Vec<String>) {
    fields.retain(|name, value| match value {
        Value::String(text) if SECRET_WORDS.iter().any(|it| name.to_lowercase().ends_with(it)) => {
            secrets.push(text.clone());
            false
        }
        Value::Object(inner) => {
            take_secrets(inner, secrets);
            true
        }
        _ => true,
    });
}
