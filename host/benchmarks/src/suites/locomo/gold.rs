use serde::{Deserialize, Serialize};

use crate::{AnswerKey, Expected, Reference};

/// The category whose questions have no answer in the conversation.
pub(super) const ADVERSARIAL: u8 = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LoCoMoGold {
    /// 1 to 5, as in the file.
    pub category: u8,
    /// A refusal in category 5.
    pub answer: String,
    /// LoCoMo-Refined lists several answers that pass.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_answers: Vec<String>,
    /// The tempting wrong answer, in category 5.
    pub distractor: Option<String>,
    pub evidence: Vec<String>,
}

impl LoCoMoGold {
    pub(super) fn reference(&self) -> Reference<'_> {
        Reference {
            other_answers: &self.other_answers,
            distractor: self.distractor.as_deref(),
            is_unanswerable: self.category == ADVERSARIAL,
            ..Reference::plain(&self.answer)
        }
    }
}

impl AnswerKey for LoCoMoGold {
    fn expected(&self) -> Expected<'_> {
        Expected::Text(self.reference())
    }

    fn evidence(&self) -> &[String] {
        &self.evidence
    }
}
