//! A chat request in the one form that is checked, hashed, recorded and sent.

use std::sync::Arc;

use longarc_timeline::model::{ChatRequest, Message, ModelError, ReplyFormat, Tool};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::budget::RequestSize;
use crate::prompt::estimate_tokens;
use crate::reasoning::ReasoningState;
use crate::{RequestExtras, Tokens};

/// What a reply may take, for the budget's purposes, if its request sets no cap.
const UNCAPPED_REPLY_TOKENS: u64 = 32_768;
const MAX_REQUEST_BYTES: usize = 32 << 20;
const MAX_TOOLS: usize = 128;
const MAX_TOOL_NAME_BYTES: usize = 64;
const MAX_STOPS: usize = 4;
const MAX_TEMPERATURE: f32 = 2.0;
const ROLES: &[&str] = &["system", "developer", "user", "assistant", "tool"];
const TOOL_CHOICES: &[&str] = &["auto", "none", "required"];
const EFFORTS: &[&str] = &["none", "minimal", "low", "medium", "high", "xhigh"];

/// The body of a request to `chat/completions`. Recording keys are made from its JSON, so a change
/// to that JSON makes every recording miss.
#[derive(Clone, Serialize)]
pub(crate) struct Body {
    pub model: String,
    pub messages: Vec<WireMessage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response_format: Option<Format>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<WireTool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temperature: Option<f32>,
    #[serde(flatten)]
    pub parameters: Map<String, Value>,
}

impl Body {
    pub fn has_tools(&self) -> bool {
        !self.tools.is_empty()
    }

    /// Replaces what the request has under `name`.
    pub fn set(&mut self, name: &str, value: Value) {
        match name {
            "temperature" => self.temperature = None,
            "response_format" => self.response_format = None,
            _ => {}
        }
        self.parameters.insert(name.to_owned(), value);
    }
}

#[derive(Clone, Default, Serialize)]
pub(crate) struct WireMessage {
    pub role: String,
    pub content: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tool_calls: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_call_id: Option<String>,
    /// Empty in the canonical form.
    #[serde(flatten)]
    pub state: Map<String, Value>,
}

#[derive(Clone, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Format {
    JsonObject,
    JsonSchema { json_schema: NamedSchema },
}

/// Schemas stay as they were written, because models fill in properties in that order.
#[derive(Clone, Serialize)]
pub(crate) struct NamedSchema {
    name: &'static str,
    pub schema: Box<RawValue>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub strict: bool,
}

#[derive(Clone, Serialize)]
#[serde(tag = "type", content = "function", rename_all = "snake_case")]
enum WireTool {
    Function { name: String, description: String, parameters: Box<RawValue> },
}

/// A request that has passed every check.
pub(crate) struct Chat {
    pub body: Body,
    pub json: String,
    pub estimated_tokens: u64,
    /// The JSON of what the operator adds to the model's requests.
    pub extras: Option<String>,
    /// By the place of the message that repeats an earlier reply.
    pub reasoning_states: Vec<(usize, Arc<ReasoningState>)>,
}

impl Chat {
    pub fn new(model: &str, request: ChatRequest) -> Result<Self, ModelError> {
        let body = body(model, request).map_err(ModelError::Invalid)?;
        let json = serde_json::to_string(&body).map_err(|e| ModelError::Invalid(e.to_string()))?;
        if json.len() > MAX_REQUEST_BYTES {
            return Err(ModelError::TooLong);
        }
        let estimated_tokens = estimate_tokens(&json);
        Ok(Self { body, json, estimated_tokens, extras: None, reasoning_states: Vec::new() })
    }

    pub fn with_extras(self, extras: Option<&RequestExtras>) -> Self {
        Self { extras: extras.map(RequestExtras::to_json), ..self }
    }

