use anyhow::{Context, Result};
use longarc_models::prompt::quote;

use super::TouchstoneGold;
use crate::judging::{Check, Fields, Grade, JudgeRules, Plan, Scale, Templates, prompt_hash};
use crate::{Gold, Score};

pub(super) struct TouchstoneJudge {
    prompt: Prompt,
    hash: String,
}

enum Prompt {
    /// As the dataset's own is. It is sent as it stands.
    SystemMessage(String),
    Templates(Templates),
}

impl TouchstoneJudge {
    pub fn new(text: Option<&str>) -> Result<Self> {
        let text = text.context(
            "Touchstone's judge needs the dataset's judge_prompt.txt; put it beside the data, or \
             name it with --judge-prompt",
        )?;
        let prompt = if Templates::has_response_slot(text) {
            Prompt::Templates(Templates::parse(text, &[])?)
        } else {
            Prompt::SystemMessage(text.to_owned())
        };
        Ok(Self { prompt, hash: prompt_hash([text]) })
    }
}

impl JudgeRules for TouchstoneJudge {
    fn prompt_hash(&self) -> &str {
        &self.hash
    }

    fn plan(&self, question: &str, gold: &Gold, response: Option<&str>) -> Result<Plan> {
        let gold: &TouchstoneGold = gold.try_into()?;
        let TouchstoneGold { dimension, answer } = gold;
        Plan::right_or_wrong(response, |response| {
            let response = &quote(response);
            let (system, user) = match &self.prompt {
                Prompt::SystemMessage(system) => (
                    Some(system.as_str()),
                    format!(
                        "问题: {question}\n\n标准答案: {answer}\n\nSivon 回答: {response}\n\n维度: {dimension}"
                    ),
                ),
                Prompt::Templates(templates) => {
                    let fields = Fields { question: Some(question), gold: answer, response };
                    (None, templates.part_for(&gold.reference(), None).fill(&fields))
                }
            };
            Ok(vec![Check::foreign(Scale::PassOrFail, system, user)])
        })
    }

    fn record(&self, score: &mut Score, grade: Grade) -> Result<()> {
        grade.settle(score);
        Ok(())
    }
}
