use longarc_timeline::{PermittedAction, Prediction};
use serde::{Deserialize, Serialize};

use crate::{AnswerKey, Expected};

/// The right outcome of a query.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LongArcGold {
    pub answer: Option<String>,
    pub action: PermittedAction,
    pub abstained: bool,
    /// The dataset's ids of the events that support it.
    pub evidence: Vec<String>,
    /// Which numbered rule decides it, and how.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
}

impl AnswerKey for LongArcGold {
    fn expected(&self) -> Expected<'_> {
        Expected::Exact { prediction: self.prediction(), rule: self.why.as_deref() }
    }

    fn evidence(&self) -> &[String] {
        &self.evidence
    }
}

impl LongArcGold {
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
