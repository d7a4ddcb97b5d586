use anyhow::Result;

use super::LoCoMoGold;
use crate::judging::{Grade, JudgeRules, Plan, WholeAnswerPrompt, start_of_verdict};
use crate::{Gold, Score};

pub(super) struct LoCoMoJudge(WholeAnswerPrompt);

impl LoCoMoJudge {
    pub fn new(prompt: Option<&str>) -> Result<Self> {
        WholeAnswerPrompt::for_short_answers(prompt).map(Self)
    }
}

impl JudgeRules for LoCoMoJudge {
    fn prompt_hash(&self) -> &str {
        &self.0.hash
    }

    fn plan(&self, question: &str, gold: &Gold, response: Option<&str>) -> Result<Plan> {
        let reference = <&LoCoMoGold>::try_from(gold)?.reference();
        self.0.plan_short_answer(question, &reference, response)
    }

    /// F1 stays the `score`, because that is LoCoMo's official one.
    fn record(&self, score: &mut Score, grade: Grade) -> Result<()> {
        if !<&LoCoMoGold>::try_from(&score.gold)?.reference().is_unanswerable {
            score.measure("answerable_judge_accuracy", grade.score);
        }
        grade.measure(score);
        if let Some(why) = grade.why {
            explain(score, &why);
        }
        Ok(())
    }

    fn withhold(&self, score: &mut Score, why: String) {
        explain(score, &why);
    }
}

/// Replaces what an earlier judge said, and keeps what F1 says.
fn explain(score: &mut Score, why: &str) {
    let end = start_of_verdict(&score.why);
    score.why = format!("{}; {why}", &score.why[..end.unwrap_or(score.why.len())]);
}
