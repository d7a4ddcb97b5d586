use serde::{Deserialize, Serialize};

use crate::{AnswerKey, Expected, Reference};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TouchstoneGold {
    pub dimension: String,
    pub answer: String,
}

impl TouchstoneGold {
    pub(super) fn reference(&self) -> Reference<'_> {
        Reference {
            is_unanswerable: self.dimension == "T5_abstain",
            refusal: "对话里没有提到过，我不知道。",
            ..Reference::plain(&self.answer)
        }
    }
}

impl AnswerKey for TouchstoneGold {
    fn expected(&self) -> Expected<'_> {
        Expected::Text(self.reference())
    }

    fn evidence(&self) -> &[String] {
        &[]
    }
}
