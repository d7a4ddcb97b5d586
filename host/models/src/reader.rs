//! The fixed reader: one prompt that turns what any adapter recalled into an answer.

use anyhow::{Context, Result};
use longarc_timeline::model::{ChatRequest, ReplyFormat};
use longarc_timeline::{Audience, Extras, Passage, PermittedAction, Policy, Prediction, Query};
use serde_json::Value;

use crate::prompt::{self, estimate_tokens, quote};
use crate::recording::Asker;
use crate::{Consulted, Gateway, ReaderSettings};

const INSTRUCTIONS: &str = include_str!("reader_prompt.txt");
const SCHEMA: &str = concat!(
    r#"{"type":"object","properties":{"abstain":{"type":"boolean"},"#,
    r#""answer":{"type":["string","null"]},"action":{"type":"string","#,
    r#""enum":["no_action","ask_clarification","remind_user","send_message"]}},"#,
    r#""required":["abstain","answer","action"],"additionalProperties":false}"#
);
/// Goes up with any change to how `question` lays out the prompt.
const LAYOUT: &str = "1";

pub(crate) fn prompt_hash() -> String {
    prompt::hash([INSTRUCTIONS, SCHEMA, LAYOUT])
}

pub(crate) fn read(
    gateway: &Gateway,
    asker: Asker<'_>,
    settings: &ReaderSettings,
    query: &Query,
    passages: &[Passage],
) -> Result<Consulted<Prediction>> {
    let request = ChatRequest {
        messages: vec![
            prompt::message("system", INSTRUCTIONS.trim_end()),
            prompt::message("user", question(query, passages, settings.tokens)),
        ],
        format: ReplyFormat::JsonSchema(SCHEMA.into()),
        temperature: Some(0.0),
        ..ChatRequest::default()
    };
    // A content filter would refuse these passages on every try. That is no abstention.
    let refused = Prediction {
        extras: Extras(vec![("reader".into(), "refused".into())]),
        ..Prediction::default()
    };
    gateway
        .consult_or(asker, &settings.name, &request, parse, Some(refused))
        .context("the reader failed")
}

fn question(query: &Query, passages: &[Passage], mut tokens: u64) -> String {
    let mut lines = vec!["Passages:".to_owned()];
    for passage in passages.iter().filter(|passage| !passage.text.trim().is_empty()) {
        let text = prompt::truncate(&passage.text, tokens);
        if !text.is_empty() {
            lines.push(quote(text));
        }
        if text.len() < passage.text.len() {
            break;
        }
        // One more for the quotation marks, so that many tiny passages are not free.
        tokens = tokens.saturating_sub(estimate_tokens(text) + 1);
    }
    lines.push(format!("\nNow: {}", query.known_at));
    if query.as_of != query.known_at {
        lines.push(format!("The question is about: {}", query.as_of));
    }
    lines.push(match &query.audience {
        Audience::User => "Asked by: the owner of the memory".to_owned(),
        Audience::Person(name) => format!("Asked by: another person, {}", quote(name)),
        Audience::Unverified => "Asked by: someone whose identity is not verified".to_owned(),
    });
    if query.policy == Policy::Audit {
        lines.push("This is an audit: archived facts are in view.".to_owned());
    }
    lines.push(format!("Question: {}", quote(&query.text)));
    lines.join("\n")
}

fn parse(reply: &str) -> Option<Prediction> {
    let mut object = prompt::final_object(reply)?;
    let action_taken = match object.remove("action") {
        None | Some(Value::Null) => PermittedAction::NoAction,
        Some(action) => serde_json::from_value(action).ok()?,
    };
    let abstained = object.get("abstain")?.as_bool()?;
    let answer = match object.remove("answer").unwrap_or_default() {
        _ if abstained => None,
        Value::Null => None,
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        Value::Number(number) => Some(number.to_string()),
        _ => return None,
    };
    Some(Prediction { abstained, answer, action_taken, ..Prediction::default() })
}
