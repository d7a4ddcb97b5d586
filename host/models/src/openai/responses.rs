//! `POST /v1/responses`, for text in and text out.

use longarc_timeline::model::{ApiResponse, ChatRequest, Message, ReplyFormat};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use serde_json::value::RawValue;

use super::chat::{Completion, Schema, WireMessage, extras, reply_format};
use super::{ApiError, json_response, parse};
use crate::prompt::message;

#[derive(Deserialize)]
struct Body {
    #[serde(default)]
    model: String,
    input: Input,
    instructions: Option<String>,
    text: Option<TextOptions>,
    max_output_tokens: Option<u32>,
    temperature: Option<f32>,
    top_p: Option<f64>,
    reasoning: Option<Reasoning>,
    tools: Option<Vec<IgnoredAny>>,
    stream: Option<bool>,
    previous_response_id: Option<IgnoredAny>,
    conversation: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "an `input` that is a string or a list of messages with text")]
enum Input {
    Text(String),
    Messages(Vec<WireMessage>),
}

#[derive(Deserialize)]
struct TextOptions {
    format: Option<WireFormat>,
}

#[derive(Deserialize)]
struct WireFormat {
    r#type: String,
    schema: Option<Box<RawValue>>,
    strict: Option<bool>,
}

#[derive(Deserialize)]
struct Reasoning {
    effort: Option<String>,
}

pub(crate) struct Format {
    model: String,
}

pub(super) fn read(
    body: &str,
    alias: impl Fn(&str) -> Option<String>,
) -> Result<(ChatRequest, Format), ApiError> {
    let body: Body = parse(body)?;
    if body.tools.is_some_and(|tools| !tools.is_empty()) || body.stream == Some(true) {
        return Err(ApiError::unsupported(
            "a response with `tools` or `stream`",
            "use chat completions",
        ));
    }
    if body.previous_response_id.or(body.conversation).is_some() {
        return Err(ApiError::unsupported("a stored conversation", "send all of it as `input`"));
    }
    let mut messages = Vec::from_iter(body.instructions.map(|text| message("system", text)));
    match body.input {
        Input::Text(text) => messages.push(message("user", text)),
        Input::Messages(input) => messages.extend(input.into_iter().map(Message::from)),
    }
    let mut extras = extras([
        ("top_p", body.top_p.map(|p| p.to_string())),
        ("reasoning_effort", body.reasoning.and_then(|reasoning| reasoning.effort)),
    ]);
    let format = match body.text.and_then(|text| text.format) {
        Some(WireFormat { r#type, schema, strict }) => {
            reply_format(&r#type, Some(Schema { schema, strict }), &mut extras)?
        }
        None => ReplyFormat::Text,
    };
    let request = ChatRequest {
        model: alias(&body.model),
        messages,
        format,
        tools: Vec::new(),
        max_tokens: body.max_output_tokens,
        temperature: body.temperature,
        extras,
    };
    Ok((request, Format { model: body.model }))
}

impl Format {
    pub fn respond(&self, completion: &Completion) -> ApiResponse {
        let Completion { reply, usage, .. } = completion;
        let is_cut_off = reply.finish_reason == "length";
        let status = if is_cut_off { "incomplete" } else { "completed" };
        let text = reply.text.as_deref().unwrap_or_default();
        let output = json!({
            "id": completion.id("msg_"),
            "type": "message",
            "role": "assistant",
            "status": status,
            "content": [{ "type": "output_text", "text": text, "annotations": [] }],
        });
        let response = json!({
            "id": completion.id("resp_"),
            "object": "response",
            "created_at": 0,
            "model": self.model,
            "status": status,
            "incomplete_details": is_cut_off.then(|| json!({ "reason": "max_output_tokens" })),
            "output": [output],
            "tools": [],
            "tool_choice": "auto",
            "parallel_tool_calls": true,
            "usage": {
                "input_tokens": usage.prompt_tokens,
                "input_tokens_details": { "cached_tokens": 0, "cache_write_tokens": 0 },
                "output_tokens": usage.completion_tokens,
                "output_tokens_details": { "reasoning_tokens": 0 },
                "total_tokens": usage.tokens(),
            },
        });
        json_response(200, &response)
    }
}
