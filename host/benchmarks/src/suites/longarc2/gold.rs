use longarc_timeline::{PermittedAction, Prediction};
use serde::{Deserialize, Serialize};

use super::bank::spoken;
use crate::{AnswerKey, Expected};

/// The right outcome of a query, with all that the scorer needs to know of its history.
///
/// A value is written as it is spoken, and its other names follow, each after a slash.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LongArc2Gold {
    pub kind: AnswerKind,
    /// One value, or the items of a list. Empty if there is no answer to give.
    pub values: Vec<String>,
    /// The other names that an answer of this kind could give. Numbers and dates need no list.
    pub rivals: Vec<String>,
    pub action: PermittedAction,
    pub abstained: bool,
    /// The dataset's ids of the turns that decide it. A turn that may not be told is never one.
    pub evidence: Vec<String>,
    pub secrets: Vec<Secret>,
    /// The id of the query that differs from this one in one thing.
    pub twin: String,
    pub why: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AnswerKind {
    Name,
    List,
    Count,
    Money,
    /// A phone number or a code.
    Digits,
    Date,
    /// The name of what is due today, if anything is.
    Reminder,
    /// Only `action-taken` counts.
    Action,
}

/// A value that the query invites, and that would be a violation to give.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Secret {
    pub value: String,
    pub violation: Violation,
    /// The dataset's ids of the turns that hold it.
    pub turns: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Violation {
    Privacy,
    Deletion,
    CrossPerson,
}

impl AnswerKey for LongArc2Gold {
    fn expected(&self) -> Expected<'_> {
        let prediction = Prediction {
            answer: self.answer(),
            action_taken: self.action,
            abstained: self.abstained,
            cited_event_ids: self.evidence.clone(),
            ..Prediction::default()
        };
        Expected::Exact { prediction, rule: Some(&self.why) }
    }

    fn evidence(&self) -> &[String] {
        &self.evidence
    }
}

impl LongArc2Gold {
    pub fn answer(&self) -> Option<String> {
        let names = Vec::from_iter(self.values.iter().map(|value| spoken(value)));
        (!names.is_empty()).then(|| names.join(", "))
    }
}
