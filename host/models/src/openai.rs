//! OpenAI's HTTP API, served to adapters from the run's models.
//!
//! A request becomes the one that the `model` import would have made, so the two share recordings.
//! This module only translates. The [`crate::Caller`] does what it asks for.

mod chat;
mod embeddings;
mod error;
mod responses;

use std::collections::BTreeMap;

use longarc_timeline::model::{ApiRequest, ApiResponse, ChatRequest, EmbedRequest};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::ModelSettings;
pub(crate) use chat::Completion;
use embeddings::EmbeddingsFormat;
pub(crate) use error::ApiError;

/// What a request asks for, with how to word the answer.
pub(crate) enum Translated {
    Chat(ChatRequest, ChatFormat),
    Embed(EmbedRequest, EmbeddingsFormat),
    /// It needs no model.
    Answered(ApiResponse),
}

pub(crate) enum ChatFormat {
    Completions(chat::Format),
    Responses(responses::Format),
}

impl ChatFormat {
    pub fn respond(&self, completion: &Completion) -> ApiResponse {
        match self {
            Self::Completions(format) => format.respond(completion),
            Self::Responses(format) => format.respond(completion),
        }
    }
}

pub(crate) fn translate(request: &ApiRequest, settings: &ModelSettings) -> Translated {
    let ApiRequest { method, path, body } = request;
    let path = path.split('?').next().unwrap_or_default();
    let chat_alias = |name: &str| alias(&settings.chat, name, String::as_str);
    let translated = match (method.as_str(), path) {
        ("POST", "/v1/chat/completions") => chat::read(body, chat_alias)
            .map(|(request, format)| Translated::Chat(request, ChatFormat::Completions(format))),
        ("POST", "/v1/responses") => responses::read(body, chat_alias)
            .map(|(request, format)| Translated::Chat(request, ChatFormat::Responses(format))),
        ("POST", "/v1/embeddings") => {
            embeddings::read(body, |name| alias(&settings.embedders, name, |it| &it.name))
                .map(|(request, format)| Translated::Embed(request, format))
        }
        ("GET", "/v1/models") => Ok(Translated::Answered(list_models(settings))),
        _ => Err(ApiError::unknown_url()),
    };
    translated.unwrap_or_else(|error| Translated::Answered(error.into()))
}

/// The alias that the client names, or whose model it names. Any other name means the default.
fn alias<T>(granted: &BTreeMap<String, T>, name: &str, name_of: fn(&T) -> &str) -> Option<String> {
    let by_model = || granted.iter().find(|(_, model)| name_of(model) == name);
    granted.get_key_value(name).or_else(by_model).map(|(alias, _)| alias.clone())
}

fn list_models(settings: &ModelSettings) -> ApiResponse {
    let mut aliases: Vec<_> = settings.chat.keys().chain(settings.embedders.keys()).collect();
    aliases.sort();
    aliases.dedup();
    let model =
        |id| json!({ "id": id, "object": "model", "created": 0, "owned_by": "longarc-host" });
    json_response(
        200,
        &json!({ "object": "list", "data": Value::from_iter(aliases.into_iter().map(model)) }),
    )
}

fn parse<T: DeserializeOwned>(body: &str) -> Result<T, ApiError> {
    serde_json::from_str(body)
        .map_err(|error| ApiError::invalid(format!("cannot read the request: {error}")))
}

fn json_response(status: u16, body: &Value) -> ApiResponse {
    ApiResponse { status, content_type: "application/json".into(), body: body.to_string() }
}

/// A field that holds one text or several.
#[derive(serde::Deserialize)]
#[serde(untagged, expecting = "a string or a list of strings")]
enum Texts {
    One(String),
    Several(Vec<String>),
}

impl From<Texts> for Vec<String> {
    fn from(texts: Texts) -> Self {
        match texts {
            Texts::One(text) => vec![text],
            Texts::Several(texts) => texts,
        }
    }
}
