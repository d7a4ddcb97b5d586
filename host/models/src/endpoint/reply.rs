//! Reading a successful response. Ids, timestamps and timings are left behind.

use blake3::Hash;
use longarc_timeline::model::{ChatReply, ModelError, ToolCall};
use serde::Deserialize;
use serde_json::Value;
use ureq::http::HeaderMap;

use super::Address;
use super::error_body::ErrorBody;
use super::fault::Fault;
use crate::Tokens;
use crate::backend::TextValues;
use crate::reasoning::{self, REASONING, ReasoningState};
use crate::recording::{Outcome, Reply, hash_parts};

/// The server gave up part way, through no fault of the request.
const BROKEN_OFF: &[&str] = &["insufficient_system_resource", "aborted", "abort", "error"];
/// Parts of a `finish_reason`. A reply that is empty, and ends in no ordinary way, was withheld too.
const FILTERED: &[&str] = &["filter", "safety", "refus", "prohibited", "block", "sensitive"];
const ORDINARY_ENDS: &[&str] = &["stop", "length", "tool", "function", "eos", "end", "token"];
/// The one length that every provider takes back.
const TOOL_CALL_ID_CHARS: usize = 9;

/// The error that some servers send with the status 200, or else a reply that is of no use.
fn fault(wanted: &str, body: &[u8], address: &Address) -> Fault {
    let json: Value = serde_json::from_slice(body).unwrap_or_default();
    let holders = [&json, &json[0], &json["choices"][0]];
    match holders.into_iter().find(|it| !it["error"].is_null() || it["object"] == "error") {
        Some(error) => {
            Fault::of_error(ErrorBody::of_json(200, error.clone()), &HeaderMap::new(), address)
        }
        None => {
            Fault::Broken(format!("the reply is not {wanted} ({})", ErrorBody::parse(200, body)))
        }
    }
}

fn tokens(usage: &Value) -> Option<Tokens> {
    let prompt = usage["prompt_tokens"].as_u64()?;
    // Some providers show the tokens of reasoning in the total alone.
    let rest = usage["total_tokens"].as_u64().map(|total| total.saturating_sub(prompt));
    let completion = usage["completion_tokens"].as_u64().max(rest)?;
    Some(Tokens { prompt, completion })
}

/// The text of a list of parts: either of those that are reasoning, or of the others.
fn text_of(parts: &[Value], of_reasoning: bool) -> String {
    let is_reasoning = |part: &&Value| {
        part["thought"] == true || matches!(part["type"].as_str(), Some("thinking" | "reasoning"))
    };
    let text = |part: &Value| match part.get("text").unwrap_or(&part["thinking"]) {
        Value::Array(inner) => text_of(inner, false),
        text => text.as_str().unwrap_or_default().to_owned(),
    };
    parts.iter().filter(|part| is_reasoning(part) == of_reasoning).map(text).collect()
}

fn is_refusal(finish_reason: &str, message: &Value) -> bool {
    let reason = finish_reason.to_lowercase();
    let is_empty = message["content"].as_str().map_or(message["content"].is_null(), str::is_empty)
        && message["tool_calls"][0].is_null();
    FILTERED.iter().any(|word| reason.contains(word))
        || message["refusal"].as_str().is_some_and(|refusal| !refusal.is_empty())
        || is_empty && !ORDINARY_ENDS.iter().any(|word| reason.is_empty() || reason.contains(word))
}

