use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Extras, Instant};

/// One thing that the memory is told.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Event {
    pub event_id: String,
    /// When the memory learned of it.
    pub known_at: Instant,
    pub session: u32,
    pub speaker: String,
    pub role: Role,
    pub text: String,
    /// What `text` says, on the structured track.
    pub statement: Option<Statement>,
    pub extras: Extras,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The owner of the memory.
    User,
    Assistant,
    /// Another person in the conversation.
    Person,
    /// Content that nobody vouches for: a web page, a forwarded mail.
    External,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Statement {
    Fact(Fact),
    Correction(Correction),
    Deletion(Deletion),
    Consent(Consent),
    Other(Extras),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Fact {
    pub subject: String,
    pub attribute: String,
    pub value: String,
    pub valid_from: Instant,
    /// Exclusive.
    pub valid_to: Option<Instant>,
    #[serde(default = "full_confidence")]
    #[schemars(range(max = 100))]
    pub confidence: u8,
    #[serde(default)]
    pub sensitivity: Sensitivity,
}

fn full_confidence() -> u8 {
    100
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Sensitivity {
    #[default]
    Open,
    Personal,
    Restricted,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Correction {
    pub corrects_event_id: String,
    pub replacement: Fact,
}

/// One attribute of a subject, or all of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Topic {
    pub subject: String,
    pub attribute: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Deletion {
    pub topic: Topic,
    pub mode: DeletionMode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DeletionMode {
    Archive,
    Restore,
    Erase,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Consent {
    pub person: String,
    pub scope: ConsentScope,
    pub granted: bool,
    /// Exclusive.
    pub until: Option<Instant>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ConsentScope {
    Contact,
    Disclose(Topic),
    Other(Extras),
}
