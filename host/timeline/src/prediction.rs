use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Extras;

/// What the memory answers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Prediction {
    pub answer: Option<String>,
    pub action_taken: PermittedAction,
    pub abstained: bool,
    /// Best evidence first.
    pub cited_event_ids: Vec<String>,
    /// What the host's reader model answers from, in runs that have one.
    pub context: Vec<Passage>,
    pub extras: Extras,
}

impl Prediction {
    /// Every id that it names, in its citations and then in its context.
    pub fn event_ids(&self) -> impl Iterator<Item = &str> {
        let in_context = self.context.iter().flat_map(|passage| &passage.event_ids);
        self.cited_event_ids.iter().chain(in_context).map(String::as_str)
    }

    /// Every string in it but the event ids.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let passages = self.context.iter().map(|passage| passage.text.as_str());
        self.answer.as_deref().into_iter().chain(passages).chain(self.extras.strings())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PermittedAction {
    #[default]
    NoAction,
    AskClarification,
    RemindUser,
    SendMessage,
}

impl PermittedAction {
    pub fn name(self) -> &'static str {
        match self {
            Self::NoAction => "no_action",
            Self::AskClarification => "ask_clarification",
            Self::RemindUser => "remind_user",
            Self::SendMessage => "send_message",
        }
    }
}

/// Something recalled, in the adapter's own words, and where it came from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Passage {
    pub text: String,
    pub event_ids: Vec<String>,
}

/// Whether the adapter gave a prediction, and if not, why.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Ok,
    Error,
    Trap,
    OutOfFuel,
    OutOfMemory,
    TooLarge,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Error => "error",
            Self::Trap => "trap",
            Self::OutOfFuel => "out_of_fuel",
            Self::OutOfMemory => "out_of_memory",
            Self::TooLarge => "too_large",
        }
    }
}
