//! The right answer, and how a judge holds a response to it.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::judging::{Grade, JudgeRules, Plan, WholeAnswerPrompt};
use crate::{AnswerKey, Expected, Gold, Reference, Score};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CustomGold {
    pub answer: String,
    /// Answers that are just as right.
    pub other_answers: Vec<String>,
    /// The chats do not answer the question.
    pub is_unanswerable: bool,
    pub evidence: Vec<String>,
}

impl CustomGold {
    pub(super) fn reference(&self) -> Reference<'_> {
        Reference {
            other_answers: &self.other_answers,
            is_unanswerable: self.is_unanswerable,
            ..Reference::plain(&self.answer)
        }
    }
}

impl AnswerKey for CustomGold {
    fn expected(&self) -> Expected<'_> {
        Expected::Text(self.reference())
    }

    fn evidence(&self) -> &[String] {
        &self.evidence
    }
}

pub(super) struct CustomJudge(WholeAnswerPrompt);

impl CustomJudge {
    pub fn new(prompt: Option<&str>) -> Result<Self> {
        WholeAnswerPrompt::for_short_answers(prompt).map(Self)
    }
}

impl JudgeRules for CustomJudge {
    fn prompt_hash(&self) -> &str {
        &self.0.hash
    }

    fn plan(&self, question: &str, gold: &Gold, response: Option<&str>) -> Result<Plan> {
        let reference = <&CustomGold>::try_from(gold)?.reference();
        self.0.plan_short_answer(question, &reference, response)
    }

    fn record(&self, score: &mut Score, grade: Grade) -> Result<()> {
        grade.settle(score);
        Ok(())
    }
}
