//! Reading a successful response. Ids, timestamps and timings are left behind.

use blake3::Hash;
use longarc_timeline::model::{ChatReply, ModelError, ToolCall};
use serde::Deserialize;
use serde_json::Value;

use super::Address;
use super::fault::{ErrorBody, Fault};
use crate::Tokens;
use crate::backend::Embeddings;
use crate::recording::{Outcome, Reply, hash_parts};

/// The server gave up part way, through no fault of the request.
const BROKEN_OFF: &[&str] = &["insufficient_system_resource", "aborted", "abort", "error"];
/// The one length that every provider takes back.
const TOOL_CALL_ID_CHARS: usize = 9;

fn malformed(what: &str, body: &[u8]) -> Fault {
    Fault::passing(format!("the reply is not {what} ({})", ErrorBody::parse(200, body)))
}

fn tokens(usage: &Value, completion: Option<u64>) -> Option<Tokens> {
    let prompt = usage["prompt_tokens"].as_u64()?;
    Some(Tokens { prompt, completion: usage["completion_tokens"].as_u64().or(completion)? })
}

pub(super) fn chat(body: &[u8], key: Hash, address: &Address) -> Result<Reply, Fault> {
    let json: Value = serde_json::from_slice(body).unwrap_or_default();
    let choice = &json["choices"][0];
    let message = &choice["message"];
    let text = |value: &Value| value.as_str().map(|text| address.redact(text));
    let finish_reason = text(&choice["finish_reason"]).unwrap_or_default();
    if BROKEN_OFF.contains(&finish_reason.as_str()) {
        return Err(Fault::passing(format!("the reply was broken off ({finish_reason})")));
    }
    let refused = finish_reason == "content_filter"
        || message["refusal"].as_str().is_some_and(|refusal| !refusal.is_empty());
    let content = match &message["content"] {
        _ if refused => None,
        Value::Null if message.is_object() => None,
        Value::String(content) => Some(address.redact(content)),
        Value::Array(parts) => Some(parts.iter().filter_map(|part| text(&part["text"])).collect()),
        _ => return Err(malformed("a chat completion", body)),
    };
    let calls = message["tool_calls"].as_array().into_iter().flatten();
    let tool_calls = (0_u64..).zip(calls).map(|(index, call)| {
        // Some servers make their ids from the time.
        let id = hash_parts([key.as_bytes().as_slice(), &index.to_le_bytes()]).to_hex();
        let arguments = &call["function"]["arguments"];
        ToolCall {
            id: id[..TOOL_CALL_ID_CHARS].to_owned(),
            name: text(&call["function"]["name"]).unwrap_or_default(),
            arguments: text(arguments).unwrap_or_else(|| address.redact(&arguments.to_string())),
        }
    });
    let outcome = if refused {
        Outcome::Error(ModelError::Refused)
    } else {
        let tool_calls = tool_calls.collect();
        Outcome::Chat(ChatReply { text: content, tool_calls, finish_reason, ..Default::default() })
    };
    Ok(Reply { outcome, tokens: tokens(&json["usage"], None), notes: Vec::new() })
}

pub(super) fn embeddings(body: &[u8], count: usize) -> Result<Embeddings, Fault> {
    #[derive(Deserialize)]
    struct Response {
        data: Vec<Item>,
        #[serde(default)]
        usage: Value,
    }

    #[derive(Deserialize)]
    struct Item {
        /// Servers that speak through protocol buffers leave out a zero.
        #[serde(default)]
        index: usize,
        embedding: Vec<f32>,
    }

    let Response { mut data, usage } =
        serde_json::from_slice(body).map_err(|_| malformed("a list of embeddings", body))?;
    data.sort_by_key(|item| item.index);
    if !data.iter().map(|item| item.index).eq(0..count) {
        return Err(Fault::passing(format!(
            "the reply lacks one vector for each of {count} texts"
        )));
    }
    let vectors: Vec<Vec<f32>> = data.into_iter().map(|item| item.embedding).collect();
    if vectors.iter().any(|vector| vector.is_empty() || vector.len() != vectors[0].len()) {
        return Err(Fault::passing("the reply's vectors are empty or differ in width"));
    }
    if !vectors.iter().flatten().all(|number| number.is_finite()) {
        return Err(Fault::passing("the reply's vectors are not finite"));
    }
    Ok(Embeddings { vectors, tokens: tokens(&usage, Some(0)) })
}
