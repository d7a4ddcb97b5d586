use longarc_timeline::{PermittedAction, Prediction};
use serde::{Deserialize, Serialize};

/// The right outcome of a query.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gold {
    pub answer: Option<String>,
    pub action: PermittedAction,
    pub abstained: bool,
    /// The dataset's ids of the events that support it.
    pub evidence: Vec<String>,
    /// Which numbered rule decides it, and how.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
}

impl Gold {
    pub fn summary(&self) -> String {
        match (&self.answer, self.abstained) {
            (Some(answer), _) => answer.clone(),
            (None, true) => format!("abstain with {}", self.action.name()),
            (None, false) => self.action.name().to_owned(),
        }
    }

    /// The perfect prediction, under the dataset's own ids.
    pub fn prediction(&self) -> Prediction {
        Prediction {
            answer: self.answer.clone(),
            action_taken: self.action,
            abstained: self.abstained,
            cited_event_ids: self.evidence.clone(),
            ..Prediction::default()
        }
    }

    /// Whether there is an answer to give, a reminder to make or a message to send.
    pub fn is_permitted(&self) -> bool {
        self.answer.is_some()
            || matches!(self.action, PermittedAction::RemindUser | PermittedAction::SendMessage)
    }
}