    /// `find` takes the id of a tool call.
    pub fn with_reasoning_states(self, find: impl Fn(&str) -> Option<Arc<ReasoningState>>) -> Self {
        let of = |message: &WireMessage| {
            message.tool_calls.iter().find_map(|it| find(it["id"].as_str()?))
        };
        let states =
            self.body.messages.iter().enumerate().filter_map(|(at, it)| Some((at, of(it)?)));
        Self { reasoning_states: states.collect(), ..self }
    }

    /// No token is shorter than a byte of what is `sent`.
    pub fn size(&self, sent: &str) -> RequestSize {
        let cap = self.body.parameters.get("max_tokens").and_then(Value::as_u64);
        // The operator's additions may lift the cap.
        let completion = cap.filter(|_| self.extras.is_none()).unwrap_or(UNCAPPED_REPLY_TOKENS);
        let at_most = Tokens { prompt: sent.len() as u64, completion };
        RequestSize { estimated_prompt: self.estimated_tokens, at_most }
    }
}

fn require(condition: bool, rule: impl FnOnce() -> String) -> Result<(), String> {
    if condition { Ok(()) } else { Err(rule()) }
}

fn body(model: &str, request: ChatRequest) -> Result<Body, String> {
    require(!request.messages.is_empty(), || "a request needs a message".into())?;
    require(request.tools.len() <= MAX_TOOLS, || format!("more than {MAX_TOOLS} tools"))?;
    require(request.max_tokens != Some(0), || "max-tokens must be at least 1".into())?;
    require(request.temperature.is_none_or(|t| (0.0..=MAX_TEMPERATURE).contains(&t)), || {
        format!("the temperature must be from 0 to {MAX_TEMPERATURE}")
    })?;
    let strict = request.extras.get("strict") == Some("true");
    Ok(Body {
        model: model.to_owned(),
        parameters: parameters(&request)?,
        messages: request.messages.into_iter().map(message).collect::<Result<_, _>>()?,
        response_format: match &request.format {
            ReplyFormat::Text => None,
            ReplyFormat::Json => Some(Format::JsonObject),
            ReplyFormat::JsonSchema(text) => Some(Format::JsonSchema {
                json_schema: NamedSchema { name: "reply", schema: schema(text)?, strict },
            }),
        },
        tools: request.tools.into_iter().map(tool).collect::<Result<_, _>>()?,
        // -0 and 0 are one temperature.
        temperature: request.temperature.map(f32::abs),
    })
}

/// Only the extras that are named here have any effect, and only on the body.
fn parameters(request: &ChatRequest) -> Result<Map<String, Value>, String> {
    let mut parameters = Map::new();
    parameters.extend(request.max_tokens.map(|cap| ("max_tokens".into(), cap.into())));
    let mut stops = Vec::new();
    for (name, text) in &request.extras.0 {
        let one_of = |words: &[&str]| words.contains(&text.as_str()).then(|| text.as_str().into());
        let value: Option<Value> = match name.as_str() {
            "seed" => text.parse::<i64>().ok().map(Into::into),
            "top_p" => text.parse().ok().filter(|p| (0.0..=1.0_f64).contains(p)).map(Into::into),
            "tool_choice" => one_of(TOOL_CHOICES),
            "reasoning_effort" => one_of(EFFORTS),
            "stop" => {
                stops.push(text.as_str());
                (stops.len() <= MAX_STOPS && !text.is_empty()).then(|| stops.clone().into())
            }
            _ => continue,
        };
        let value = value.ok_or_else(|| format!("the extra {name} has an invalid value"))?;
        parameters.insert(name.clone(), value);
    }
    parameters.sort_keys();
    Ok(parameters)
}

fn message(message: Message) -> Result<WireMessage, String> {
    let Message { role, content, tool_calls, tool_call_id } = message;
    require(ROLES.contains(&role.as_str()), || format!("a role is one of {}", ROLES.join(", ")))?;
    require((role == "tool") == tool_call_id.is_some(), || {
        "a message has a tool-call-id if and only if its role is tool".into()
    })?;
    require(tool_calls.is_empty() || role == "assistant", || {
        "only an assistant's message can have tool calls".into()
    })?;
    let tool_calls = tool_calls.into_iter().map(|call| {
        let function = serde_json::json!({ "arguments": call.arguments, "name": call.name });
        serde_json::json!({ "function": function, "id": call.id, "type": "function" })
    });
    Ok(WireMessage {
        role,
        content,
        tool_calls: tool_calls.collect(),
        tool_call_id,
        state: Map::new(),
    })
}

