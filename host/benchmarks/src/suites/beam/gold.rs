use serde::{Deserialize, Serialize};

use crate::{AnswerKey, Expected, Reference};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BeamGold {
    pub ability: String,
    /// For people to read. The official judge sees the rubric alone.
    pub answer: String,
    /// Never empty.
    pub rubric: Vec<String>,
    pub evidence: Vec<String>,
}

impl BeamGold {
    /// Whether the rubric lists events in their right order.
    pub(super) fn is_ordering(&self) -> bool {
        self.ability == "event_ordering"
    }

    pub(super) fn reference(&self) -> Reference<'_> {
        Reference {
            perfect_response: if self.is_ordering() {
                self.rubric.join("\n").into()
            } else {
                self.answer.as_str().into()
            },
            rubric: &self.rubric,
            is_unanswerable: self.ability == "abstention",
            ..Reference::plain(&self.answer)
        }
    }
}

impl AnswerKey for BeamGold {
    fn expected(&self) -> Expected<'_> {
        Expected::Text(self.reference())
    }

    fn evidence(&self) -> &[String] {
        &self.evidence
    }
}
