//! `POST /v1/chat/completions`.

use longarc_timeline::Extras;
use longarc_timeline::model::{
    ApiResponse, ChatReply, ChatRequest, Message, ReplyFormat, Tool, ToolCall,
};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{ApiError, Texts, json_response, parse};
use crate::{REASONING, Usage};

const NO_PARAMETERS: &str = r#"{"type":"object","properties":{}}"#;
const ID_CHARACTERS: usize = 24;

/// A reply, with what only this API tells an adapter.
pub(crate) struct Completion {
    pub reply: ChatReply,
    pub usage: Usage,
    /// The reply's hash in the recording.
    pub id: blake3::Hash,
}

impl Completion {
    pub(super) fn id(&self, prefix: &str) -> String {
        format!("{prefix}{}", &self.id.to_hex()[..ID_CHARACTERS])
    }
}

#[derive(Deserialize)]
struct Body {
    #[serde(default)]
    model: String,
    messages: Vec<WireMessage>,
    response_format: Option<WireFormat>,
    tools: Option<Vec<Function<Definition>>>,
    tool_choice: Option<ToolChoice>,
    max_tokens: Option<u32>,
    max_completion_tokens: Option<u32>,
    temperature: Option<f32>,
    top_p: Option<f64>,
    seed: Option<i64>,
    stop: Option<Texts>,
    reasoning_effort: Option<String>,
    n: Option<u32>,
    logprobs: Option<bool>,
    stream: Option<bool>,
    stream_options: Option<StreamOptions>,
}

#[derive(Deserialize)]
pub(super) struct WireMessage {
    role: String,
    content: Option<Content>,
    tool_calls: Option<Vec<WireToolCall>>,
    tool_call_id: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "content that is a string or a list of text parts")]
enum Content {
    Text(String),
    Parts(Vec<TextPart>),
}

#[derive(Deserialize)]
struct TextPart {
    text: String,
}

#[derive(Deserialize)]
struct WireToolCall {
    id: String,
    function: Invocation,
}

#[derive(Deserialize)]
struct Invocation {
    name: String,
    arguments: String,
}

#[derive(Deserialize)]
struct Function<T> {
    function: T,
}

