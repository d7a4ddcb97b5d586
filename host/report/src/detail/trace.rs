//! An adapter's log and model calls.

use anyhow::Result;
use longarc_models::REASONING;
use longarc_models::recording::{Exchange, Outcome, Reader};
use serde::Serialize;
use serde_json::Value;

use super::Bounds;

#[derive(Default, Serialize)]
pub struct Trace {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub log: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub model_calls: Vec<Call>,
    /// Calls that came before those, or that the recording does not have.
    #[serde(skip_serializing_if = "is_zero")]
    pub omitted_calls: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

#[derive(Serialize)]
pub struct Call {
    pub model: String,
    pub messages: Vec<Turn>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<String>,
    pub reply: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<u64>,
}

#[derive(Serialize)]
pub struct Turn {
    pub role: String,
    pub text: String,
}

impl Trace {
    pub(super) fn new(
        log: &str,
        keys: &[String],
        recording: &Reader,
        bounds: Bounds,
    ) -> Result<Self> {
        if !bounds.has_details {
            return Ok(Self::default());
        }
        let mut model_calls = Vec::new();
        for key in &keys[keys.len().saturating_sub(bounds.calls)..] {
            model_calls.extend(recording.exchange(key)?.map(|it| Call::new(it, bounds)));
        }
        Ok(Self {
            log: bounds.end(log),
            omitted_calls: keys.len() - model_calls.len(),
            model_calls,
        })
    }
}

impl Call {
    fn new(Exchange { model, request, reply }: Exchange, bounds: Bounds) -> Self {
        let messages = request["messages"].as_array().map_or(&[][..], Vec::as_slice);
        let skipped = messages.len().saturating_sub(bounds.passages);
        let gap = Turn { role: "earlier messages".into(), text: format!("[…] {skipped} more") };
        let turn = |message: &Value| {
            let content = message["content"].as_str().map(str::to_owned);
            let parts = content.into_iter().chain(message.get("tool_calls").map(Value::to_string));
            Turn {
                role: bounds.start(message["role"].as_str().unwrap_or_default()),
                text: bounds.both_ends(&parts.collect::<Vec<_>>().join("\n")),
            }
        };
        let turns = messages[skipped..].iter().map(turn);

        let mut reasoning = None;
        let mut lines = match reply.outcome {
            Outcome::Chat(chat) => {
                reasoning = chat.extras.get(REASONING).map(|text| bounds.both_ends(text));
                let calls =
                    chat.tool_calls.iter().map(|it| format!("{}({})", it.name, it.arguments));
                chat.text.iter().cloned().chain(calls).collect()
            }
            Outcome::Embedding | Outcome::Score(_) => Vec::new(),
            Outcome::Error(error) => vec![format!("(error: {})", serde_json::json!(error))],
        };
        lines.extend(reply.notes.iter().map(|note| format!("({note})")));
        Self {
            model,
            messages: (skipped > 0).then_some(gap).into_iter().chain(turns).collect(),
            reasoning,
            reply: bounds.start(&lines.join("\n")),
            tokens: reply.tokens.map(|tokens| tokens.prompt.saturating_add(tokens.completion)),
        }
    }
}
