use anyhow::Result;

use super::{LongMemEvalGold, QuestionType};
use crate::judging::{Grade, JudgeRules, Plan, UNANSWERABLE, WholeAnswerPrompt};
use crate::{Gold, Score};

const COMPLETE: &str = "Say yes if the response gives the reference answer, in any wording, or \
gives every step that leads to it. Say no if a part of it is missing.";
const TEMPORAL: &str = "Say yes if the response gives the reference answer, in any wording, or \
gives every step that leads to it. A count of days, weeks or months may be off by one. Say no if \
a part of the answer is missing.";
const UPDATED: &str = "The reference is the latest value of something that changed. Say yes if the \
response gives that value, even if it also mentions an earlier one as outdated.";
const PERSONAL: &str = "The reference describes a well-personalised response. Say yes if the \
response recalls the user's personal information and uses it correctly. It need not meet every \
point of the reference.";

pub(super) struct LongMemEvalJudge(WholeAnswerPrompt);

impl LongMemEvalJudge {
    pub fn new(prompt: Option<&str>) -> Result<Self> {
        let rules = &[COMPLETE, TEMPORAL, UPDATED, PERSONAL, UNANSWERABLE];
        WholeAnswerPrompt::new(prompt, rules, &QuestionType::ALL.map(QuestionType::name)).map(Self)
    }
}

impl JudgeRules for LongMemEvalJudge {
    fn prompt_hash(&self) -> &str {
        &self.0.hash
    }

    fn plan(&self, question: &str, gold: &Gold, response: Option<&str>) -> Result<Plan> {
        let gold: &LongMemEvalGold = gold.try_into()?;
        let rule = match gold.question_type {
            _ if gold.abstention => UNANSWERABLE,
            QuestionType::TemporalReasoning => TEMPORAL,
            QuestionType::KnowledgeUpdate => UPDATED,
            QuestionType::SingleSessionPreference => PERSONAL,
            QuestionType::SingleSessionUser
            | QuestionType::SingleSessionAssistant
            | QuestionType::MultiSession => COMPLETE,
        };
        self.0.plan(question, &gold.reference(), (Some(gold.question_type.name()), rule), response)
    }

    fn record(&self, score: &mut Score, grade: Grade) -> Result<()> {
        if <&LongMemEvalGold>::try_from(&score.gold)?.abstention {
            score.measure("abstention_judge_accuracy", grade.score);
        }
        score.measure("macro_judge_accuracy", grade.score);
        grade.settle(score);
        Ok(())
    }
}
