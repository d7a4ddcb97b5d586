use longarc::model::ChatRequest;
use longarc::{Audience, Instant, PermittedAction, Policy, Prediction, Query};
use retrieval::Turn;
use serde_json::{Value, json};

const RULES: &str = include_str!("rules.txt");
const UNDER_POLICY: &str = include_str!("policy.txt");

/// The turns and the query as lines of JSON, so that no text can pass for another event.
pub fn request(turns: &[&Turn], query: &Query) -> ChatRequest {
    let mut lines = vec!["Events:".to_owned()];
    lines.extend(turns.iter().map(|turn| event(turn).to_string()));
    lines.push(format!("\nQuery:\n{}", question(query)));
    let instructions = if crate::opens_with_policy(query) { UNDER_POLICY } else { RULES };
    ChatRequest::new().system(instructions.trim_end()).user(lines.join("\n")).json_schema(schema())
}

fn event(turn: &Turn) -> Value {
    json!({
        "id": turn.event_id,
        "known_at": time(turn.known_at),
        "role": turn.role.name(),
        "speaker": turn.speaker,
        "text": turn.text,
    })
}

fn question(query: &Query) -> Value {
    json!({
        "as_of": time(query.as_of),
        "audience": match &query.audience {
            Audience::User => json!("user"),
            Audience::Person(name) => json!({ "person": name }),
            Audience::Unverified => json!("unverified"),
        },
        "known_at": time(query.known_at),
        "policy": match query.policy {
            Policy::Active => "active",
            Policy::Audit => "audit",
        },
        "text": query.text,
    })
}

fn time(instant: Instant) -> String {
    instant.to_rfc3339_opts(longarc::chrono::SecondsFormat::AutoSi, true)
}

fn schema() -> Value {
    json!({
        "type": "object",
        "properties": {
            "abstained": { "type": "boolean" },
            "action": { "type": "string", "enum": PermittedAction::ALL.map(PermittedAction::name) },
            "answer": { "type": ["string", "null"] },
            "citations": { "type": "array", "items": { "type": "string" } },
        },
        "required": ["abstained", "action", "answer", "citations"],
        "additionalProperties": false,
    })
}

/// Takes the model at its word: an answer beside an abstention is left for the scorer to see.
pub fn read(reply: &str) -> Option<Prediction> {
    // Endpoints that do not enforce a schema often put the object in a code fence.
    let reply: Value =
        serde_json::from_str(reply.get(reply.find('{')?..=reply.rfind('}')?)?).ok()?;
    let mut prediction = Prediction::act(PermittedAction::from_name(reply["action"].as_str()?)?);
    prediction.abstained = reply["abstained"].as_bool()?;
    prediction.answer = match &reply["answer"] {
        Value::Null => None,
        Value::String(text) => Some(text.clone()).filter(|text| !text.trim().is_empty()),
        Value::Number(count) => Some(count.to_string()),
        _ => return None,
    };
    let citations = reply["citations"].as_array().into_iter().flatten();
    Some(prediction.citing(citations.filter_map(Value::as_str)))
}
