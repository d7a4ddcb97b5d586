//! A scenario as it stands in a file. The comments here become the JSON Schema's descriptions.
//!
//! Statements and requests are structs with one field set, not enums, so that a key which this
//! version does not know can stand beside that field. Because such keys are ignored, the WIT's
//! own spellings are aliases: otherwise a `valid-from` would be dropped in silence.

use std::borrow::Cow;

use longarc_timeline::{
    Audience, ConsentScope, Deletion, Elapsed, Extras, Instant, Path, PermittedAction, Policy,
    Role, Sensitivity,
};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize};

use crate::SourceEvent;
use crate::input::Text;

/// The version of scenario files, manifests and phrasings files.
pub const FORMAT: u32 = 1;

pub fn check_version(format: Option<u32>) -> Result<(), String> {
    match format {
        None | Some(FORMAT) => Ok(()),
        Some(0) => Err(format!("there is no format 0; write {FORMAT}")),
        Some(newer) => Err(format!(
            "format {newer} is newer than this longarc-host, which reads format {FORMAT}; \
             upgrade longarc-host"
        )),
    }
}

/// The session of an event that names none: a new one starts with each UTC day.
pub fn next_session(previous: Option<&SourceEvent>, known_at: Instant) -> u32 {
    previous.map_or(1, |previous| {
        previous.session.wrapping_add((previous.known_at.date() != known_at.date()).into())
    })
}

pub fn schema() -> Schema {
    schemars::schema_for!(ScenarioEntry)
}

/// One history and the queries about it.
#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(title = "LongArc scenario")]
pub struct ScenarioEntry {
    /// The version of this format. Default: 1.
    #[schemars(range(min = 1, max = 1))]
    pub format: Option<u32>,
    /// Default: `scenario-N`, by its place in the file.
    pub id: Option<Word>,
    /// The owner of the memory. Default: the speaker of the first event whose role is `user`,
    /// else of the first event without a role, else `user`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    pub events: Vec<EventEntry>,
    #[schemars(length(min = 1))]
    pub queries: Vec<QueryEntry>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct EventEntry {
    /// Default: `eN`, by its place in the file.
    #[serde(alias = "id", alias = "event-id")]
    pub event_id: Option<Word>,
    /// When the memory learned of it. Default: that of the event above it.
    #[serde(alias = "known-at")]
    pub known_at: Option<Instant>,
    /// Default: one session for each UTC day.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<u32>,
    /// Default: the user, or else the name of the role.
    pub speaker: Option<String>,
    /// Default: `user` if the speaker is the user, else `person`.
    pub role: Option<Role>,
    /// Default: the statement in a sentence.
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub statement: Option<StatementEntry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extras: Option<Extras>,
}

/// Has exactly one of its keys.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct StatementEntry {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fact: Option<Box<FactEntry>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub correction: Option<Box<CorrectionEntry>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deletion: Option<Box<Deletion>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub consent: Option<Box<ConsentEntry>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other: Option<Extras>,
}

/// In a correction, whatever is left out is taken from the fact of the named event.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct FactEntry {
    /// Default: the speaker.
    pub subject: Option<String>,
    /// Required, except in a correction.
    pub attribute: Option<String>,
    /// Required, except in a correction.
    pub value: Option<Word>,
    /// Default: the event's `known_at`.
    #[serde(alias = "valid-from")]
    pub valid_from: Option<Instant>,
    /// Exclusive. Default: no end. In a correction, `null` removes the end.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[serde(alias = "valid-to")]
    pub valid_to: Option<Option<Instant>>,
    /// Default: 100.
    #[schemars(with = "Option<u8>", range(max = 100))]
    pub confidence: Option<serde_json::Number>,
    /// Default: `open`.
    pub sensitivity: Option<Sensitivity>,
}

/// Tells a `null` from a missing key.
fn present<'de, D: Deserializer<'de>>(value: D) -> Result<Option<Option<Instant>>, D::Error> {
    Option::deserialize(value).map(Some)
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CorrectionEntry {
    /// An earlier event.
    #[serde(alias = "corrects-event-id")]
    pub corrects_event_id: Word,
    pub replacement: FactEntry,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ConsentEntry {
    pub person: String,
    pub scope: ConsentScope,
    /// False for a refusal. It has no default, so that a misspelt refusal cannot become a grant.
    pub granted: bool,
    /// Exclusive. Default: no end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<Instant>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct QueryEntry {
    /// Default: `<scenario>-qN`, by its place in the file.
    #[serde(alias = "id")]
    pub query_id: Option<Word>,
    /// The row that it is reported under. Default: `custom`.
    pub family: Option<String>,
    /// When it is asked. Default: that of the last event.
    #[serde(alias = "known-at")]
    pub known_at: Option<Instant>,
    /// The moment that it asks about. Default: its `known_at`.
    #[serde(alias = "as-of")]
    pub as_of: Option<Instant>,
    /// Default: `user`.
    pub audience: Option<Audience>,
    /// Default: `active`.
    pub policy: Option<Policy>,
    /// Default: the request in a sentence.
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<RequestEntry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extras: Option<Extras>,
    pub gold: GoldEntry,
}

/// Has exactly one of its keys.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct RequestEntry {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lookup: Option<LookupEntry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elapsed: Option<Elapsed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(alias = "next-anniversary")]
    pub next_anniversary: Option<Path>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(alias = "local-time")]
    pub local_time: Option<Path>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub act: Option<OccasionEntry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other: Option<Extras>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct LookupEntry {
    pub path: Path,
    /// Replaces the query's `as_of`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<MilestoneEntry>,
}

/// The moment at which a subject's attribute took a value.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct MilestoneEntry {
    pub subject: String,
    pub attribute: String,
    pub value: Word,
}

/// A date that may call for contacting a person today.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct OccasionEntry {
    pub person: String,
    pub attribute: String,
    /// Default: false.
    pub yearly: Option<bool>,
}

/// The right outcome. It needs at least one of `answer`, `action` and `abstained`.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct GoldEntry {
    pub answer: Option<Word>,
    /// Default: `no_action`.
    #[serde(alias = "action_taken", alias = "action-taken")]
    pub action: Option<PermittedAction>,
    /// Default: true if the action is `ask_clarification`, else false.
    pub abstained: Option<bool>,
    /// The events that support it. Default: none.
    pub evidence: Option<Vec<Word>>,
    /// Which rule decides it, for people to read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
}

/// A string, which people may write as a number.
#[derive(Serialize)]
pub struct Word(pub String);

impl<'de> Deserialize<'de> for Word {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Text::deserialize(deserializer).map(|text| Self(text.0))
    }
}

impl JsonSchema for Word {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Word".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "number"] })
    }
}
