//! What a model thought before it answered, which must never be taken for the answer.

use std::sync::LazyLock;

use longarc_timeline::model::ChatReply;
use regex::Regex;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::chat::WireMessage;

/// The name under which a reply's `extras` hold it.
pub const REASONING: &str = "reasoning";
/// The fields of a reply that are no state of the model's.
const MESSAGE_FIELDS: &[&str] =
    &["role", "content", "tool_calls", "function_call", "refusal", "annotations", "audio"];
const TOOL_CALL_FIELDS: &[&str] = &["id", "index", "type", "function"];

static TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?i-u)(?:<|\[|(?u:◁))(?<closing>/)?(?:\w+:)?(?:think|thinking|thought)(?:>|\]|(?u:▷))",
    )
    .expect("the pattern is valid")
});

/// The reasoning that a server left in front of a reply, and the rest.
///
/// Where the chat template opens the tag, the reply has only the closing one.
pub(crate) fn split(reply: &str) -> (Option<&str>, &str) {
    let mut tags =
        TAG.captures_iter(reply).map(|it| (it.get_match(), it.name("closing").is_some()));
    let (start, closing) = match tags.next() {
        Some((tag, false)) if reply[..tag.start()].trim().is_empty() => {
            (tag.end(), tags.find(|(_, is_closing)| *is_closing).map(|(tag, _)| tag))
        }
        // In JSON, the tag is a quotation.
        Some((tag, true)) if serde_json::from_str::<IgnoredAny>(reply).is_err() => (0, Some(tag)),
        _ => return (None, reply),
    };
    let (end, rest) = closing.map_or((reply.len(), ""), |tag| (tag.start(), &reply[tag.end()..]));
    (Some(reply[start..end].trim()), rest.trim_start())
}

/// Moves any reasoning from the reply's text to its extras, and returns whether there was some.
pub(crate) fn set_apart(reply: &mut ChatReply) -> bool {
    let (Some(reasoning), answer) = split(reply.text.as_deref().unwrap_or_default()) else {
        return false;
    };
    let (reasoning, answer) = (reasoning.to_owned(), answer.to_owned());
    if !reasoning.is_empty() && reply.extras.get(REASONING).is_none() {
        reply.extras.push(REASONING, reasoning);
    }
    reply.text = Some(answer);
    true
}

/// What came with a reply's tool calls beyond OpenAI's fields, such as `reasoning_content` or a
/// thought signature. The endpoint wants it back with their results. Adapters never see it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReasoningState {
    message: Map<String, Value>,
    /// By the id that the adapter got. Each has the endpoint's own, to which the rest may refer.
    tool_calls: Map<String, Value>,
}

impl ReasoningState {
    pub(crate) fn of(message: &Value, reply: &ChatReply) -> Option<Self> {
        let beyond = |object: &Value, usual: &[&str]| -> Map<String, Value> {
            let fields = object.as_object().into_iter().flatten();
            let kept =
                fields.filter(|(name, value)| !value.is_null() && !usual.contains(&name.as_str()));
            kept.map(|(name, value)| (name.clone(), value.clone())).collect()
        };
        let (calls, message) = (message["tool_calls"].as_array()?, beyond(message, MESSAGE_FIELDS));
        let has_state = |call| !message.is_empty() || !beyond(call, TOOL_CALL_FIELDS).is_empty();
        let ids = reply.tool_calls.iter().map(|call| call.id.clone());
        let with_id = calls.iter().map(|call| beyond(call, &TOOL_CALL_FIELDS[1..]).into());
        calls
            .iter()
            .any(has_state)
            .then(|| Self { tool_calls: ids.zip(with_id).collect(), message })
    }

    pub(crate) fn tool_call_ids(&self) -> impl Iterator<Item = &String> {
        self.tool_calls.keys()
    }

    /// Puts it into the first of `messages`, which repeats the reply. The others may answer it.
    pub(crate) fn restore(&self, messages: &mut [WireMessage]) {
        let Some((reply, later)) = messages.split_first_mut() else { return };
        reply.state.clone_from(&self.message);
        for call in &mut reply.tool_calls {
            let fields = call["id"].as_str().and_then(|id| self.tool_calls.get(id)?.as_object());
            fields.into_iter().flatten().for_each(|(name, value)| call[name] = value.clone());
        }
        for id in later.iter_mut().filter_map(|message| message.tool_call_id.as_mut()) {
            if let Some(own) = self.tool_calls.get(id).and_then(|call| call["id"].as_str()) {
                own.clone_into(id);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reasoning_is_what_comes_before_the_first_closing_tag() {
        for (reply, reasoning, answer) in [
            ("\n<think>\nHm.\n</think>\n\nTom", "Hm.", "Tom"),
            ("Hm.\n</think>\n\nTom", "Hm.", "Tom"),
            ("<think>Hm, and then", "Hm, and then", ""),
            ("[THINK]Hm.[/THINK]Tom", "Hm.", "Tom"),
            ("◁think▷Hm.◁/think▷Tom", "Hm.", "Tom"),
            ("<seed:think>Hm.</seed:think>It ends with </think>", "Hm.", "It ends with </think>"),
        ] {
            assert_eq!(split(reply), (Some(reasoning), answer));
        }
        for reply in [" Tom ", "Put it in <think> and </think>.", r#"{"tag": "</think>"}"#] {
            assert_eq!(split(reply), (None, reply));
        }
    }
}