pub(super) fn chat(body: &[u8], key: Hash, address: &Address) -> Result<Reply, Fault> {
    let mut json: Value = serde_json::from_slice(body).unwrap_or_default();
    redact(&mut json, address);
    let choice = &json["choices"][0];
    let message = &choice["message"];
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let finish_reason = text(&choice["finish_reason"]).unwrap_or_default();
    let tokens = tokens(&json["usage"]);
    if !choice["error"].is_null() {
        return Err(fault("a chat completion", body, address));
    } else if BROKEN_OFF.contains(&finish_reason.as_str()) {
        return Err(Fault::Broken(format!("the reply was broken off ({finish_reason})")));
    } else if is_refusal(&finish_reason, message) {
        return Ok(Reply::new(Outcome::Error(ModelError::Refused), tokens));
    }
    let mut reasoning = text(&message["reasoning_content"]).or_else(|| text(&message["reasoning"]));
    let content = match &message["content"] {
        Value::Null if message.is_object() => None,
        Value::String(content) => Some(content.clone()),
        Value::Array(parts) => {
            reasoning.get_or_insert_with(|| text_of(parts, true));
            Some(text_of(parts, false))
        }
        _ => return Err(fault("a chat completion", body, address)),
    };
    let calls = message["tool_calls"].as_array().into_iter().flatten();
    let tool_calls = (0_u64..).zip(calls).map(|(index, call)| {
        // Some servers make their ids from the time.
        let id = hash_parts([key.as_bytes().as_slice(), &index.to_le_bytes()]).to_hex();
        let arguments = &call["function"]["arguments"];
        ToolCall {
            id: id[..TOOL_CALL_ID_CHARS].to_owned(),
            name: text(&call["function"]["name"]).unwrap_or_default(),
            arguments: text(arguments).unwrap_or_else(|| arguments.to_string()),
        }
    });
    let tool_calls = tool_calls.collect();
    let mut reply = ChatReply { text: content, tool_calls, finish_reason, ..Default::default() };
    if let Some(reasoning) = reasoning.filter(|reasoning| !reasoning.trim().is_empty()) {
        reply.extras.push(REASONING, reasoning);
    }
    reasoning::set_apart(&mut reply);
    let reasoning_state = ReasoningState::of(message, &reply);
    Ok(Reply { reasoning_state, ..Reply::new(Outcome::Chat(reply), tokens) })
}

fn redact(json: &mut Value, address: &Address) {
    match json {
        Value::String(text) => *text = address.redact(text),
        Value::Array(items) => items.iter_mut().for_each(|item| redact(item, address)),
        Value::Object(fields) => fields.values_mut().for_each(|value| redact(value, address)),
        _ => {}
    }
}

/// A list of embeddings, or of a reranker's results.
pub(super) fn values(body: &[u8], count: usize, address: &Address) -> Result<TextValues, Fault> {
    #[derive(Deserialize)]
    struct Response {
        #[serde(alias = "results")]
        data: Vec<Item>,
        #[serde(default)]
        usage: Value,
    }

    #[derive(Deserialize)]
    struct Item {
        /// Servers that speak through protocol buffers leave out a zero.
        #[serde(default)]
        index: usize,
        #[serde(default)]
        embedding: Vec<f32>,
        relevance_score: Option<f32>,
    }

    let Response { mut data, usage } = serde_json::from_slice(body)
        .map_err(|_| fault("a list of embeddings or scores", body, address))?;
    data.sort_by_key(|item| item.index);
    if !data.iter().map(|item| item.index).eq(0..count) {
        return Err(Fault::Broken(format!("the reply lacks one vector for each of {count} texts")));
    }
    let vectors: Vec<Vec<f32>> = data
        .into_iter()
        .map(|item| item.relevance_score.map_or(item.embedding, |it| vec![it]))
        .collect();
    if vectors.iter().any(|vector| vector.is_empty() || vector.len() != vectors[0].len()) {
        return Err(Fault::Broken("the reply's vectors are empty or differ in width".into()));
    }
    if !vectors.iter().flatten().all(|number| number.is_finite()) {
        return Err(Fault::Broken("the reply's vectors are not finite".into()));
    }
    let prompt = usage["prompt_tokens"].as_u64().or(usage["total_tokens"].as_u64());
    Ok(TextValues {
        values: vectors,
        tokens: prompt.map(|prompt| Tokens { prompt, completion: 0 }),
    })
}
