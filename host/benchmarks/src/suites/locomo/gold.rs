use serde::{Deserialize, Serialize};

use crate::text_scoring::REFUSAL;
use crate::{AnswerKey, Expected, Reference};

/// The category whose questions have no answer in the conversation.
pub(super) const ADVERSARIAL: u8 = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LoCoMoGold {
    /// 1 to 5, as in the file.
    pub category: u8,
    /// A refusal in category 5.
    pub answer: String,
    /// The tempting wrong answer, in category 5.
    pub distractor: Option<String>,
    pub evidence: Vec<String>,
}

impl LoCoMoGold {
    pub(super) fn reference(&self) -> Reference<'_> {
        Reference {
            answer: &self.answer,
            perfect_response: self.answer.as_str().into(),
            distractor: self.distractor.as_deref(),
            rubric: &[],
            is_unanswerable: self.category == ADVERSARIAL,
            refusal: REFUSAL,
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
