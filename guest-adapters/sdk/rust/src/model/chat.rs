use super::{ModelError, chat_all};
use crate::Extras;

/// A conversation for a chat model to continue. Sending it again gets a reply of its own, so
/// retries and votes work.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ChatRequest {
    /// One of the operator's aliases; `None` means the default.
    pub model: Option<String>,
    /// The conversation so far.
    pub messages: Vec<Message>,
    /// The form that the reply must take.
    pub format: ReplyFormat,
    /// What the model may call.
    pub tools: Vec<Tool>,
    /// The longest reply.
    pub max_tokens: Option<u32>,
    /// `None` leaves it to the host.
    pub temperature: Option<f32>,
    /// Further settings.
    pub extras: Extras,
}

impl ChatRequest {
    /// An empty conversation for the default model.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a message.
    pub fn message(mut self, message: impl Into<Message>) -> Self {
        self.messages.push(message.into());
        self
    }

    /// Adds a system message.
    pub fn system(self, content: impl Into<String>) -> Self {
        self.message(Message::new("system", content))
    }

    /// Adds a user message.
    pub fn user(self, content: impl Into<String>) -> Self {
        self.message(Message::new("user", content))
    }

    /// Adds an assistant message.
    pub fn assistant(self, content: impl Into<String>) -> Self {
        self.message(Message::new("assistant", content))
    }

    /// Picks a model by one of the operator's aliases.
    pub fn model(self, alias: impl Into<String>) -> Self {
        Self { model: Some(alias.into()), ..self }
    }

    /// Asks for a JSON object.
    pub fn json(self) -> Self {
        Self { format: ReplyFormat::Json, ..self }
    }

    /// Asks for JSON that follows a schema, given as text or as a `serde_json::Value`.
    pub fn json_schema(self, schema: impl ToString) -> Self {
        Self { format: ReplyFormat::JsonSchema(schema.to_string()), ..self }
    }

    /// Offers a tool.
    pub fn tool(mut self, tool: Tool) -> Self {
        self.tools.push(tool);
        self
    }

    /// Limits the reply's length.
    pub fn max_tokens(self, max_tokens: u32) -> Self {
        Self { max_tokens: Some(max_tokens), ..self }
    }

    /// Sets the sampling temperature.
    pub fn temperature(self, temperature: f32) -> Self {
        Self { temperature: Some(temperature), ..self }
    }

    /// Sends it and waits. [`chat_all`] sends several at once.
    pub fn send(self) -> Result<ChatReply, ModelError> {
        chat_all([self]).pop().expect("the host replies to every request")
    }
}

/// The form of a reply.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReplyFormat {
    /// Any text.
    #[default]
    Text,
    /// A JSON object.
    Json,
    /// JSON that follows this JSON Schema.
    JsonSchema(String),
}

/// One turn of a conversation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// `system`, `user`, `assistant` or `tool`.
    pub role: String,
    /// What it says.
    pub content: String,
    /// The tools that an assistant message calls.
    pub tool_calls: Vec<ToolCall>,
    /// The call that a tool message answers.
    pub tool_call_id: Option<String>,
}

impl Message {
    /// A message of plain text.
    pub fn new(role: impl Into<String>, content: impl Into<String>) -> Self {
        let (role, content) = (role.into(), content.into());
        Self { role, content, tool_calls: Vec::new(), tool_call_id: None }
    }

    /// What a tool returned.
    pub fn tool_result(call: &ToolCall, content: impl Into<String>) -> Self {
        Self { tool_call_id: Some(call.id.clone()), ..Self::new("tool", content) }
    }
}

impl From<ChatReply> for Message {
    fn from(reply: ChatReply) -> Self {
        let message = Self::new("assistant", reply.text.unwrap_or_default());
        Self { tool_calls: reply.tool_calls, ..message }
    }
}

/// A function that a model may ask the adapter to call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tool {
    /// What the model calls it.
    pub name: String,
    /// What it does, for the model to read.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub parameters_schema: String,
}

impl Tool {
    /// A tool whose schema is given as text or as a `serde_json::Value`.
    pub fn new(
        name: impl Into<String>,
        description: impl Into<String>,
        parameters_schema: impl ToString,
    ) -> Self {
        let parameters_schema = parameters_schema.to_string();
        Self { name: name.into(), description: description.into(), parameters_schema }
    }
}

/// A model's wish to call a tool.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ToolCall {
    /// Ties the result to the call.
    pub id: String,
    /// The tool's name.
    pub name: String,
    /// JSON, as the model wrote it.
    pub arguments: String,
}

impl ToolCall {
    /// A call for a scripted reply.
    pub fn new(id: impl Into<String>, name: impl Into<String>, arguments: impl ToString) -> Self {
        Self { id: id.into(), name: name.into(), arguments: arguments.to_string() }
    }
}

/// What a chat model said.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChatReply {
    /// Missing when the model only calls tools, or spends all its tokens on reasoning.
    pub text: Option<String>,
    /// The tools that it wants called.
    pub tool_calls: Vec<ToolCall>,
    /// Usually `stop`, `length` or `tool_calls`.
    pub finish_reason: String,
    /// What else the host has to say about it.
    pub extras: Extras,
}

impl ChatReply {
    /// A finished reply, for a scripted model.
    pub fn from_text(text: impl Into<String>) -> Self {
        Self { text: Some(text.into()), finish_reason: "stop".to_owned(), ..Self::default() }
    }

    /// A reply that calls tools, for a scripted model.
    pub fn from_tool_calls(calls: impl IntoIterator<Item = ToolCall>) -> Self {
        let tool_calls = calls.into_iter().collect();
        Self { tool_calls, finish_reason: "tool_calls".to_owned(), ..Self::default() }
    }
}