#[derive(Deserialize)]
struct Definition {
    name: String,
    description: Option<String>,
    parameters: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a `tool_choice` that is a word or names a function")]
enum ToolChoice {
    Mode(String),
    Named(Function<Name>),
}

#[derive(Deserialize)]
struct Name {
    name: String,
}

#[derive(Deserialize)]
struct WireFormat {
    r#type: String,
    json_schema: Option<Schema>,
}

/// It stays as it was written, because models fill in properties in that order.
#[derive(Deserialize)]
pub(super) struct Schema {
    pub schema: Option<Box<RawValue>>,
    pub strict: Option<bool>,
}

#[derive(Deserialize)]
struct StreamOptions {
    include_usage: Option<bool>,
}

pub(crate) struct Format {
    model: String,
    is_stream: bool,
    streams_usage: bool,
}

pub(super) fn read(
    body: &str,
    alias: impl Fn(&str) -> Option<String>,
) -> Result<(ChatRequest, Format), ApiError> {
    let body: Body = parse(body)?;
    if body.n.is_some_and(|choices| choices != 1) {
        return Err(ApiError::unsupported("`n`", "send the request that many times"));
    }
    if body.logprobs == Some(true) {
        return Err(ApiError::unsupported("`logprobs`", "leave it out"));
    }
    let mut tools: Vec<Tool> =
        body.tools.into_iter().flatten().map(|it| it.function.into()).collect();
    let tool_choice = body.tool_choice.map(|choice| match choice {
        ToolChoice::Mode(mode) => mode,
        // Not every endpoint takes a name, and this comes to the same.
        ToolChoice::Named(Function { function }) => {
            tools.retain(|tool| tool.name == function.name);
            "required".to_owned()
        }
    });
    if tool_choice.as_deref() == Some("required") && tools.is_empty() {
        return Err(ApiError::invalid("`tool_choice` asks for a tool that is not among `tools`"));
    }
    let mut extras = extras([
        ("top_p", body.top_p.map(|p| p.to_string())),
        ("seed", body.seed.map(|seed| seed.to_string())),
        ("reasoning_effort", body.reasoning_effort),
        ("tool_choice", tool_choice.filter(|_| !tools.is_empty())),
    ]);
    body.stop.into_iter().flat_map(Vec::from).for_each(|stop| extras.push("stop", stop));
    let request = ChatRequest {
        model: alias(&body.model),
        messages: body.messages.into_iter().map(Message::from).collect(),
        format: match body.response_format {
            Some(format) => reply_format(&format.r#type, format.json_schema, &mut extras)?,
            None => ReplyFormat::Text,
        },
        tools,
        max_tokens: body.max_completion_tokens.or(body.max_tokens),
        temperature: body.temperature,
        extras,
    };
    let streams_usage = body.stream_options.is_some_and(|it| it.include_usage == Some(true));
    Ok((request, Format { model: body.model, is_stream: body.stream == Some(true), streams_usage }))
}

pub(super) fn extras<const N: usize>(values: [(&str, Option<String>); N]) -> Extras {
    Extras(values.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect())
}

pub(super) fn reply_format(
    kind: &str,
    schema: Option<Schema>,
    extras: &mut Extras,
) -> Result<ReplyFormat, ApiError> {
    match (kind, schema) {
        ("text", _) => Ok(ReplyFormat::Text),
        ("json_object", _) => Ok(ReplyFormat::Json),
        ("json_schema", Some(Schema { schema: Some(schema), strict })) => {
            if strict == Some(true) {
                extras.push("strict", "true");
            }
            Ok(ReplyFormat::JsonSchema(schema.get().to_owned()))
        }
        _ => Err(ApiError::invalid(
            "a format is `text`, `json_object`, or `json_schema` with a `schema`",
        )),
    }
}

impl From<WireMessage> for Message {
    fn from(WireMessage { role, content, tool_calls, tool_call_id }: WireMessage) -> Self {
        let content = match content {
            None => String::new(),
            Some(Content::Text(text)) => text,
            Some(Content::Parts(parts)) => {
                parts.into_iter().map(|part| part.text).collect::<Vec<_>>().join("\n")
            }
        };
        let call = |WireToolCall { id, function: Invocation { name, arguments } }| ToolCall {
            id,
            name,
            arguments,
        };
        Self {
            role,
            content,
            tool_calls: tool_calls.into_iter().flatten().map(call).collect(),
            tool_call_id,
        }
    }
}

impl From<Definition> for Tool {
    fn from(Definition { name, description, parameters }: Definition) -> Self {
        let parameters_schema =
            parameters.as_deref().map_or(NO_PARAMETERS, RawValue::get).to_owned();
        Self { name, description: description.unwrap_or_default(), parameters_schema }
    }
}

impl Format {
    pub fn respond(&self, completion: &Completion) -> ApiResponse {
        let Completion { reply, usage, .. } = completion;
        let mut message = json!({ "role": "assistant", "content": reply.text });
        if let Some(reasoning) = reply.extras.get(REASONING) {
            message["reasoning_content"] = reasoning.into();
        }
        let call = |(index, ToolCall { id, name, arguments }): (usize, &ToolCall)| {
            let function = json!({ "name": name, "arguments": arguments });
            let mut call = json!({ "id": id, "type": "function", "function": function });
            if self.is_stream {
                call["index"] = index.into();
            }
            call
        };
        if !reply.tool_calls.is_empty() {
            message["tool_calls"] = reply.tool_calls.iter().enumerate().map(call).collect();
        }
        let finish_reason = match reply.finish_reason.as_str() {
            "length" => "length",
            _ if !reply.tool_calls.is_empty() => "tool_calls",
            _ => "stop",
        };
        let usage = json!({
            "prompt_tokens": usage.prompt_tokens,
            "completion_tokens": usage.completion_tokens,
            "total_tokens": usage.tokens(),
        });
        let envelope = |object: &str, choices: Value, usage: &Value| {
            let (id, model) = (completion.id("chatcmpl-"), &self.model);
            json!({ "id": id, "object": object, "created": 0, "model": model, "choices": choices, "usage": usage })
        };
        if !self.is_stream {
            let choices =
                json!([{ "index": 0, "message": message, "finish_reason": finish_reason }]);
            return json_response(200, &envelope("chat.completion", choices, &usage));
        }

        // The reply is whole by now, so it comes as one chunk.
        let mut chunks = vec![
            (json!([{ "index": 0, "delta": message, "finish_reason": null }]), &Value::Null),
            (json!([{ "index": 0, "delta": {}, "finish_reason": finish_reason }]), &Value::Null),
        ];
        chunks.extend(self.streams_usage.then(|| (json!([]), &usage)));
        let event = |(choices, usage)| {
            format!("data: {}\n\n", envelope("chat.completion.chunk", choices, usage))
        };
        let body = chunks.into_iter().map(event).collect::<String>() + "data: [DONE]\n\n";
        ApiResponse { status: 200, content_type: "text/event-stream".into(), body }
    }
}