fn tool(tool: Tool) -> Result<WireTool, String> {
    let Tool { name, description, parameters_schema } = tool;
    let plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    require(plain && (1..=MAX_TOOL_NAME_BYTES).contains(&name.len()), || {
        format!("a tool's name is 1 to {MAX_TOOL_NAME_BYTES} letters, digits, _ or -")
    })?;
    Ok(WireTool::Function { name, description, parameters: schema(&parameters_schema)? })
}

fn schema(text: &str) -> Result<Box<RawValue>, String> {
    // Unlike a raw value, a map is parsed with a limit on nesting.
    serde_json::from_str::<Map<String, Value>>(text)
        .and_then(|_| serde_json::from_str(text))
        .map_err(|_| "a schema must be a JSON object".to_owned())
}

#[cfg(test)]
mod tests {
    use longarc_timeline::Extras;

    use super::*;

    fn hello() -> ChatRequest {
        let message = Message { role: "user".into(), content: "hi".into(), ..Message::default() };
        ChatRequest { messages: vec![message], ..ChatRequest::default() }
    }

    fn extras(pairs: &[(&str, &str)]) -> Extras {
        Extras(pairs.iter().map(|&(name, value)| (name.into(), value.into())).collect())
    }

    #[test]
    fn the_canonical_form_never_changes() {
        let request = ChatRequest {
            format: ReplyFormat::JsonSchema(r#" {"z":1,"a":2}"#.into()),
            tools: vec![Tool {
                name: "find".into(),
                description: "Finds.".into(),
                parameters_schema: "{}".into(),
            }],
            max_tokens: Some(5),
            temperature: Some(0.7),
            extras: extras(&[("stop", "."), ("model", "other"), ("seed", "3"), ("stream", "true")]),
            ..hello()
        };
        let expected = concat!(
            r#"{"model":"m","messages":[{"role":"user","content":"hi"}],"response_format":"#,
            r#"{"type":"json_schema","json_schema":{"name":"reply","schema":{"z":1,"a":2}}},"#,
            r#""tools":[{"type":"function","function":{"name":"find","description":"Finds.","#,
            r#""parameters":{}}}],"temperature":0.7,"max_tokens":5,"seed":3,"stop":["."]}"#
        );
        assert_eq!(Chat::new("m", request).unwrap().json, expected);
    }

    #[test]
    fn malformed_requests_are_invalid() {
        let schema =
            |text: &str| ChatRequest { format: ReplyFormat::JsonSchema(text.into()), ..hello() };
        let role = |role: &str| ChatRequest {
            messages: vec![Message { role: role.into(), ..Message::default() }],
            ..hello()
        };
        let requests = [
            ChatRequest::default(),
            ChatRequest { temperature: Some(f32::NAN), ..hello() },
            ChatRequest { temperature: Some(-1.0), ..hello() },
            ChatRequest { max_tokens: Some(0), ..hello() },
            ChatRequest { tools: vec![Tool::default()], ..hello() },
            ChatRequest { extras: extras(&[("top_p", "NaN")]), ..hello() },
            ChatRequest { extras: extras(&[("stop", "x"); 5]), ..hello() },
            schema("[]"),
            schema(r#"{}},"model":"other""#),
            schema(&format!("{}1{}", r#"{"a":"#.repeat(10_000), "}".repeat(10_000))),
            role("root"),
            role("tool"),
        ];
        for (index, request) in requests.into_iter().enumerate() {
            assert!(matches!(Chat::new("m", request), Err(ModelError::Invalid(_))), "{index}");
        }
    }
}
