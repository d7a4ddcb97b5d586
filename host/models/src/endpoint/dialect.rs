use std::borrow::Cow;

use super::fault::{ErrorBody, Fault};
use crate::chat::{Body, Chat, Format, WireMessage};

/// How an endpoint departs from the canonical request, learnt from its complaints.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Dialect {
    wants_max_completion_tokens: bool,
    lacks_temperature: bool,
    lacks_json_schema: bool,
}

impl Dialect {
    /// Whether the error told anything new. Only complaints that any request would get count,
    /// so that one request cannot change how the others are sent.
    pub fn learn(&mut self, error_body: &ErrorBody) -> bool {
        let before = *self;
        let unsupported = |param: &str| {
            error_body.param == param
                && error_body.is(&["unsupported_parameter", "unsupported_value"])
        };
        self.wants_max_completion_tokens |= unsupported("max_tokens");
        self.lacks_temperature |= unsupported("temperature");
        self.lacks_json_schema |= [
            "This response_format type is unavailable",
            "Invalid parameter: 'response_format' of type 'json_schema' is not supported",
        ]
        .iter()
        .any(|opening| error_body.message.starts_with(opening));
        *self != before
    }

    /// The JSON to send, and a note on each change.
    pub fn translate(self, chat: &Chat) -> Result<(Cow<'_, str>, Vec<String>), Fault> {
        let mut body = Cow::Borrowed(&chat.body);
        let mut notes = Vec::new();
        if self.wants_max_completion_tokens
            && let Some(cap) = body.to_mut().parameters.remove("max_tokens")
        {
            body.to_mut().parameters.insert("max_completion_tokens".into(), cap);
            notes.push("max_tokens was sent as max_completion_tokens".into());
        }
        if self.lacks_temperature && body.to_mut().temperature.take().is_some() {
            notes.push("no temperature was sent, since the model takes none".into());
        }
        let says_json = |message: &WireMessage| message.content.to_lowercase().contains("json");
        match &chat.body.response_format {
            Some(Format::JsonSchema { json_schema }) if self.lacks_json_schema => {
                let instruction = format!("Reply in JSON with this schema: {}", json_schema.schema);
                instruct(body.to_mut(), &instruction);
                body.to_mut().response_format = Some(Format::JsonObject);
                notes.push("the schema was sent in the prompt, since the model takes none".into());
            }
            Some(Format::JsonObject) if !chat.body.messages.iter().any(says_json) => {
                instruct(body.to_mut(), "Reply in JSON.");
                notes.push("the prompt was made to ask for JSON, as JSON mode requires".into());
            }
            _ => {}
        }
        if notes.is_empty() {
            return Ok((Cow::Borrowed(&chat.json), notes));
        }
        let json = serde_json::to_string(&body).map_err(|e| Fault::Fatal(e.to_string()))?;
        Ok((Cow::Owned(json), notes))
    }
}

/// Many chat templates allow a system message in the first place only.
fn instruct(body: &mut Body, instruction: &str) {
    match body.messages.first_mut().filter(|first| first.role == "system") {
        Some(first) => first.content = format!("{}\n\n{instruction}", first.content),
        None => {
            let (role, content) = ("system".into(), instruction.into());
            body.messages.insert(0, WireMessage { role, content, ..WireMessage::default() });
        }
    }
}
